// Puts a ruling into words.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/decide/candidate_evaluator.hpp"
#include "engine/decision.hpp"
#include "engine/policy.hpp"
#include "engine/report/fit_messages.hpp"
#include "engine/report/refusals.hpp"

namespace gpol::engine {
namespace {

Problem word_misfit(const Deliberation& state, const Trial& trial,
                    Problem (*explain)(const Misfit&)) {
  const Component& component = *state.binding->components[trial.component];
  std::array<std::int64_t, kFields.size()> fields{};
  for (std::uint32_t i = 0; i < fields.size(); ++i) {
    fields[i] = state.field(component, trial.edited, Field{i});
  }
  return explain({state.program->cluster,
                  state.candidate(trial),
                  fields,
                  {trial.placed, kPlaced.size()},
                  state.symbols});
}

// A candidate has to match the request both as it came and as it was edited.
std::optional<Problem> word_replaced(const Deliberation& state, const Component& component,
                                     const Trial& trial) {
  for (const Field field : {Field::constraint, Field::gpu_type}) {
    const ir::Handle asked = component.frame[index(field)];
    const ir::Handle written = state.field(component, trial.edited, field);
    if (asked == kUnset || written == kUnset || asked == written) continue;
    const bool type = field == Field::gpu_type;
    return Problem{.rule = std::string(type ? misfit_rule(Fit::GpuType) : "slurm.no_such_feature"),
                   .message = fmt::format(
                       "the policy changes the job's {} from {} to {}, and no node suits both",
                       type ? "GPU type" : "constraint", state.symbols.text(asked),
                       state.symbols.text(written))};
  }
  return std::nullopt;
}

// A trial whose class the constraint and the host lists allow can only lack the GPU type.
Problem word_unmatched(Deliberation& state, const Component& component, const Ruling& ruling) {
  std::vector<std::uint32_t> partitions;
  const Trial* culprit = nullptr;
  for (const Trial& trial : ruling.trials) {
    const std::uint32_t partition = state.candidate(trial).partition;
    if (partitions.empty() || partitions.back() != partition) partitions.push_back(partition);
    // One that was edited had matched the request as it came.
    if (culprit == nullptr || (culprit->edited == nullptr && trial.edited != nullptr)) {
      culprit = &trial;
    }
  }
  if (culprit == nullptr) {
    return {.rule = std::string(misfit_rule(Fit::TooFewNodes)),
            .message = "the job's partitions have no nodes"};
  }
  const auto [matcher, matchable] = state.matcher(component, culprit->edited);
  const ir::Handle type = state.field(component, culprit->edited, Field::gpu_type);
  for (const Trial& trial : ruling.trials) {
    if (!matchable || matcher.match(state.candidate(trial).node).available <= 0) continue;
    const auto replaced = word_replaced(state, component, *culprit);
    if (replaced && (type == kUnset || replaced->rule == misfit_rule(Fit::GpuType)))
      return *replaced;
    if (type != kUnset) {
      return refuse_gpu_type(state.program->cluster, partitions, state.symbols.text(type));
    }
  }
  return matcher.explain(state.candidate(*culprit).partition);
}

// How much a candidate has of what the job lacks there.
std::int64_t room_on(const Deliberation& state, const Trial& trial) {
  const Candidate& candidate = state.candidate(trial);
  const auto constant = [&](Constant slot) { return candidate.constants[index(slot)]; };
  switch (trial.fit()) {
    case Fit::TimeLimit: return constant(Constant::max_time);
    case Fit::NodeLimit: return constant(Constant::max_nodes);
    case Fit::MemoryLimit: return constant(Constant::max_memory_per_cpu);
    case Fit::Gpus: return constant(Constant::gpus);
    case Fit::Cpus: return constant(Constant::cpus);
    case Fit::Memory: return state.program->cluster.nodes[candidate.node].memory;
    case Fit::TooFewNodes: return trial[Placed::walk_available] - trial[Placed::fewest_nodes];
    default: return 0;
  }
}

class FindingWriter {
 public:
  FindingWriter(Decision& decision, Deliberation& state, std::uint32_t position)
      : decision_(decision),
        state_(state),
        program_(*state.program),
        ruling_(state.rulings[position]),
        position_(position) {}

  void write() {
    const Component& component = *state_.binding->components[position_];
    for (const Problem& problem : component.request->problems) add_problem(problem, nullptr);
    for (const Problem& problem : component.problems) add_problem(problem, nullptr);
    if (const auto reason = built_in_reason(state_, position_))
      add_problem(*reason, ruling_.nearest);
    if (ruling_.cause == Ruling::Cause::Fault) add_fault();
    if (state_.verdict == Verdict::Accept) {
      add_never_starts();
      add_notices();
    }
    Deliberation::for_each_shown(ruling_, [&](const Trial& trial) { add_rules(trial); });
    for (auto& [place, finding] : in_source_order_) {
      state_.report.findings.push_back(std::move(finding));
    }
  }

 private:
  [[nodiscard]] Finding finding_on(const Trial* trial) const {
    Finding finding{.component = position_};
    if (trial != nullptr) {
      finding.partition = program_.cluster.partitions[state_.candidate(*trial).partition].name;
      finding.node = program_.cluster.nodes[state_.candidate(*trial).node].name;
    }
    return finding;
  }

  [[nodiscard]] std::string locate(Span span) const {
    return state_.binding->policy->sources().location(span);
  }

  void add_problem(const Problem& problem, const Trial* trial) {
    Finding finding = finding_on(trial);
    finding.rule = problem.rule;
    finding.mode = problem.kind == Problem::Kind::Warning   ? FindingMode::Warn
                   : problem.kind == Problem::Kind::Refusal ? FindingMode::Deny
                                                            : FindingMode::Error;
    finding.message = problem.message;
    finding.hint = problem.hint;
    finding.slurm_error = slurm_error_of(problem.rule);
    state_.report.findings.push_back(std::move(finding));
  }

  void add_fault() {
    const ir::Fault& fault = program_.faults[ruling_.fault];
    add_problem({Problem::Kind::Unreadable, std::string(kFaultRule), fault.message},
                ruling_.blamed);
    state_.report.findings.back().at = locate(fault.span);
  }

  // Only if it would start nowhere.
  void add_never_starts() {
    const Trial* first = nullptr;
    for (const Trial& trial : ruling_.trials) {
      if (trial.outcome != Outcome::Passed) continue;
      if (trial[Placed::never_starts] == 0) return;
      if (first == nullptr) first = &trial;
    }
    add_problem(word_misfit(state_, *first, explain_never_starts), first);
  }

  void add_notices() {
    const Trial& trial = *std::ranges::find(ruling_.trials, Outcome::Passed, &Trial::outcome);
    const auto changed = [&](Field field) { return is_net_edit(state_, position_, field); };
    for (const ir::Event& event : state_.events_in(ruling_.edits)) {
      if (event.kind != ir::EventKind::Edit) continue;
      const ir::Edit& edit = program_.edits[event.id];
      if (!edit.notice) continue;
      if (std::ranges::none_of(edit.fields, changed) &&
          std::ranges::none_of(edit.cleared, changed)) {
        continue;
      }
      Finding finding = finding_on(&trial);
      finding.rule = "notice";
      finding.mode = FindingMode::Notice;
      finding.message = decision_.render(trial, *edit.notice);
      finding.at = locate(edit.span);
      const auto same = [&](const auto& entry) { return entry.second.message == finding.message; };
      if (std::ranges::none_of(in_source_order_, same)) {
        in_source_order_.emplace(place_of(edit.span, event.id), std::move(finding));
      }
    }
  }

  void add_rules(const Trial& trial) {
    for (const ir::Event& event : state_.events_in(trial.events)) {
      const bool faulted = event.kind == ir::EventKind::RuleFault && trial.fit() == Fit::Fits;
      if (event.kind != ir::EventKind::Deny && event.kind != ir::EventKind::Advise && !faulted) {
        continue;
      }
      const ir::Rule& rule = program_.rules[event.id];
      const auto [entry, is_new] = in_source_order_.try_emplace(place_of(rule.span, event.id));
      if (!is_new) continue;
      Finding& finding = entry->second = finding_on(&trial);
      finding.rule = rule.name;
      finding.mode = rule.mode == ir::Mode::Deny   ? FindingMode::Deny
                     : rule.mode == ir::Mode::Warn ? FindingMode::Warn
                                                   : FindingMode::Audit;
      if (faulted) {
        const ir::Fault& fault = program_.faults[static_cast<std::size_t>(event.a)];
        finding.message = "the rule could not be checked: " + fault.message;
        finding.at = locate(fault.span);
        continue;
      }
      finding.message = decision_.render(trial, rule.message);
      if (rule.hint) finding.hint = decision_.render(trial, *rule.hint);
      finding.at = locate(rule.span);
      finding.slurm_error = rule.slurm_error;
    }
  }

  // A file that is imported twice has two rules at one place.
  using Place = std::array<std::uint32_t, 3>;
  static Place place_of(Span span, std::uint32_t id) { return {span.file, span.begin, id}; }

  Decision& decision_;
  Deliberation& state_;
  const ir::Program& program_;
  const Ruling& ruling_;
  std::uint32_t position_;
  std::map<Place, Finding> in_source_order_;
};

}  // namespace

bool is_nearer(const Deliberation& state, const Trial& trial, const Trial& other) {
  if (trial.fit() == other.fit()) return room_on(state, trial) > room_on(state, other);
  return nearness(trial.fit()) > nearness(other.fit());
}

std::optional<Problem> built_in_reason(Deliberation& state, std::uint32_t component) {
  const Ruling& ruling = state.rulings[component];
  switch (ruling.cause) {
    case Ruling::Cause::NoPartition: return refuse_no_partition(state.program->cluster);
    case Ruling::Cause::Misfit: return word_misfit(state, *ruling.nearest, explain_misfit);
    case Ruling::Cause::Unmatched:
      return word_unmatched(state, *state.binding->components[component], ruling);
    default: return std::nullopt;
  }
}

Problem word_obstacle(Deliberation& state, const Trial& trial) {
  if (trial.is_placed()) return word_misfit(state, trial, explain_misfit);
  const Component& component = *state.binding->components[trial.component];
  const auto [matcher, matchable] = state.matcher(component, trial.edited);
  const Candidate& candidate = state.candidate(trial);
  if (!matchable) return matcher.explain(candidate.partition);
  const ir::Handle type = state.field(component, trial.edited, Field::gpu_type);
  return {.rule = std::string(misfit_rule(Fit::GpuType)),
          .message = matcher.match(candidate.node).available == 0
                         ? "the job's constraint or host lists leave it no node of this class"
                         : "the job needs GPUs of type " + std::string(state.symbols.text(type))};
}

void add_findings(Decision& decision, Deliberation& state, std::uint32_t component) {
  FindingWriter(decision, state, component).write();
}

}  // namespace gpol::engine
