// A placed trial's figures, as a report shows them.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/decide/trial.hpp"
#include "engine/report/report.hpp"
#include "ir/program.hpp"

namespace gpol::engine {

// `exact` speaks for this candidate alone.
Placement placement_of(const ir::Program& program, const Trial& trial);

// The fullest node first and the emptiest last; those between are as full as they can be.
std::vector<std::int64_t> tasks_by_node(const Trial& trial);
std::vector<std::int64_t> gpus_by_node(const Trial& trial);

}  // namespace gpol::engine
