// Whether the order of the candidates can show in a decision. It is asked of the second program
// alone, with its candidates in its own order and in that of the first.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "analysis/solver_context.hpp"

namespace gpol::analysis {

using CandidatePair = std::array<std::uint32_t, 2>;

// The candidates of the second program that have changed places. `paired` is in its order.
std::vector<CandidatePair> swapped_candidates(const ir::Program& after,
                                              std::span<const CandidatePair> paired);

// False only with a proof.
bool order_may_matter(SolverContext& context, std::span<const CandidatePair> swapped);

// Looks for a job that `confirm` takes.
bool show_order(SolverContext& context, std::span<const CandidatePair> swapped,
                const Confirm& confirm);

}  // namespace gpol::analysis
