// Runs a policy's code on the candidates of one component: fused for the request's form where
// there is such code, else function by function. This is the hot path, so it is inline.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "engine/decide/allocations.hpp"
#include "engine/decide/scratch.hpp"

namespace gpol::engine {

class CandidateEvaluator {
 public:
  CandidateEvaluator(Outcome& whole, Scratch& room, std::uint32_t place)
      : outcome(whole),
        scratch(room),
        tables(*whole.tables),
        component(whole.binding->component(place)),
        result(whole.components[place]),
        position(place) {
    scratch.machine.request = component.frame.data();
  }

  EventRange run_route() {
    return emit([&] { call(ir::Function::Route); });
  }

  static void reset(Trial& trial, std::int64_t* edited, EventRange edits) {
    trial.status = TrialStatus::Unmatched;
    trial.pooled = trial.is_brief = false;
    trial.denials = 0;
    trial.edits = edits;
    trial.events = {};
    trial.counts = {};
    trial.edited = edited;
  }

  // Edits the request for this candidate, then places and checks it.
  [[gnu::always_inline]] void examine_with_own_edits(Trial& trial) {
    reset(trial, nullptr, {});
    if (!start(trial)) return;
    trial.edited = trial.placed - kFields.size();
    if (outcome.binding->modifies && (outcome.binding->is_fixed || !outcome.program->edits_updates))
        [[unlikely]] {
      std::copy_n(component.frame.data(), kFields.size(), trial.edited);
    } else if (tables.has_edits) {
      const ir::EntryPoint edit = fused(ir::Fused::Edit, trial);
      trial.edits = edit != nullptr ? run(edit, trial) : run(ir::Function::Edit, trial);
      if (tables.edits_change_matching && !start(trial)) return;
    }
    place_and_judge(trial);
  }

  // Places and checks it as another candidate edited it. Only the edited request is matched, as an
  // edit may have opened the candidate to the job.
  void examine(Trial& trial, std::int64_t* edited, EventRange edits);

  // Places and checks it again, on so many nodes.
  void examine_on(Trial& trial, std::int64_t nodes, bool pooled);
  void place_on(Trial& trial, std::int64_t nodes, bool pooled);
  // True only if the trial breaks no rule on any of these node counts.
  bool surely_passes_on(const Trial& trial, std::int64_t fewest, std::int64_t most);

  // A copy to place elsewhere. It lasts until the next call.
  Trial probe(const Trial& trial);

  // Whether the job lists its node counts, and not this one.
  [[nodiscard]] bool is_unlisted(const Trial& trial, std::int64_t nodes) const;

  // Runs the rules on a placed trial. False if one faulted.
  [[gnu::always_inline]] bool check(Trial& trial) {
    trial.events = trial.is_brief ? trial.fused_events : run(ir::Function::Check, trial);
    std::uint32_t denials = 0;
    for (const ir::Event& event : outcome.events_in(trial.events)) {
      denials += event.kind == ir::EventKind::Deny ? 1 : 0;
      trial.events.end -= event.kind == ir::EventKind::Charge ? 1 : 0;
    }
    trial.denials = denials;
    return !has_fault(trial.events);
  }

  // The same on every allocation that Slurm could make on its node count. It is left on one that
  // breaks a rule, if there is such, and else on its estimate.
  [[gnu::always_inline]] bool check_all(Trial& trial) {
    if (!check(trial)) return false;
    if (trial[Placed::leaves_choice] != 0 && trial.denials == 0 && tables.rules_read_placement)
        [[unlikely]] {
      check_allocations(*this, trial);
    }
    return true;
  }

  // Places it again, on the allocation within its bounds that is nearest to this one; on its
  // estimate if `cores` is 0.
  void allocate(Trial& trial, std::int64_t gpus, std::int64_t cores);
  EventRange run_charges(const Trial& trial) { return run(ir::Function::Charge, trial); }

  // Fills in the slots that fused code leaves out. This and render() may be called while events are
  // being read.
  void complete(Trial& trial);

  // Reads an expression of the program on a placed trial's frames. `placed` replaces the trial's.
  Wide evaluate(const Trial& trial, ir::Value value, std::int64_t* placed = nullptr);
  // For an expression that gives text; a fault is described in its place.
  std::string render(Trial& trial, ir::Guarded text);

  // A matcher that has read the constraint and the excluded hosts of `edited`, and whether any
  // class can match. It may be overwritten by the next call.
  std::pair<const Matcher&, bool> matcher(const std::int64_t* edited) {
    const auto is_same = [&](Field which) {
      return field(edited, which) == component.frame[index(which)];
    };
    if (!tables.edits_change_matching || (is_same(Field::constraint) && is_same(Field::exclude)))
        [[likely]] {
      return {component.matcher, component.matchable};
    }
    return {scratch.edited_matcher, read_edited_texts(edited)};
  }

  [[nodiscard]] std::int64_t field(const std::int64_t* edited, Field which) const {
    return outcome.field(component, edited, which);
  }
  // Whether Slurm would add tasks if the least of the job's node counts were raised.
  [[nodiscard]] bool grows_with_least_nodes(const Trial& trial) const {
    return field(trial.edited, Field::tasks_per_gpu) > 0 &&
           field(trial.edited, Field::gpus_per_node) > 0 && field(trial.edited, Field::gpus) <= 0;
  }
  // Without a maximum, Slurm adds nodes until it has the job's CPUs. Only a task count stops it.
  [[nodiscard]] bool may_outgrow(const Trial& trial) const {
    const auto or_one = [&](Field which) {
      return std::max<std::int64_t>(field(trial.edited, which), 1);
    };
    return tables.hard_limits && field(trial.edited, Field::max_nodes) <= 0 &&
           (field(trial.edited, Field::tasks_per_node) > 0 ||
            field(trial.edited, Field::overcommit) > 0 ||
            trial[Placed::needed_cpus] > or_one(Field::tasks) * or_one(Field::cpus_per_task));
  }
  [[nodiscard]] bool has_faulted() const { return result.cause == ComponentOutcome::Cause::Fault; }
  [[nodiscard]] const CandidateRow& candidate(const Trial& trial) const {
    return tables.candidates[trial.candidate];
  }

  // The run of trials at the front that share a partition, or a class of one.
  [[nodiscard]] std::span<Trial> first_partition(std::span<Trial> trials) const {
    const std::uint32_t partition = candidate(trials.front()).partition;
    return trials.first(tables.first_candidate[partition + 1] - trials.front().candidate);
  }
  [[nodiscard]] std::span<Trial> first_class(std::span<Trial> trials) const {
    return trials.first(candidate(trials.front()).class_size);
  }

  Outcome& outcome;
  Scratch& scratch;
  const PolicyTables& tables;
  const Component& component;
  ComponentOutcome& result;
  const std::uint32_t position;

 private:
  template <typename Call>
  [[gnu::always_inline]] EventRange emit(Call run_code) {
    const std::uint32_t begin = outcome.event_count;
    ir::Event* first = outcome.events.data() + begin;
    if (outcome.events.data() + outcome.events.size() - first < tables.most_events) [[unlikely]] {
      first = add_room_for_events();
    }
    scratch.machine.next_event = first;
    run_code();
    outcome.event_count = begin + static_cast<std::uint32_t>(scratch.machine.next_event - first);
    return {begin, outcome.event_count};
  }

  void call(ir::Function function) {
    if (const ir::EntryPoint code = tables.native.functions[static_cast<std::size_t>(function)]) {
      code(&scratch.machine);
    } else {
      scratch.interpreter.run(function, scratch.machine);
    }
  }

  void point_at(const Trial& trial) {
    scratch.machine.edited = trial.edited;
    scratch.machine.placed = trial.placed;
    scratch.machine.candidate = candidate(trial).constants;
  }

  // It emits nothing, so it needs no room for events and moves none.
  void run_placement(const Trial& trial);
  EventRange run(ir::Function function, const Trial& trial);
  [[gnu::always_inline]] EventRange run(ir::EntryPoint code, const Trial& trial) {
    point_at(trial);
    return emit([&] { code(&scratch.machine); });
  }

  [[nodiscard]] ir::EntryPoint fused(ir::Fused routine, const Trial& trial) const {
    if (component.fused == nullptr || trial[Placed::walk_counted] != 0) return nullptr;
    return component.fused[trial.candidate][static_cast<std::size_t>(routine)];
  }

  // Fused code also charges a job that it denies, so a fault there must be looked for again.
  [[gnu::always_inline]] void place(Trial& trial, ir::Fused routine) {
    ++scratch.placements;
    const ir::EntryPoint code = fused(routine, trial);
    if (code != nullptr) trial.fused_events = run(code, trial);
    trial.is_brief = code != nullptr && !scratch.machine.faulted;
    if (!trial.is_brief) run_placement(trial);
  }

  // Matches the candidate and writes its walk slots. False if it is not to be placed.
  [[gnu::always_inline]] bool start(Trial& trial) {
    const CandidateRow& row = candidate(trial);
    if (row.gpu > 0) {
      const Trial& previous = (&trial)[-1];
      if (previous.status == TrialStatus::Repeated ||
          (previous.is_placed() && previous[Placed::gpus] == 0)) {
        trial.status = TrialStatus::Repeated;
        return false;
      }
    }
    const ir::Handle type = field(trial.edited, Field::gpu_type);
    if (type != kUnset && type != row.type && wants_gpus(trial)) return false;
    const auto [reader, matchable] = matcher(trial.edited);
    if (!matchable) return false;
    const Match match = reader.is_plain() ? Match{row.count} : reader.match(row.node);
    reader.start_walk(match, trial.placed);
    names_own_hosts_ = match.required != 0;
    return match.available > 0;
  }

  // An edit may give a type to a job that has no GPUs.
  [[nodiscard]] bool wants_gpus(const Trial& trial) const {
    return std::max({field(trial.edited, Field::gpus), field(trial.edited, Field::gpus_per_node),
                     field(trial.edited, Field::gpus_per_task),
                     field(trial.edited, Field::gpus_per_socket)}) > 0;
  }

  [[gnu::always_inline]] void place_and_judge(Trial& trial) {
    place(trial, ir::Fused::Judge);
    if (trial.fit() == Fit::TooFewNodes && has_room_for_another_class(trial)) {
      check_all(trial);
      trial.status = trial.denials > 0 ? TrialStatus::Denied : TrialStatus::Spare;
      return;
    }
    judge(trial);
    if (trial[Placed::nodes] > trial[Placed::fewest_nodes] && trial.status == TrialStatus::Denied &&
        tables.rules_read_placement) {
      try_fewer_nodes(trial);
    }
  }

  // Whether Slurm could give the job nodes of this class beside those of others.
  [[nodiscard]] bool has_room_for_another_class(const Trial& trial) const {
    const bool hosts_elsewhere = !names_own_hosts_ && trial[Placed::walk_counted] == 0;
    return trial[Placed::nodes_high] >
           std::max<std::int64_t>(1, hosts_elsewhere ? trial[Placed::walk_required] : 0);
  }

  [[gnu::always_inline]] void judge(Trial& trial) {
    if (trial.fit() != Fit::Fits) {
      trial.status = TrialStatus::Misfit;
      return;
    }
    if (has_fault(trial.edits)) return record_fault(trial, trial.edits);
    if (!check_all(trial)) return record_fault(trial, trial.events);
    trial.status = trial.denials > 0 ? TrialStatus::Denied : TrialStatus::Passed;
    if (trial.denials > 0 || !tables.has_charges) return;
    const EventRange charges =
        trial.is_brief ? EventRange{trial.events.end, trial.fused_events.end} : run_charges(trial);
    trial.events.end = charges.end;
    if (has_fault(charges)) record_fault(trial, charges);
    if (charges.end - charges.begin > 1) weigh_charges(charges);
  }

  [[nodiscard]] bool has_fault(EventRange range) const {
    return scratch.machine.faulted && first_fault(range) != UINT32_MAX;
  }

  [[nodiscard]] std::uint32_t first_fault(EventRange range) const;
  void record_fault(Trial& trial, EventRange range);
  void weigh_charges(EventRange charges);
  void try_fewer_nodes(Trial& trial);
  bool read_edited_texts(const std::int64_t* edited);
  void drop_excused(const Trial& trial, EventRange& events);
  ir::Event* add_room_for_events();

  bool names_own_hosts_ = false;  // of the trial that was last started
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

// What stands in the place of a text that has faulted.
inline std::string word_fault(const ir::Program& program, Wide fault) {
  return "(" + program.faults[static_cast<std::size_t>(fault)].message + ")";
}

inline bool any_is(std::span<const Trial> trials, TrialStatus status) {
  return std::ranges::find(trials, status, &Trial::status) != trials.end();
}

}  // namespace gpol::engine
