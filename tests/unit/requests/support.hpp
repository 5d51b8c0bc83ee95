// Requests as text, so that a table can state them and a failure shows them.
#pragma once

#include <string>
#include <vector>

#include "readers/submission.hpp"

namespace gpol::readers::test {

struct Extras {
  std::optional<std::string_view> script;
  std::vector<Setting> environment;
  bool interactive = false;
};

// The site has one option of its own, gpu_cmode.
Request read_words(const std::vector<std::string>& words, const Extras& extras = {});
Request read_line(std::string_view options, const Extras& extras = {});

// "tasks=2 min_cpus=2 --hold": everything that is set, but for counts that are 1 in any plain job.
std::string show(const Request& request);

// "refuse slurm.conflict: MESSAGE (HINT)", a line for each.
std::string show_problems(const Request& request);

}  // namespace gpol::readers::test
