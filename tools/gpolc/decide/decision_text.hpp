// A decision, for a person at a terminal.
#pragma once

#include <string>
#include <string_view>

#include "console.hpp"
#include "engine/report/report.hpp"

namespace gpol::cli {

// Audit findings are for administrators, so they show only `with_audits`.
std::string decision_text(const engine::Report& report, bool with_audits);

// An indented line with a label in its margin. `text` may hold anything that a user typed.
std::string labelled(std::string_view label, std::string_view text, Style style = Style::Faint);

// "1 node, 2 tasks, 16 CPUs, 2 a100 GPUs, 64 GB, 1 h"
std::string job_summary(const engine::Placement& job);

// In the request's dialect. Empty if there are none, or if the dialect cannot say it.
std::string options_line(const Request& request);

}  // namespace gpol::cli
