// What an accepted job's edits and narrowing do to its request.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/decide/candidate_evaluator.hpp"

namespace gpol::engine {

// Those that the user or a route named and narrowing kept, in the order that they were named.
void list_kept_partitions(const CandidateEvaluator& evaluator, std::vector<std::uint32_t>& kept);

// The partitions of the component's route, each once, as it lists them.
void list_routed_partitions(const CandidateEvaluator& evaluator,
                            std::vector<std::uint32_t>& routed);
// Whether a route has left an accepted component other partitions than it named.
bool was_rerouted(const CandidateEvaluator& evaluator);

// "NAME=VALUE", for an entry of `env`.
std::string variable_of(const ir::Symbols& symbols, const ir::Entry& entry);

// `request` is the component as it was bound, or a copy of that; the edits come first. Each gives
// the fields that it changed.
FieldSet apply_edits(CandidateEvaluator& evaluator, Request& request);
FieldSet apply_narrowing(CandidateEvaluator& evaluator, Request& request);

inline FieldSet apply_changes(CandidateEvaluator& evaluator, Request& request) {
  const FieldSet edited = apply_edits(evaluator, request);
  return edited | apply_narrowing(evaluator, request);
}

}  // namespace gpol::engine
