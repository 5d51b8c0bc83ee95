// A line of the plugin's decision log, as far as it bears on a comparison.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpol::cli {

// By name, as "--time" or "env[TMPDIR]". A flag has an empty value.
using JobOptions = std::map<std::string, std::string>;

JobOptions options_of(const std::vector<std::string>& argv);

struct LoggedJob {
  std::string user;
  std::string policy;
  std::vector<std::string> argv;                     // as it was sent
  std::optional<std::vector<std::string>> previous;  // if it is an update
  bool interactive = false;

  // The job as each has left it; empty if it was refused.
  std::optional<JobOptions> by_gpol, by_old;
  std::string old_message;

  std::string rule;  // the first for which gpol refuses it
  std::string message;
  std::map<std::string, std::string> edits;            // gpol's, by field
  std::multimap<std::string, std::string> narrowings;  // by kind
};

// Empty if the line has no verdict of an old filter. Throws Failure if it is no line of such a log.
std::optional<LoggedJob> read_logged_job(std::string_view line);

}  // namespace gpol::cli
