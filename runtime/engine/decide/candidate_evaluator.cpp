#include "engine/decide/candidate_evaluator.hpp"

#include "engine/decide/quotes.hpp"
#include "support/input_limits.hpp"

namespace gpol::engine {

EventRange CandidateEvaluator::run(ir::Function function, const Trial& trial) {
  point_at(trial);
  EventRange events = emit([&] { call(function); });
  if (component.excuses != nullptr && !outcome.ignores_excuses) [[unlikely]]
    drop_excused(trial, events);
  return events;
}

void CandidateEvaluator::drop_excused(const Trial& trial, EventRange& events) {
  ir::Event* const all = outcome.events.data();
  const ir::Event* const end =
      std::remove_if(all + events.begin, all + events.end, [&](const ir::Event& event) {
        return event.kind == ir::EventKind::Deny &&
               component.excuses->covers(event.id, trial.candidate);
      });
  outcome.event_count = events.end = static_cast<std::uint32_t>(end - all);
}

void CandidateEvaluator::run_placement(const Trial& trial) {
  point_at(trial);
  call(ir::Function::Place);
}

ir::Event* CandidateEvaluator::add_room_for_events() {
  outcome.events.resize(2 * (std::size_t{outcome.event_count} + tables.most_events));
  return outcome.events.data() + outcome.event_count;
}

bool CandidateEvaluator::read_edited_texts(const std::int64_t* edited) {
  return scratch.edited_matcher.read(tables.nodes,
                                     outcome.symbols.text(field(edited, Field::constraint)),
                                     component.request->text(Field::nodelist),
                                     outcome.symbols.text(field(edited, Field::exclude)));
}

void CandidateEvaluator::examine(Trial& trial, std::int64_t* edited, EventRange edits) {
  reset(trial, edited, edits);
  if (start(trial)) place_and_judge(trial);
}

void CandidateEvaluator::examine_on(Trial& trial, std::int64_t nodes, bool pooled) {
  trial.pooled = pooled;
  place_on(trial, nodes, pooled);
  judge(trial);
}

void CandidateEvaluator::place_on(Trial& trial, std::int64_t nodes, bool pooled) {
  trial.placed[index(Placed::walk_nodes)] = nodes;
  trial.placed[index(Placed::walk_pooled)] = pooled ? 1 : 0;
  trial.placed[index(Placed::walk_cores)] = 0;
  place(trial, nodes == 0 ? ir::Fused::Judge : ir::Fused::JudgeOn);
}

void CandidateEvaluator::allocate(Trial& trial, std::int64_t gpus, std::int64_t cores) {
  ++scratch.placements;
  trial.placed[index(Placed::walk_gpus)] = gpus;
  trial.placed[index(Placed::walk_cores)] = cores;
  trial.is_brief = false;
  run_placement(trial);
}

bool CandidateEvaluator::surely_passes_on(const Trial& trial, std::int64_t fewest,
                                          std::int64_t most) {
  const ir::EntryPoint survey = fused(ir::Fused::Survey, trial);
  if (survey == nullptr) return false;
  point_at(trial);
  std::int64_t* const frame = scratch.machine.placed = scratch.probe_frame.data();
  frame[index(Placed::walk_available)] = trial[Placed::walk_available];
  frame[index(Placed::fewest_nodes)] = fewest;
  frame[index(Placed::most_nodes)] = most;
  survey(&scratch.machine);
  return frame[index(Placed::exact)] != 0;
}

Trial CandidateEvaluator::probe(const Trial& trial) {
  Trial copy = trial;
  copy.placed = scratch.probe_frame.data();
  std::copy_n(trial.placed, kPlaced.size(), copy.placed);
  return copy;
}

bool CandidateEvaluator::is_unlisted(const Trial& trial, std::int64_t nodes) const {
  const std::vector<std::int64_t>& listed = component.request->fine_print.node_counts;
  // In an update, the list may be one that Slurm has since dropped.
  return !listed.empty() && !outcome.binding->modifies &&
         field(trial.edited, Field::nodes) == listed.front() &&
         field(trial.edited, Field::max_nodes) == listed.back() &&
         !std::ranges::binary_search(listed, nodes);
}

void CandidateEvaluator::complete(Trial& trial) {
  if (std::exchange(trial.is_brief, false)) run_placement(trial);
}

Wide CandidateEvaluator::evaluate(const Trial& trial, ir::Value value, std::int64_t* placed) {
  point_at(trial);
  if (placed != nullptr) scratch.machine.placed = placed;
  return scratch.interpreter.evaluate(value, scratch.machine);
}

std::string CandidateEvaluator::render(Trial& trial, ir::Guarded text) {
  complete(trial);
  const Wide fault = evaluate(trial, text.fault);
  if (fault != kUnset) return word_fault(*outcome.program, fault);
  return std::string(outcome.symbols.text(static_cast<ir::Handle>(evaluate(trial, text.value))));
}

// The order of events means nothing, so both engines report the fault with the lowest number.
std::uint32_t CandidateEvaluator::first_fault(EventRange range) const {
  std::uint32_t fault = UINT32_MAX;
  for (const ir::Event& event : outcome.events_in(range)) {
    if (event.kind == ir::EventKind::Fault) fault = std::min(fault, event.id);
  }
  return fault;
}

void CandidateEvaluator::record_fault(Trial& trial, EventRange range) {
  trial.status = TrialStatus::Faulted;
  if (has_faulted()) return;
  result.cause = ComponentOutcome::Cause::Fault;
  result.blamed = &trial;
  result.fault = first_fault(range);
}

// Charges are added up only when asked for, unless that could change the verdict.
void CandidateEvaluator::weigh_charges(EventRange charges) {
  if (sum_may_overflow(outcome.events_in(charges))) outcome.has_large_charges = true;
}

// A range that Slurm would fill from the top may still pass further down.
void CandidateEvaluator::try_fewer_nodes(Trial& trial) {
  const std::int64_t idle = trial[Placed::nodes];
  const std::int64_t fewest = trial[Placed::fewest_nodes];
  const std::int64_t most = trial[Placed::most_nodes];
  const std::uint32_t mark = outcome.event_count;
  const std::int64_t last = std::max<std::int64_t>({fewest, idle - limits::kNodeCountsTried, 1});
  for (std::int64_t nodes = idle - 1; nodes >= last; --nodes) {
    if (is_unlisted(trial, nodes)) continue;
    place_on(trial, nodes, false);
    if (trial.fit() != Fit::Fits || !check_all(trial) || trial.denials > 0) {
      outcome.event_count = mark;
      continue;
    }
    judge(trial);
    complete(trial);
    trial.placed[index(Placed::fewest_nodes)] = fewest;
    trial.placed[index(Placed::most_nodes)] = most;
    trial.placed[index(Placed::exact)] = 0;
    return;
  }
  examine_on(trial, 0, false);
}

}  // namespace gpol::engine
