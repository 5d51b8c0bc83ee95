#include "engine/decision.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "engine/bind/bound_request.hpp"
#include "engine/decide/deliberation.hpp"
#include "engine/report/fit_messages.hpp"
#include "engine/report/refusals.hpp"
#include "engine/suggest/suggest.hpp"

namespace gpol::engine {
namespace {

// A shortcut leaves out the details, which the walk then works out.
Deliberation& in_full(Deliberation& state) {
  if (state.walked) return state;
  try {
    deliberate(state, *state.binding);
  } catch (...) {
    state.walked = false;  // or half a walk would be taken for the decision
    throw;
  }
  return state;
}

std::span<const std::uint32_t> collect_rules(const Deliberation& state, bool denials,
                                             std::vector<std::uint32_t>& rules) {
  rules.clear();
  for (const Ruling& ruling : state.all_rulings()) {
    Deliberation::for_each_shown(ruling, [&](const Trial& trial) {
      for (const ir::Event& event : state.events_in(trial.events)) {
        const bool advises = event.kind == ir::EventKind::Advise ||
                             (event.kind == ir::EventKind::RuleFault && trial.fit() == Fit::Fits);
        if (denials ? event.kind == ir::EventKind::Deny : advises) rules.push_back(event.id);
      }
    });
  }
  std::ranges::sort(rules);
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
  return rules;
}

std::string_view first_problem(const Binding& binding) {
  const auto kind =
      binding.verdict == Verdict::Error ? Problem::Kind::Unreadable : Problem::Kind::Refusal;
  for (std::uint32_t i = 0; i < binding.size; ++i) {
    const Component& component = *binding.components[i];
    for (const auto* problems : {&component.request->problems, &component.problems}) {
      const auto found = std::ranges::find(*problems, kind, &Problem::kind);
      if (found != problems->end()) return found->rule;
    }
  }
  return {};
}

// A test's expressions find each charge after the Placed slots, as a fraction of 64-bit numbers.
void store_charge(const Quote& quote, std::int64_t* slots) {
  Fraction amount = quote.least;
  while (amount.numerator > ir::kMaxInput || amount.numerator < -ir::kMaxInput ||
         amount.denominator > ir::kMaxInput) {
    amount = {amount.numerator / 2, std::max<Wide>(amount.denominator / 2, 1)};
  }
  slots[0] = static_cast<std::int64_t>(amount.numerator);
  slots[1] = static_cast<std::int64_t>(amount.denominator);
}

}  // namespace

Decision::Decision() : state_(std::make_unique<Deliberation>()) {}
Decision::~Decision() = default;

Verdict Decision::decide(const BoundRequest& request) {
  decide_quickly(*state_, request.binding());
  return state_->verdict;
}

Verdict Decision::verdict() const { return state_->verdict; }

bool Decision::has_walked() const { return state_->walked; }

std::span<const std::uint32_t> Decision::denials() {
  if (!state_->walked && verdict() == Verdict::Accept) return {};
  return collect_rules(in_full(*state_), true, state_->denials);
}

std::span<const std::uint32_t> Decision::advisories() {
  if (!state_->walked && verdict() == Verdict::Accept && !state_->glimpse.advised) return {};
  return collect_rules(in_full(*state_), false, state_->advisories);
}

std::string_view Decision::refusal() {
  if (verdict() == Verdict::Accept) return {};
  Deliberation& state = in_full(*state_);
  if (state.binding->verdict != Verdict::Accept) return first_problem(*state.binding);
  if (state.verdict == Verdict::Error) return kFaultRule;
  for (std::uint32_t i = 0; i < state.binding->size; ++i) {
    const Ruling& ruling = state.rulings[i];
    if (ruling.cause == Ruling::Cause::Misfit) return misfit_rule(ruling.nearest->fit());
    if (const std::optional<Problem> reason = built_in_reason(state, i)) {
      return state.refusal = reason->rule;
    }
  }
  return {};
}

std::span<const Quote> Decision::charges() {
  add_up_charges(*state_);
  return state_->quotes;
}

std::optional<Decision::Amounts> Decision::amounts(std::size_t charge) {
  if (verdict() != Verdict::Accept) return std::nullopt;
  const Glimpse& glimpse = state_->glimpse;
  if (!state_->walked && glimpse.passed == 1 && glimpse.ends[0] == glimpse.events.data() + 1) {
    // A double holds both parts exactly, so there is no need to reduce the fraction.
    const ir::Event& only = glimpse.events[0];
    if ((only.a | only.b) >> 53 == 0 && only.b != 0 &&
        state_->program->charge_terms[only.id].charge == charge) {
      const double amount = static_cast<double>(static_cast<std::int64_t>(only.a)) /
                            static_cast<double>(static_cast<std::int64_t>(only.b));
      return Amounts{amount, amount};
    }
  }
  if (charge >= state_->program->charges.size()) return std::nullopt;
  const Quote& quote = charges()[charge];
  if (quote.kind != Quote::Kind::Amount) return std::nullopt;
  return Amounts{quote.least.approximate(), quote.most.approximate()};
}

std::string_view Decision::message(bool suggest) {
  return message_ = message_for_user(suggest ? this->suggest() : report());
}

std::string_view Decision::slurm_error() {
  for (const Finding& finding : report().findings) {
    if (finding.mode == FindingMode::Deny && !finding.slurm_error.empty())
      return finding.slurm_error;
  }
  return {};
}

void Decision::append_quote(std::string& text) {
  const char* separator = "";
  for (const BillLine& line : report().charges) {
    text += std::exchange(separator, ", ") + line.name + "=" + describe(line);
  }
}

FieldSet Decision::apply(Request& request) {
  const FieldSet changed = differences(request, report().request);
  request = report().request;
  return changed;
}

const Report& Decision::report() {
  if (in_full(*state_).written == Deliberation::Written::Nothing) {
    state_->machine.out_of_memory = false;
    write_report(*this, *state_);
    if (state_->machine.out_of_memory) throw std::bad_alloc();
    state_->written = Deliberation::Written::Report;
  }
  return state_->report;
}

const Report& Decision::suggest() {
  report();
  if (state_->written == Deliberation::Written::Report && verdict() == Verdict::Reject) {
    state_->report.suggestions = find_suggestions(*state_->binding->policy, state_->report.request);
    state_->written = Deliberation::Written::Suggestions;
  }
  return state_->report;
}

std::span<const Trial> Decision::trials() const {
  const Deliberation& state = in_full(*state_);
  return {state.trials.data(), state.trial_count};
}

std::span<const ir::Event> Decision::events(const Trial& trial) const {
  return state_->events_in(trial.events);
}

std::span<const ir::Event> Decision::edit_events(const Trial& trial) const {
  return state_->events_in(trial.edits);
}

const ir::Route* Decision::route(std::uint32_t component) const {
  return in_full(*state_).rulings[component].route;
}

Problem Decision::obstacle(const Trial& trial) { return word_obstacle(*state_, trial); }

Wide Decision::evaluate(const Trial& trial, ir::Value value) {
  Deliberation& state = *state_;
  std::vector<std::int64_t>& placed = state.scratch_frame;
  placed.assign(trial.placed, trial.placed + kPlaced.size());
  for (std::uint32_t i = 0; i < state.program->charges.size(); ++i) {
    const std::uint32_t slot = state.program->charges[i].slot;
    if (slot < kPlaced.size()) continue;
    placed.resize(std::max<std::size_t>(placed.size(), slot + 2));
    store_charge(charge(trial, i), placed.data() + slot);
  }
  state.machine.request = state.binding->components[trial.component]->frame.data();
  state.machine.edited = trial.edited;
  state.machine.placed = placed.data();
  state.machine.candidate = state.candidate(trial).constants.data();
  return state.interpreter.evaluate(value, state.machine);
}

std::optional<Wide> Decision::evaluate(const Trial& trial, ir::Guarded guarded) {
  if (evaluate(trial, guarded.fault) != kUnset) return std::nullopt;
  return evaluate(trial, guarded.value);
}

std::string Decision::render(const Trial& trial, ir::Guarded text) {
  const Wide fault = evaluate(trial, text.fault);
  if (fault != kUnset) {
    return "(" + state_->program->faults[static_cast<std::size_t>(fault)].message + ")";
  }
  return std::string(state_->symbols.text(static_cast<ir::Handle>(evaluate(trial, text.value))));
}

Quote Decision::charge(const Trial& trial, std::uint32_t charge) const {
  return quote_on(*state_, trial, charge).value_or(Quote{Quote::Kind::NoAmount});
}

}  // namespace gpol::engine
