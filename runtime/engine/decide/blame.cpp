#include "engine/decide/blame.hpp"

#include <algorithm>

namespace gpol::engine {
namespace {

constexpr int nearness(Fit fit) {
  switch (fit) {
    case Fit::GpuType: return 0;
    case Fit::Gres:
    case Fit::Shape: return 1;
    case Fit::Gpus: return 2;
    case Fit::Cpus:
    case Fit::NodeCpus:
    case Fit::Memory: return 3;
    case Fit::TooFewNodes:
    case Fit::GpuShare:
    case Fit::Binding: return 4;
    default: return 5;
  }
}

// How much a candidate has of what the job lacks there.
std::int64_t room_on(const Outcome& outcome, const Trial& trial) {
  const std::int64_t* constants = outcome.candidate(trial).constants;
  switch (trial.fit()) {
    case Fit::TimeLimit: return constants[index(Constant::max_time)];
    case Fit::NodeLimit: return constants[index(Constant::max_nodes)];
    case Fit::MemoryLimit: return constants[index(Constant::max_memory_per_cpu)];
    case Fit::Gpus: return constants[index(Constant::gpus)];
    case Fit::Cpus: return constants[index(Constant::cpus)];
    case Fit::Memory: return constants[index(Constant::memory)];
    case Fit::TooFewNodes: return trial[Placed::walk_available] - trial[Placed::fewest_nodes];
    default: return 0;
  }
}

void blame_misfit(CandidateEvaluator& evaluator) {
  ComponentOutcome& result = evaluator.result;
  Trial* nearest = nullptr;
  Trial* first = nullptr;
  for (Trial& trial : result.trials) {
    if (!trial.is_placed()) continue;
    if (nearest == nullptr || is_nearer(evaluator.outcome, trial, *nearest)) nearest = &trial;
    // What rules say of GPUs on a class that has none would only mislead.
    const bool lacks_gpus = trial[Placed::gpus] > 0 && !evaluator.candidate(trial).has_gpus;
    if (first == nullptr && !lacks_gpus) first = &trial;
  }
  result.cause =
      nearest == nullptr ? ComponentOutcome::Cause::Unmatched : ComponentOutcome::Cause::Misfit;
  result.nearest = nearest;
  result.blamed = first == nullptr ? nearest : first;
  if (nearest != nullptr) evaluator.check(*result.blamed);
}

}  // namespace

bool is_nearer(const Outcome& outcome, const Trial& trial, const Trial& other) {
  if (trial.fit() == other.fit()) return room_on(outcome, trial) > room_on(outcome, other);
  return nearness(trial.fit()) > nearness(other.fit());
}

void assign_blame(CandidateEvaluator& evaluator) {
  ComponentOutcome& result = evaluator.result;
  const bool some_passed = any_is(result.trials, TrialStatus::Dropped);
  for (Trial& trial : result.trials) {
    if (trial.status != TrialStatus::Denied) continue;
    if (trial.fit() != Fit::Fits && !trial.pooled && !some_passed) continue;
    if (result.blamed == nullptr || trial.denials < result.blamed->denials) result.blamed = &trial;
  }
  result.cause = ComponentOutcome::Cause::Denied;
  if (result.blamed == nullptr) blame_misfit(evaluator);
}

void list_broken_rules(const Outcome& outcome, bool denials, std::vector<std::uint32_t>& rules) {
  rules.clear();
  for (const ComponentOutcome& result : outcome.all_components()) {
    if (denials && result.accepted) continue;
    result.for_each_shown([&](const Trial& trial) {
      for (const ir::Event& event : outcome.events_in(trial.events)) {
        if (denials ? event.kind == ir::EventKind::Deny : advises(event, trial)) {
          rules.push_back(event.id);
        }
      }
    });
  }
  if (std::ranges::is_sorted(rules, std::less_equal{})) return;
  std::ranges::sort(rules);
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
}

}  // namespace gpol::engine
