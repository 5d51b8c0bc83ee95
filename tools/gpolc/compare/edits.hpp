// Tells a difference in what two filters did to a job from one in how it is written.
#pragma once

#include "compare/logged_job.hpp"

namespace gpol::cli {

// The options that differ in a job that both accepted. Narrowing only keeps a job to the rules, so
// the old filter agrees whether it narrows the job as gpol does or not at all.
std::vector<std::string> edited_differently(const LoggedJob& job);

}  // namespace gpol::cli
