#include "analysis/diff/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/diff/polynomial.hpp"
#include "analysis/diff/renames.hpp"
#include "ir/arithmetic.hpp"

namespace gpol::analysis {
namespace {

void add_condition(DiffConditions& conditions, Terms& terms, DiffCondition condition) {
  if (terms.known(condition.differs) != 0) conditions.push_back(std::move(condition));
}

Term count_true(Terms& terms, std::vector<Term> truths) {
  std::ranges::sort(truths);
  Term count = terms.number(0);
  for (const Term truth : truths) count = terms.op(ir::Op::Add, count, truth);
  return count;
}

// What one charge comes to. A term that does not apply adds 0.
struct Bill {
  std::string unit;
  Term applies{};
  Term lacks_amount{};
  Term numerator{};
  Term denominator{};
  Term overflows{};
};

Bill bill_of(Trial& trial, std::size_t charge) {
  Terms& terms = trial.terms;
  const Term zero = terms.number(0);
  Bill bill{trial.where.program().charges[charge].unit, zero, zero, zero, terms.number(1), zero};
  const auto checked = [&](ir::Op op, ir::Op overflows, Term a, Term b) {
    bill.overflows = terms.any({bill.overflows, terms.op(overflows, a, b)});
    return terms.op(op, a, b);
  };
  const auto times = [&](Term a, Term b) {
    return checked(ir::Op::Mul, ir::Op::MulOverflows, a, b);
  };
  for (const Emission& emission : trial.where.indexed.charges[charge]) {
    const Term applies = trial.reaches(emission);
    if (terms.known(applies) == 0) continue;
    Term below = trial.read(emission.emit.b);
    const Term has_amount = terms.no(terms.is(below, 0));
    bill.applies = terms.any({bill.applies, applies});
    bill.lacks_amount = terms.any({bill.lacks_amount, terms.all({applies, terms.no(has_amount)})});
    // The denominator is a constant, most often, where there is an amount.
    if (const ir::Node& node = terms[below]; node.op == ir::Op::Select) {
      if (terms.known(node.operands[1]) == 0) below = node.operands[2];
      if (terms.known(node.operands[2]) == 0) below = node.operands[1];
    }
    below = terms[below].range == ir::kTruth
                ? terms.number(1)
                : terms.choose(terms.is(below, 0), terms.number(1), below);
    const Term above =
        terms.choose(terms.all({applies, has_amount}), trial.read(emission.emit.a), zero);
    const Term earlier = times(bill.numerator, below);
    bill.numerator =
        checked(ir::Op::Add, ir::Op::AddOverflows, earlier, times(above, bill.denominator));
    bill.denominator = times(bill.denominator, below);
  }
  return bill;
}

Term bills_differ(Terms& terms, const Bill& a, const Bill& b) {
  if (a.unit != b.unit) return terms.any({a.applies, b.applies});
  const auto differ = [&](Term x, Term y) {
    return are_one_polynomial(terms, x, y) ? terms.truth(false) : terms.differ(x, y);
  };
  Term amounts = differ(a.numerator, b.numerator);
  if (a.denominator != b.denominator) {
    const Term left = terms.op(ir::Op::Mul, a.numerator, b.denominator);
    const Term right = terms.op(ir::Op::Mul, b.numerator, a.denominator);
    amounts =
        terms.any({differ(left, right), terms.op(ir::Op::MulOverflows, a.numerator, b.denominator),
                   terms.op(ir::Op::MulOverflows, b.numerator, a.denominator)});
  }
  if (a.overflows != b.overflows || terms.known(amounts) != 0) {
    amounts = terms.any({amounts, a.overflows, b.overflows});
  }
  return terms.any({terms.differ(a.applies, b.applies),
                    terms.differ(a.lacks_amount, b.lacks_amount),
                    terms.all({terms.no(a.lacks_amount), amounts})});
}

class OutcomeComparer {
 public:
  OutcomeComparer(Trial& before, Trial& after) : sides_{&before, &after}, terms_(before.terms) {}

  DiffConditions run() {
    compare_placement();
    compare_denials();
    compare_faults();
    compare_advice(ir::Mode::Warn);
    compare_advice(ir::Mode::Audit);
    compare_charges();
    return std::move(conditions_);
  }

 private:
  void add(std::string what, Term differs, std::optional<std::size_t> refuser = {},
           std::string origin = {}) {
    add_condition(conditions_, terms_, {std::move(what), differs, refuser, std::move(origin)});
  }

  void add_if_both_pass(std::string what, Term differs) {
    if (terms_.known(differs) == 0) return;
    add(std::move(what), terms_.all({differs, sides_[0]->passes(), sides_[1]->passes()}));
  }

  void compare_placement() {
    auto& [before, after] = sides_;
    const std::string in_partition = " in partition " + after->where.partition().name;
    for (const std::size_t side : {1, 0}) {
      Trial& other = *sides_[1 - side];
      const Term worse = terms_.less(other[Placed::fit], (*sides_[side])[Placed::fit]);
      add((side == 1 ? "which jobs no longer fit" : "which jobs now fit") + in_partition,
          terms_.all({worse, is_pursued(other)}), side, in_partition);
    }
    std::vector<Term> figures;
    for (std::uint32_t i = 0; i < index(Placed::walk_available); ++i) {
      if (Placed{i} == Placed::fit) continue;
      figures.push_back(terms_.differ((*before)[Placed{i}], (*after)[Placed{i}]));
    }
    add("what jobs are given" + in_partition,
        terms_.all({terms_.any_of(figures), is_pursued(*before), is_pursued(*after)}), {},
        in_partition);
  }

  // Only whether some rule denies the job counts, so a rule can be renamed, split or merged.
  void compare_denials() {
    std::array<std::map<std::string, Term>, 2> by_name;
    std::array<std::set<Term>, 2> conditions;
    for (const std::size_t side : {0, 1}) {
      const std::vector<ir::Rule>& rules = sides_[side]->where.program().rules;
      for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
        if (rules[rule].mode != ir::Mode::Deny) continue;
        conditions[side].insert(by_name[side][rules[rule].name] = sides_[side]->fires(rule));
      }
    }
    for (const std::size_t side : {1, 0}) {
      for (const auto& [name, fires] : by_name[side]) {
        if (terms_.known(fires) == 0 || conditions[1 - side].contains(fires)) continue;
        add(fmt::format("what the {} rule {} rejects", side == 1 ? "new" : "old", name),
            terms_.all(
                {fires, is_pursued(*sides_[side]), terms_.no(sides_[1 - side]->is_denied())}),
            side);
      }
    }
  }

  void compare_faults() {
    auto& [before, after] = sides_;
    const Term anywhere = terms_.differ(before->has_faulted(), after->has_faulted());
    const Term in_rules = terms_.differ(before->has_faulted_rule(), after->has_faulted_rule());
    add("which jobs get the verdict `error`",
        terms_.all({terms_.any({anywhere, in_rules}), before->fits()}));
  }

  // Rules that only one side has are counted, so one that is renamed makes no difference.
  void compare_advice(ir::Mode mode) {
    std::map<std::string, std::array<std::optional<Term>, 2>> by_name;
    for (const std::size_t side : {0, 1}) {
      const std::vector<ir::Rule>& rules = sides_[side]->where.program().rules;
      for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
        if (rules[rule].mode == mode) by_name[rules[rule].name][side] = sides_[side]->advises(rule);
      }
    }
    std::array<std::vector<Term>, 2> unpaired;
    for (const auto& [name, pair] : by_name) {
      if (pair[0] && pair[1]) {
        add_if_both_pass("where the rule " + name + " fires", terms_.differ(*pair[0], *pair[1]));
      } else {
        unpaired[pair[0] ? 0 : 1].push_back(pair[0] ? *pair[0] : *pair[1]);
      }
    }
    const Term before = count_true(terms_, unpaired[0]);
    const Term after = count_true(terms_, unpaired[1]);
    const std::string_view kind = mode == ir::Mode::Warn ? "warn" : "audit";
    add_if_both_pass(fmt::format("where added {} rules fire", kind), terms_.less(before, after));
    add_if_both_pass(fmt::format("where removed {} rules fired", kind), terms_.less(after, before));
  }

  void compare_charges() {
    std::map<std::string, std::array<Bill, 2>> by_name;
    const Renames renames(sides_[0]->where.program(), sides_[1]->where.program());
    for (const std::size_t side : {0, 1}) {
      const std::vector<ir::Charge>& charges = sides_[side]->where.program().charges;
      for (std::size_t charge = 0; charge < charges.size(); ++charge) {
        by_name[renames.of_charge(charges[charge].name)][side] = bill_of(*sides_[side], charge);
      }
    }
    for (const auto& [name, bills] : by_name) {
      add_if_both_pass("the charge " + name, bills_differ(terms_, bills[0], bills[1]));
    }
  }

  std::array<Trial*, 2> sides_;
  Terms& terms_;
  DiffConditions conditions_;
};

Term count_notices(Trial& trial) {
  std::vector<Term> shown;
  const std::vector<ir::Edit>& edits = trial.where.program().edits;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    if (!edits[i].notice) continue;
    std::vector<Term> changes;
    for (const std::vector<Field>* fields : {&edits[i].fields, &edits[i].cleared}) {
      for (const Field field : *fields) {
        changes.push_back(
            trial.terms.differ(trial.edited.fields[index(field)], trial.where.scope[field]));
      }
    }
    shown.push_back(trial.terms.all({trial.edited.applied[i], trial.terms.any_of(changes)}));
  }
  return count_true(trial.terms, shown);
}

Term any_edit_faults(Trial& trial) {
  std::vector<Term> faults = trial.edited.faults;
  for (Term& fault : faults) fault = trial.terms.is_set(fault);
  return trial.terms.any_of(faults);
}

}  // namespace

DiffConditions route_conditions(Scope& scope, const IndexedProgram& before,
                                const IndexedProgram& after) {
  Terms& terms = scope.terms;
  // Each list of partitions has one number, on both sides.
  std::map<std::vector<std::string>, std::int64_t> numbers;
  const auto destination = [&](const IndexedProgram& indexed) {
    const Cluster& cluster = indexed.program.cluster;
    Routing routing(scope, indexed);
    const auto number_of = [&](const ir::Route& route) {
      std::vector<std::string> names;
      names.reserve(route.partitions.size());
      for (const std::uint32_t partition : route.partitions)
        names.push_back(cluster.partitions[partition].name);
      // No name holds a blank, so these stand apart.
      if (route.list)
        names.push_back(
            fmt::format("list {}", static_cast<std::uint32_t>(routing.read(*route.list))));
      if (route.first && names.size() > 1) names.emplace_back("in turn");
      if (route.notice) names.emplace_back("with a notice");
      return numbers.try_emplace(names, numbers.size()).first->second;
    };
    std::vector<std::pair<std::int64_t, std::int64_t>> routes;
    routes.reserve(indexed.program.routes.size());
    for (const ir::Route& route : indexed.program.routes)
      routes.emplace_back(routes.size(), number_of(route));
    ir::Route usual;
    if (cluster.default_partition) usual.partitions = {*cluster.default_partition};
    const Term taken = terms.choose(terms.is_set(routing.fault), terms.number(kUnset - 1),
                                    terms.graph.lookup(routing.route, routes, number_of(usual)));
    return terms.choose(routing.applies, taken, terms.number(kUnset));
  };
  DiffConditions conditions;
  const Term earlier = destination(before);
  const bool reroutes = std::ranges::any_of(before.program.routes, &ir::Route::overrides) ||
                        std::ranges::any_of(after.program.routes, &ir::Route::overrides);
  add_condition(conditions, terms,
                {reroutes ? "where jobs are routed" : "where jobs go that name no partition",
                 terms.differ(earlier, destination(after))});
  return conditions;
}

DiffConditions edit_conditions(Trial& before, Trial& after) {
  Terms& terms = before.terms;
  DiffConditions conditions;
  const auto add = [&](std::string what, Term differs, std::string origin = {}) {
    if (terms.known(differs) == 0) return;
    differs = terms.all({differs, terms.any({edits_may_matter(before), edits_may_matter(after)})});
    add_condition(conditions, terms, {std::move(what), differs, {}, std::move(origin)});
  };
  std::vector<Term> unnamed;
  for (std::uint32_t i = 0; i < kFields.size(); ++i) {
    const Term differs = terms.differ(before.edited.fields[i], after.edited.fields[i]);
    if (terms.known(differs) == 0) continue;
    const auto names_it = [&](const ir::Edit& edit) {
      return std::ranges::count(edit.fields, Field{i}) > 0;
    };
    if (std::ranges::any_of(before.where.program().edits, names_it) ||
        std::ranges::any_of(after.where.program().edits, names_it)) {
      add(fmt::format("how {} is edited", kFields[i].name), differs, "edits");
    } else {
      unnamed.push_back(differs);
    }
  }
  add("what edits do to other options", terms.any_of(unnamed), "edits");
  add("which jobs get a notice", terms.differ(count_notices(before), count_notices(after)));
  add("where an edit faults", terms.differ(any_edit_faults(before), any_edit_faults(after)));
  return conditions;
}

DiffConditions outcome_conditions(Trial& before, Trial& after) {
  return OutcomeComparer(before, after).run();
}

}  // namespace gpol::analysis
