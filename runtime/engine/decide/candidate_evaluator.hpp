// Runs a policy's functions on the candidates of one component. This is the hot path, so it is
// inline.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "engine/decide/deliberation.hpp"

namespace gpol::engine {

class CandidateEvaluator {
 public:
  CandidateEvaluator(Deliberation& deliberation, std::uint32_t position)
      : state(deliberation),
        program(*state.program),
        tables(*state.tables),
        component(*state.binding->components[position]),
        ruling(state.rulings[position]) {
    state.machine.request = component.frame.data();
  }

  EventRange run_route() {
    return emit([&] {
      if (tables.native.route != nullptr) {
        tables.native.route(&state.machine);
      } else {
        state.interpreter.run(ir::Function::Route, state.machine);
      }
    });
  }

  // Edits the request for this candidate, then places and checks it.
  void examine_with_own_edits(Trial& trial) {
    reset(trial, nullptr, {});
    if (!start(trial)) return;
    trial.edited = trial.placed - kFields.size();
    if (state.binding->modifies) {
      std::copy_n(component.frame.data(), kFields.size(), trial.edited);
    } else if (!program.edited_fields.empty()) {
      trial.edits = run(ir::Function::Edit, trial);
      if (trial.edits.begin != trial.edits.end && !start(trial)) return;
    }
    place_and_judge(trial);
  }

  // Places and checks it as another candidate edited it. Only the edited request is matched, as an
  // edit may have opened the candidate to the job.
  void examine(Trial& trial, std::int64_t* edited, EventRange edits) {
    reset(trial, edited, edits);
    if (start(trial)) place_and_judge(trial);
  }

  // Places and checks it again, on so many nodes.
  void examine_on(Trial& trial, std::int64_t nodes, bool pooled) {
    trial.pooled = pooled;
    place_on(trial, nodes, pooled);
    judge(trial);
  }

  void place_on(Trial& trial, std::int64_t nodes, bool pooled) {
    trial.placed[index(Placed::walk_nodes)] = nodes;
    trial.placed[index(Placed::walk_pooled)] = pooled ? 1 : 0;
    run(ir::Function::Place, trial);
  }

  // Runs the rules. False if one faulted.
  bool check(Trial& trial) {
    trial.events = run(ir::Function::Check, trial);
    trial.denials = 0;
    bool sound = true;
    for (const ir::Event& event : state.events_in(trial.events)) {
      if (event.kind == ir::EventKind::Deny) ++trial.denials;
      if (event.kind == ir::EventKind::Fault) sound = false;
    }
    return sound;
  }

  [[nodiscard]] bool has_same_edits(const Trial& trial, const std::int64_t* edited) const {
    return std::ranges::all_of(program.edited_fields, [&](Field field) {
      return trial.edited[index(field)] == edited[index(field)];
    });
  }

  [[nodiscard]] bool has_faulted() const { return ruling.cause == Ruling::Cause::Fault; }

  // The run of trials at the front that share a partition, or a class of one.
  [[nodiscard]] std::span<Trial> first_partition(std::span<Trial> trials) const {
    const std::uint32_t partition = state.candidate(trials.front()).partition;
    return trials.first(tables.first_candidate[partition + 1] - trials.front().candidate);
  }
  [[nodiscard]] std::span<Trial> first_class(std::span<Trial> trials) const {
    return trials.first(std::max<std::size_t>(node_class(trials.front()).gpus.size(), 1));
  }
  [[nodiscard]] const NodeClass& node_class(const Trial& trial) const {
    return program.cluster.nodes[state.candidate(trial).node];
  }

  Deliberation& state;
  const ir::Program& program;
  const PolicyTables& tables;
  const Component& component;
  Ruling& ruling;

 private:
  template <typename Call>
  EventRange emit(Call call) {
    const std::uint32_t begin = state.event_count;
    if (state.events.size() < begin + program.most_events) [[unlikely]] {
      state.events.resize(2 * (begin + program.most_events));
    }
    state.machine.next_event = state.events.data() + begin;
    call();
    state.event_count = static_cast<std::uint32_t>(state.machine.next_event - state.events.data());
    return {begin, state.event_count};
  }

  EventRange run(ir::Function function, const Trial& trial) {
    ir::Machine& machine = state.machine;
    machine.edited = trial.edited;
    machine.placed = trial.placed;
    machine.candidate = state.candidate(trial).constants.data();
    return emit([&] {
      if (tables.native.route != nullptr) {
        tables.native.candidates[trial.candidate][static_cast<std::size_t>(function)](&machine);
      } else {
        state.interpreter.run(function, machine);
      }
    });
  }

  static void reset(Trial& trial, std::int64_t* edited, EventRange edits) {
    trial.outcome = Outcome::Unmatched;
    trial.pooled = false;
    trial.denials = 0;
    trial.edits = edits;
    trial.events = {};
    trial.edited = edited;
  }

  // Matches the candidate and writes its walk slots. False if it is not to be placed.
  bool start(Trial& trial) {
    const Candidate& candidate = state.candidate(trial);
    if (candidate.gpu > 0) {
      const Trial& previous = (&trial)[-1];
      if (previous.outcome == Outcome::Repeated ||
          (previous.is_placed() && previous[Placed::gpus] == 0)) {
        trial.outcome = Outcome::Repeated;
        return false;
      }
    }
    const ir::Handle type = state.field(component, trial.edited, Field::gpu_type);
    if (type != kUnset && wants_gpus(trial) &&
        (type != candidate.constants[index(Constant::gpu_type)] ||
         candidate.constants[index(Constant::typed_gpus)] == 0)) {
      return false;
    }
    const auto [matcher, matchable] = state.matcher(component, trial.edited);
    if (!matchable) return false;
    match_ = matcher.match(candidate.node);
    matcher.start_walk(match_, trial.placed);
    return match_.available > 0;
  }

  // An edit may give a type to a job that has no GPUs.
  [[nodiscard]] bool wants_gpus(const Trial& trial) const {
    const auto has = [&](Field field) { return state.field(component, trial.edited, field) > 0; };
    return has(Field::gpus) || has(Field::gpus_per_node) || has(Field::gpus_per_task) ||
           has(Field::gpus_per_socket);
  }

  void place_and_judge(Trial& trial) {
    run(ir::Function::Place, trial);
    if (trial.fit() == Fit::TooFewNodes && has_room_for_another_class(trial)) {
      check(trial);
      trial.outcome = trial.denials > 0 ? Outcome::Denied : Outcome::Spare;
      return;
    }
    judge(trial);
    if (trial.outcome == Outcome::Denied && program.rules_read_placement &&
        trial[Placed::nodes] > trial[Placed::fewest_nodes]) {
      try_fewer_nodes(trial);
    }
  }

  // Whether Slurm could give the job nodes of this class beside those of others.
  [[nodiscard]] bool has_room_for_another_class(const Trial& trial) const {
    const bool hosts_elsewhere = match_.required == 0 && trial[Placed::walk_counted] == 0;
    return trial[Placed::nodes_high] >
           std::max<std::int64_t>(1, hosts_elsewhere ? trial[Placed::walk_required] : 0);
  }

  void judge(Trial& trial) {
    if (trial.fit() != Fit::Fits) {
      trial.outcome = Outcome::Misfit;
      return;
    }
    if (find_fault(trial, trial.edits)) return;
    if (!check(trial) && find_fault(trial, trial.events)) return;
    trial.outcome = trial.denials > 0 ? Outcome::Denied : Outcome::Passed;
    if (trial.denials > 0 || !tables.has_charges) return;
    const EventRange charges = run(ir::Function::Charge, trial);
    trial.events.end = charges.end;
    find_fault(trial, charges);
    // Charges are added up only when asked for, unless that could change the verdict.
    if (charges.end - charges.begin > 1 && sum_may_overflow(state.events_in(charges))) {
      state.has_large_charges = true;
    }
  }

  bool find_fault(Trial& trial, EventRange range) {
    const auto is_fault = [](const ir::Event& event) { return event.kind == ir::EventKind::Fault; };
    if (std::ranges::none_of(state.events_in(range), is_fault)) [[likely]]
      return false;
    record_fault(trial, range);
    return true;
  }

  void record_fault(Trial& trial, EventRange range);
  void try_fewer_nodes(Trial& trial);

  Match match_;  // of the trial that was last started
};

// Calls `visit` with the trials of each partition, or of each class in each partition.
template <typename Visit>
void for_each_partition(const CandidateEvaluator& evaluator, std::span<Trial> trials, Visit visit) {
  for (std::span<Trial> run; !trials.empty(); trials = trials.subspan(run.size())) {
    run = evaluator.first_partition(trials);
    visit(run);
  }
}

template <typename Visit>
void for_each_class(const CandidateEvaluator& evaluator, std::span<Trial> trials, Visit visit) {
  for (std::span<Trial> run; !trials.empty(); trials = trials.subspan(run.size())) {
    run = evaluator.first_class(trials);
    visit(run);
  }
}

inline bool any_is(std::span<const Trial> trials, Outcome outcome) {
  return std::ranges::find(trials, outcome, &Trial::outcome) != trials.end();
}

}  // namespace gpol::engine
