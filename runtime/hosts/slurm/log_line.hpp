// The lines of the decision log. docs/slurm.md describes them; keys are added, and never renamed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/report/report.hpp"
#include "hosts/slurm/controller.hpp"

namespace gpol::slurm {

// Throughout, `contents` says that the site has asked for scripts and environments.

// The decision as JSON, where an edit of the environment has only its name unless `contents`.
std::string logged_decision(const engine::Report& report, bool contents);

// A JSON object that is not yet closed.
std::string start_log_line(const Request& request, const engine::Report& report,
                           std::uint64_t policy, bool contents);

struct Ending {
  bool shadow = false;
  bool accepted = false;    // what the plugin does, or would do
  std::uint32_t job = 0;    // of an update
  std::string_view reason;  // for refusing an update that the policy accepts
};
void add_ending(std::string& line, const Ending& ending);

// A job as its user sent it, kept to show what a filter has made of it.
class SentJob {
 public:
  SentJob(const Controller& controller, const Descriptor& job, SiteOptions site_options,
          bool contents);

  // Members of a JSON object: the job's options, and the edits that no option can say. `variables`
  // are set on top of its environment.
  [[nodiscard]] std::string describe(const Descriptor& job,
                                     std::span<const std::string> variables = {}) const;
  // Likewise for the job as another plugin left it, which derives nothing from what it edits.
  [[nodiscard]] std::string describe_foreign(const Descriptor& job) const;

  [[nodiscard]] bool is_same(const Descriptor& job) const;

 private:
  void read(const Descriptor& job, Request& request) const;
  [[nodiscard]] std::string write(const Descriptor& job, const Request& request,
                                  std::span<const std::string> variables) const;

  const Controller& controller_;
  std::vector<std::string> option_names_;
  SlurmRelease slurm_;
  bool contents_;
  Request request_;
  std::uint64_t script_;
  std::vector<std::uint64_t> variables_;  // their digests, sorted
};

}  // namespace gpol::slurm
