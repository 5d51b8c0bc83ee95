// A placed trial's figures, as a report shows them.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/decide/allocations.hpp"
#include "engine/report/report.hpp"
#include "ir/program.hpp"

namespace gpol::engine {

// `exact` speaks for this candidate alone.
Placement placement_of(const ir::Program& program, const Trial& trial);

// For a trial that passed, in this partition. On several nodes, other classes may be mixed in.
Bound bound_of(CandidateEvaluator& evaluator, std::span<const Trial> partition, const Trial& trial);

// The fullest node first and the emptiest last; those between are as full as they can be.
std::vector<std::int64_t> tasks_by_node(const Trial& trial);
std::vector<std::int64_t> gpus_by_node(const Trial& trial);

}  // namespace gpol::engine
