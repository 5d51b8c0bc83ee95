// Under hard limits, the allocations that Slurm could make in place of a trial's estimate.
// stdlib/internal/bounds.gpol gives their bounds.
#pragma once

#include <functional>

#include "engine/decide/trial.hpp"
#include "ir/program.hpp"

namespace gpol::engine {

class CandidateEvaluator;

// Runs the rules on each allocation on the trial's node count, up to the first that is denied.
// Where a rule faults, or there are too many to try, the trial has a denial that names no rule.
void check_allocations(CandidateEvaluator& evaluator, Trial& trial);

enum class Allocations {
  Every,     // on each node count, up to limits::kAllocationsTried
  Extremes,  // on each node count, the least and the most of GPUs and of cores
};

// For a usable trial of an accepted component. Calls `visit` with a charged copy on each allocation
// that narrowing has left it, until that returns false. The copy lasts until the next call.
void for_each_allocation(CandidateEvaluator& evaluator, const Trial& trial, Allocations which,
                         const std::function<bool(const Trial&)>& visit);

// For a trial that passed and is complete: itself, or under hard limits a copy on some allocation
// that Slurm could make, where `holds` is false or faults. The copy lasts until the next call.
std::optional<Trial> find_breach(CandidateEvaluator& evaluator, const Trial& trial,
                                 ir::Guarded holds);

// Makes an accepted component's quotes cover those allocations.
void quote_allocations(CandidateEvaluator& evaluator);

}  // namespace gpol::engine
