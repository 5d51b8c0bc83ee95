// Slurm picks the node, so an accepted job is kept away from wherever it would break a rule.
#pragma once

#include <span>

#include "engine/decide/candidate_evaluator.hpp"

namespace gpol::engine {

// Where no class of one partition passes alone, tries its spare ones together.
void pool_partition(CandidateEvaluator& evaluator, std::span<Trial> partition);

// Takes trials that all have the edits of `lead`, and drops those that the narrowed job cannot
// use. False if none is left.
bool narrow(CandidateEvaluator& evaluator, std::span<Trial> trials, Trial& lead);

// Caps an open node range to the counts that pass (node_range.cpp).
void cap_node_range(CandidateEvaluator& evaluator, std::span<Trial> trials);

}  // namespace gpol::engine
