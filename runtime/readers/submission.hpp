// Reads what a user typed into a Request.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "request/derived.hpp"
#include "request/writer.hpp"

namespace gpol::readers {

struct Submission {
  const Dialect* dialect = &Dialect::kSlurm;
  std::span<const std::string_view> argv;  // options only
  std::optional<std::string_view> script;  // its text
  std::span<const Setting> environment;
  bool interactive = false;  // srun or salloc
  SiteOptions site_options;
};

// Clears `request` and fills it. What cannot be read is among its problems. The caller sets the
// user, the groups, the date and the facts afterwards, on the first component alone.
void read(const Submission& submission, Request& request);

// Makes `update`, which was read from `submission`, an update of the job that had these options.
void read_previous(Submission submission, std::span<const std::string_view> argv, Request& update);

}  // namespace gpol::readers
