// The decision procedure: partitions, then candidates, then narrowing. docs/decisions.md has it in
// words.
#include <algorithm>
#include <new>

#include "engine/decide/candidate_evaluator.hpp"
#include "engine/decide/narrowing.hpp"
#include "engine/policy.hpp"
#include "support/input_limits.hpp"

namespace gpol::engine {
namespace {

class ComponentWalk {
 public:
  ComponentWalk(Deliberation& state, std::uint32_t position)
      : evaluator_(state, position),
        state_(state),
        ruling_(evaluator_.ruling),
        position_(position) {}

  Verdict run() {
    const std::span<const std::uint32_t> partitions = choose_partitions();
    if (evaluator_.has_faulted()) return Verdict::Error;
    if (partitions.empty()) {
      ruling_.cause = Ruling::Cause::NoPartition;
      return Verdict::Reject;
    }

    Trial* const first = state_.trials.data() + state_.trial_count;
    const std::size_t step =
        ruling_.route != nullptr && ruling_.route->first ? 1 : partitions.size();
    bool accepted = false;
    for (std::size_t i = 0; i < partitions.size() && !accepted; i += step) {
      accepted = decide_among(add_trials(partitions.subspan(i, step)));
      if (evaluator_.has_faulted()) break;
    }
    ruling_.trials = {first, state_.trials.data() + state_.trial_count};

    if (evaluator_.has_faulted()) return Verdict::Error;
    ruling_.accepted = accepted;
    if (!accepted) find_blame();
    return accepted ? Verdict::Accept : Verdict::Reject;
  }

 private:
  std::span<const std::uint32_t> choose_partitions() {
    const ir::Program& program = evaluator_.program;
    if (!evaluator_.component.partitions.empty()) return evaluator_.component.partitions;
    if (!program.routes.empty() && !state_.binding->modifies) {
      const std::span<const ir::Event> events = state_.events_in(evaluator_.run_route());
      const auto first = std::ranges::min_element(events, {}, &ir::Event::id);
      if (first != events.end() && first->kind == ir::EventKind::RouteFault) {
        ruling_.cause = Ruling::Cause::Fault;
        ruling_.fault = static_cast<std::uint32_t>(first->a);
        return {};
      }
      if (first != events.end()) {
        ruling_.route = &program.routes[first->id];
        return evaluator_.tables.route_partitions[first->id];
      }
    }
    if (!program.cluster.default_partition) return {};
    return {&*program.cluster.default_partition, 1};
  }

  std::span<Trial> add_trials(std::span<const std::uint32_t> partitions) {
    const std::vector<std::uint32_t>& first = evaluator_.tables.first_candidate;
    const std::size_t begin = state_.trial_count;
    std::size_t end = begin;
    for (const std::uint32_t partition : partitions) {
      for (std::uint32_t candidate = first[partition]; candidate < first[partition + 1];
           ++candidate) {
        std::int64_t* const frames = state_.frames.data() + end * Deliberation::kTrialSlots;
        state_.trials[end++] = {
            .component = position_, .candidate = candidate, .placed = frames + kFields.size()};
      }
    }
    state_.trial_count = end;
    return {state_.trials.data() + begin, end - begin};
  }

  // If narrowing drops the candidate that fixed the edits, the edits would suit a place where the
  // job cannot run, so a later candidate that is left gets to fix them.
  bool decide_among(std::span<Trial> trials) {
    std::size_t from = 0;
    const Trial* lead = attempt(trials, from);
    while (lead != nullptr && lead->outcome != Outcome::Passed && !evaluator_.has_faulted() &&
           !evaluator_.program.edits.empty()) {
      const Trial* const left = &*std::ranges::find(trials, Outcome::Passed, &Trial::outcome);
      if (left < lead) break;
      const auto next = static_cast<std::size_t>(left - trials.data());
      lead = attempt(trials, next);
      if (lead == nullptr) return attempt(trials, from) != nullptr;
      from = next;
    }
    return lead != nullptr;
  }

  // The candidate that fixed the edits, if the job is accepted. Only those from `from` on may.
  const Trial* attempt(std::span<Trial> trials, std::size_t from) {
    Trial* const lead = find_lead(trials, trials.data() + from);
    if (lead == nullptr) return nullptr;
    ruling_.fixed = lead->edited;
    ruling_.edits = lead->edits;
    ruling_.pinned_type = kUnset;
    ruling_.least_nodes = ruling_.most_nodes = 0;

    bool settled = true;
    for (Trial& trial : trials) {
      const bool examined = &trial >= trials.data() + from && &trial < examined_end_;
      if (examined) {
        share_edits(trial, *lead);
      } else {
        evaluator_.examine(trial, lead->edited, lead->edits);
      }
      settled = settled && needs_no_narrowing(trial);
    }
    return settled || narrow(evaluator_, trials, *lead) ? lead : nullptr;
  }

  [[nodiscard]] bool needs_no_narrowing(const Trial& trial) const {
    if (trial.outcome != Outcome::Passed) return trial.outcome <= Outcome::Misfit;
    return !evaluator_.program.rules_read_placement ||
           trial[Placed::nodes_low] >= trial[Placed::nodes_high];
  }

  // For a trial that has been examined, with whatever edits.
  void share_edits(Trial& trial, const Trial& lead) {
    if (&trial == &lead) return;
    if (trial.is_placed() && evaluator_.has_same_edits(trial, lead.edited)) {
      trial.edits = lead.edits;
    } else {
      evaluator_.examine(trial, lead.edited, lead.edits);
    }
  }

  // The first candidate that passes with its own edits, alone or in its partition's pool.
  Trial* find_lead(std::span<Trial> trials, Trial* from) {
    for (std::span<Trial> rest = trials.subspan(from - trials.data()); !rest.empty();) {
      const std::span<Trial> partition = evaluator_.first_partition(rest);
      rest = rest.subspan(partition.size());
      Trial* spare = nullptr;
      for (Trial& trial : partition) {
        evaluator_.examine_with_own_edits(trial);
        examined_end_ = &trial + 1;
        if (trial.outcome == Outcome::Passed) return &trial;
        if (trial.outcome == Outcome::Faulted) return nullptr;
        if (trial.outcome == Outcome::Spare && spare == nullptr) spare = &trial;
      }
      if (spare != nullptr) {
        for (Trial& trial : partition) share_edits(trial, *spare);
      }
      if (partition.size() > 1) pool_partition(evaluator_, partition);
      if (evaluator_.has_faulted()) return nullptr;
      const auto passed = std::ranges::find(partition, Outcome::Passed, &Trial::outcome);
      if (passed != partition.end()) return &*passed;
    }
    return nullptr;
  }

  void find_blame() {
    const bool some_passed = any_is(ruling_.trials, Outcome::Dropped);
    Trial* blamed = nullptr;
    for (Trial& trial : ruling_.trials) {
      if (trial.outcome != Outcome::Denied) continue;
      if (trial.fit() != Fit::Fits && !trial.pooled && !some_passed) continue;
      if (blamed == nullptr || trial.denials < blamed->denials) blamed = &trial;
    }
    if (blamed != nullptr) {
      ruling_.cause = Ruling::Cause::Denied;
      ruling_.blamed = blamed;
    } else {
      blame_misfit();
    }
  }

  void blame_misfit() {
    Trial* nearest = nullptr;
    Trial* first = nullptr;
    for (Trial& trial : ruling_.trials) {
      if (!trial.is_placed()) continue;
      if (nearest == nullptr || is_nearer(state_, trial, *nearest)) nearest = &trial;
      // What rules say of GPUs on a class that has none would only mislead.
      const bool lacks_gpus = trial[Placed::gpus] > 0 && evaluator_.node_class(trial).gpus.empty();
      if (first == nullptr && !lacks_gpus) first = &trial;
    }
    ruling_.cause = nearest == nullptr ? Ruling::Cause::Unmatched : Ruling::Cause::Misfit;
    ruling_.nearest = nearest;
    ruling_.blamed = first == nullptr ? nearest : first;
    if (nearest != nullptr) evaluator_.check(*ruling_.blamed);
  }

  CandidateEvaluator evaluator_;
  Deliberation& state_;
  Ruling& ruling_;
  std::uint32_t position_;
  const Trial* examined_end_ = nullptr;  // find_lead got this far
};

void make_room_for_trials(Deliberation& state, const Binding& binding) {
  if (state.trials.size() < binding.most_trials) {
    state.frames.resize(binding.most_trials * Deliberation::kTrialSlots);
    state.trials.resize(binding.most_trials);
  }
  if (state.rulings.size() < binding.size) {
    state.pinned_frames.resize(binding.size * kFields.size());
    state.rulings.resize(binding.size);
  }
}

}  // namespace

void deliberate(Deliberation& state, const Binding& binding) {
  make_room_for_trials(state, binding);
  state.binding = &binding;
  state.walked = true;
  state.program = &binding.policy->program();
  state.tables = &binding.policy->tables();
  state.symbols.reset(&binding.symbols);
  state.machine.symbols = &state.symbols;
  state.machine.program = state.program;
  state.machine.exhausted = state.machine.out_of_memory = false;
  state.trial_count = 0;
  state.event_count = 0;
  state.has_large_charges = binding.size > 1;
  state.breakdown = {};
  state.written = Deliberation::Written::Nothing;

  Verdict verdict = binding.verdict;
  for (std::uint32_t i = 0; i < binding.size; ++i) {
    state.rulings[i] = {};
    if (binding.verdict == Verdict::Accept)
      verdict = std::max(verdict, ComponentWalk(state, i).run());
  }
  if (state.machine.out_of_memory) throw std::bad_alloc();
  state.verdict = verdict;

  if (state.machine.exhausted) {
    static_assert(limits::kStringBytes == 1 << 20);
    state.breakdown = "the policy made a text that is past the limit of 1 MiB";
  } else if (state.has_large_charges && !add_up_charges(state)) {
    state.breakdown = "overflow in adding up the charges";
  }
  if (!state.breakdown.empty()) state.verdict = Verdict::Error;
}

}  // namespace gpol::engine
