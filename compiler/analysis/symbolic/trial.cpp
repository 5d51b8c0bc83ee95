#include "analysis/symbolic/trial.hpp"

#include <algorithm>

#include "schema/fit.hpp"

namespace gpol::analysis {

Trial::Trial(const ScopedCandidate& on, Edited edits, const WalkSlots& walk)
    : where(on),
      terms(on.scope.terms),
      edited(std::move(edits)),
      matches(walk.matches),
      placement_(where, edited.fields, walk),
      translate_(terms, where.program(),
                 [this](const ir::Node& node) { return placement_.load(node); }) {}

Trial Trial::on_nodes(Term nodes) {
  WalkSlots walk{.matches = matches};
  for (std::uint32_t i = index(Placed::walk_available); i < kPlaced.size(); ++i) {
    walk.slots[i] = placement_[Placed{i}];
  }
  walk.slots[index(Placed::walk_nodes)] = nodes;
  return {where, edited, walk};
}

Term Trial::passes_guard(std::uint32_t guard) {
  if (guard == 0) return terms.truth(true);
  if (const auto found = guards_.find(guard); found != guards_.end()) return found->second;
  const Guard& inner = where.indexed.guards[guard];
  Term reached = passes_guard(inner.outer);
  if (terms.known(reached) != 0) {
    const Term condition = read(inner.condition);
    reached = terms.all({reached, inner.holds ? condition : terms.no(condition)});
  }
  terms.budget.spend(1);
  guards_.emplace(guard, reached);
  return reached;
}

Term Trial::fits() { return terms.is((*this)[Placed::fit], static_cast<Wide>(Fit::Fits)); }

Term Trial::nearly_fits() {
  return terms.at_most((*this)[Placed::fit], terms.number(static_cast<Wide>(Fit::TooFewNodes)));
}

Term Trial::fires(std::uint32_t rule) {
  std::vector<Term> ways;
  for (const Emission& emission : where.indexed.rules[rule]) {
    if (emission.emit.kind != ir::EventKind::RuleFault) ways.push_back(reaches(emission));
  }
  return terms.any_of(ways);
}

Term Trial::advises(std::uint32_t rule) {
  std::vector<Term> ways;
  for (const Emission& emission : where.indexed.rules[rule]) ways.push_back(reaches(emission));
  return terms.any_of(ways);
}

Term Trial::is_denied() {
  if (denied_) return *denied_;
  std::vector<Term> denials;
  for (std::uint32_t rule = 0; rule < where.program().rules.size(); ++rule) {
    if (where.program().rules[rule].mode == ir::Mode::Deny) denials.push_back(fires(rule));
  }
  // In one order, so that the order of the rules makes no difference.
  std::ranges::sort(denials);
  return *(denied_ = terms.any_of(denials));
}

std::vector<Term> Trial::faults() {
  std::vector<Term> found = edited.faults;
  const auto add = [&](const Emission& emission, Term runs) {
    const Term reached = terms.all({reaches(emission), runs});
    if (terms.known(reached) == 0) return;
    found.push_back(terms.choose(reached, read(emission.emit.id), terms.number(kUnset)));
  };
  for (const Emission& emission : where.indexed.check_faults) add(emission, terms.truth(true));
  for (const Emission& emission : where.indexed.charge_faults) add(emission, terms.no(is_denied()));
  return found;
}

Term Trial::has_faulted_rule() {
  std::vector<Term> ways;
  ways.reserve(where.indexed.check_faults.size());
  for (const Emission& emission : where.indexed.check_faults) ways.push_back(reaches(emission));
  return terms.any_of(ways);
}

Term Trial::has_faulted() {
  if (faulted_) return *faulted_;
  std::vector<Term> ways = faults();
  for (Term& way : ways) way = terms.is_set(way);
  return *(faulted_ = terms.any_of(ways));
}

}  // namespace gpol::analysis
