#include "engine/decide/candidate_evaluator.hpp"

#include "support/input_limits.hpp"

namespace gpol::engine {

// The order of events means nothing, so both engines report the fault with the lowest number.
void CandidateEvaluator::record_fault(Trial& trial, EventRange range) {
  trial.outcome = Outcome::Faulted;
  if (has_faulted()) return;
  ruling.cause = Ruling::Cause::Fault;
  ruling.blamed = &trial;
  ruling.fault = UINT32_MAX;
  for (const ir::Event& event : state.events_in(range)) {
    if (event.kind == ir::EventKind::Fault) ruling.fault = std::min(ruling.fault, event.id);
  }
}

// A range that Slurm would fill from the top may still pass further down.
void CandidateEvaluator::try_fewer_nodes(Trial& trial) {
  const std::int64_t idle = trial[Placed::nodes];
  const std::int64_t fewest = trial[Placed::fewest_nodes];
  const std::int64_t most = trial[Placed::most_nodes];
  const std::uint32_t mark = state.event_count;
  const std::int64_t last = std::max<std::int64_t>({fewest, idle - limits::kNodeCountsTried, 1});
  for (std::int64_t nodes = idle - 1; nodes >= last; --nodes) {
    place_on(trial, nodes, false);
    const bool passes = trial.fit() == Fit::Fits && check(trial) && trial.denials == 0;
    state.event_count = mark;
    if (!passes) continue;
    judge(trial);
    trial.placed[index(Placed::fewest_nodes)] = fewest;
    trial.placed[index(Placed::most_nodes)] = most;
    trial.placed[index(Placed::exact)] = 0;
    return;
  }
  examine_on(trial, 0, false);
}

}  // namespace gpol::engine
