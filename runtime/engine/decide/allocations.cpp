#include "engine/decide/allocations.hpp"

#include "engine/decide/candidate_evaluator.hpp"
#include "engine/decide/quotes.hpp"
#include "support/input_limits.hpp"

namespace gpol::engine {
namespace {

// Places the trial on allocations of its node count. False if it stops before the last.
template <typename Visit>
bool sweep(CandidateEvaluator& evaluator, Trial& trial, Allocations of_gpus, Allocations of_cores,
           Visit visit) {
  const auto next = [&](Allocations which, std::int64_t count, std::int64_t last) {
    return which == Allocations::Every ? count + 1 : std::max(count + 1, last);
  };
  std::int64_t tried = 0;
  std::int64_t gpus = 0;
  do {
    std::int64_t cores = 1;
    do {
      if (++tried > limits::kAllocationsTried) return false;
      evaluator.allocate(trial, gpus, cores);
      if (!visit()) return false;
      cores = next(of_cores, std::max(cores, trial[Placed::cores_low]), trial[Placed::cores_high]);
    } while (cores <= trial[Placed::cores_high]);
    gpus = next(of_gpus, std::max(gpus, trial[Placed::gpus_low]), trial[Placed::gpus_high]);
  } while (gpus <= trial[Placed::gpus_high]);
  return true;
}

}  // namespace

void check_allocations(CandidateEvaluator& evaluator, Trial& trial) {
  Outcome& outcome = evaluator.outcome;
  const std::uint32_t mark = outcome.event_count;
  const auto passes = [&] {
    outcome.event_count = mark;
    return evaluator.check(trial) && trial.denials == 0;
  };
  const Allocations cores =
      outcome.program->rules_read_cores ? Allocations::Every : Allocations::Extremes;
  const bool all_pass = sweep(evaluator, trial, Allocations::Every, cores, passes);
  if (trial.denials > 0) return;
  evaluator.allocate(trial, 0, 0);
  passes();
  trial.denials = all_pass ? 0 : 1;
}

void for_each_allocation(CandidateEvaluator& evaluator, const Trial& trial, Allocations which,
                         const std::function<bool(const Trial&)>& visit) {
  Outcome& outcome = evaluator.outcome;
  const std::uint32_t mark = outcome.event_count;
  Trial probe = evaluator.probe(trial);
  bool goes_on = true;
  const auto charge_and_visit = [&] {
    outcome.event_count = mark;
    probe.events = evaluator.run_charges(probe);
    return goes_on = visit(probe);
  };
  const std::int64_t own = trial[Placed::nodes];
  const NodeRange counts = trial.counts.fewest > 0 ? trial.counts : NodeRange{own, own};
  probe.placed[index(Placed::walk_pooled)] = 1;
  for (std::int64_t nodes = counts.fewest; goes_on && nodes <= counts.most; ++nodes) {
    if (nodes != own && evaluator.is_unlisted(trial, nodes)) continue;
    probe.placed[index(Placed::walk_nodes)] = nodes;
    sweep(evaluator, probe, which, which, charge_and_visit);
  }
  if (goes_on) outcome.event_count = mark;
}

std::optional<Trial> find_breach(CandidateEvaluator& evaluator, const Trial& trial,
                                 ir::Guarded holds) {
  std::optional<Trial> breach;
  const auto keeps = [&](const Trial& allocation) {
    if (evaluator.evaluate(allocation, holds.fault) != kUnset ||
        evaluator.evaluate(allocation, holds.value) == 0) {
      breach = allocation;
    }
    return !breach;
  };
  if (keeps(trial) && evaluator.tables.hard_limits)
    for_each_allocation(evaluator, trial, Allocations::Every, keeps);
  return breach;
}

void quote_allocations(CandidateEvaluator& evaluator) {
  Outcome& outcome = evaluator.outcome;
  const std::size_t charges = outcome.program->charges.size();
  outcome.other_quotes.resize(
      std::max(outcome.other_quotes.size(), outcome.binding->size * charges));
  const auto ranges =
      std::span(outcome.other_quotes).subspan(evaluator.position * charges, charges);
  std::ranges::fill(ranges, std::nullopt);
  const auto cover = [&](const Trial& allocation) {
    for (std::uint32_t i = 0; i < charges; ++i) {
      if (const auto quote = quote_on(outcome, allocation, i)) widen(ranges[i], *quote);
    }
    if (sum_may_overflow(outcome.events_in(allocation.events))) outcome.has_large_charges = true;
    return true;
  };
  for_each_partition(evaluator, evaluator.result.trials, [&](std::span<Trial> partition) {
    if (!any_is(partition, TrialStatus::Passed)) return;
    for (const Trial& trial : partition) {
      const bool is_quoted = trial.status == TrialStatus::Passed &&
                             trial[Placed::leaves_choice] == 0 &&
                             trial.counts.fewest == trial.counts.most;
      if (trial.is_usable() && !is_quoted) {
        for_each_allocation(evaluator, trial, Allocations::Extremes, std::cref(cover));
      }
    }
  });
}

}  // namespace gpol::engine
