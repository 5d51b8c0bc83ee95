#include "analysis/solver/encoding.hpp"

#include <algorithm>
#include <unordered_set>

#include "ir/arithmetic.hpp"
#include "ir/builtins.hpp"

namespace gpol::analysis {
namespace {

constexpr Work kWorkToEncode = 12;

bool is_loop(const ir::Node& node) { return node.op == ir::Op::Sum || node.op == ir::Op::Greatest; }

// The operands that the solver sees.
std::span<const Term> visible_operands(const ir::Node& node) {
  return {node.operands.data(), is_loop(node) ? 0U : node.arity};
}

// A run of keys with one value.
struct Stretch {
  Wide first = 0;
  z3::expr value;
};

z3::expr choose_stretch(const z3::expr& key, std::span<const Stretch> stretches) {
  if (stretches.size() == 1) return stretches[0].value;
  const std::size_t half = stretches.size() / 2;
  const z3::expr below = choose_stretch(key, stretches.first(half));
  const z3::expr above = choose_stretch(key, stretches.subspan(half));
  return z3::ite(key < numeral(key.ctx(), stretches[half].first), below, above);
}

}  // namespace

Encoding::Encoding(Terms& terms, Term goal, Depth depth, z3::solver& solver)
    : terms_(terms), depth_(depth), solver_(solver), context_(solver.ctx()), products_(solver) {
  collect(goal);
  for (Entry& each : entries_) each.expression = encode(each);
  for (const Term truth : asserted_) solver_.add(as_truth(truth));
}

std::optional<Term> Encoding::expansion(Term term) const {
  return depth_ == Depth::Deep ? terms_.definition(term) : std::nullopt;
}

void Encoding::collect(Term goal) {
  asserted_ = {goal};
  std::vector<Term> pending{goal};
  std::vector<Term> found;
  while (!pending.empty()) {
    const Term term = pending.back();
    pending.pop_back();
    if (!places_.try_emplace(term).second) continue;
    terms_.budget.spend(kWorkToEncode);
    found.push_back(term);
    for (const Term operand : visible_operands(terms_[term])) pending.push_back(operand);
    if (const std::optional<Term> behind = expansion(term)) pending.push_back(*behind);
    for (const Term fact : terms_.facts(term)) {
      pending.push_back(fact);
      asserted_.push_back(fact);
    }
  }
  std::ranges::sort(found);
  for (const Term term : found) {
    places_[term] = entries_.size();
    entries_.push_back({term, z3::expr(context_)});
  }
}

z3::expr Encoding::as_number(Term term) {
  const z3::expr& expression = entry(term).expression;
  if (!expression.is_bool()) return expression;
  return z3::ite(expression, context_.int_val(1), context_.int_val(0));
}

z3::expr Encoding::as_truth(Term term) {
  const z3::expr& expression = entry(term).expression;
  return expression.is_bool() ? expression : expression != 0;
}

z3::expr Encoding::bounded(const z3::expr& expression, ir::Range range) {
  solver_.add(numeral(context_, range.low) <= expression);
  solver_.add(expression <= numeral(context_, range.high));
  return expression;
}

z3::expr Encoding::unknown(Term term) {
  const z3::symbol name = context_.int_symbol(static_cast<int>(places_.at(term)));
  const ir::Range range = terms_[term].range;
  if (range == ir::kTruth) return context_.constant(name, context_.bool_sort());
  return bounded(context_.constant(name, context_.int_sort()), range);
}

// The sum, difference or product before any wrapping.
z3::expr Encoding::exact(ir::Op op, const ir::Node& node, Entry& target) {
  Term a = node.operands[0];
  Term b = node.operands[1];
  if (op == ir::Op::Add) return as_number(a) + as_number(b);
  if (op == ir::Op::Sub) return as_number(a) - as_number(b);
  if (terms_.known(a) || terms_.known(b)) return as_number(a) * as_number(b);
  // With constants taken out, (2 * x) * y and x * (2 * y) are one product.
  z3::expr scale = context_.int_val(1);
  for (Term* factor : {&a, &b}) {
    const ir::Node& inner = terms_[*factor];
    if (inner.op != ir::Op::Mul || inner.range == ir::kAnyNumber) continue;
    if (!terms_.known(inner.operands[1])) continue;
    scale = scale * as_number(inner.operands[1]);
    *factor = inner.operands[0];
  }
  const Factor first{as_number(a), terms_[a].range};
  return scale * products_.multiply(first, {as_number(b), terms_[b].range}, target.products);
}

z3::expr Encoding::quotient(const ir::Node& node, Entry& target) {
  const z3::expr dividend = as_number(node.operands[0]);
  const z3::expr divisor = as_number(node.operands[1]);
  entry(target.term).expression = unknown(target.term);
  z3::expr result = as_number(target.term);
  const z3::expr whole = products_.multiply(
      {result, node.range}, {divisor, terms_[node.operands[1]].range}, target.products);
  const z3::expr left = node.op == ir::Op::FloorDiv ? dividend - whole : whole - dividend;
  solver_.add(z3::ite(divisor > 0, 0 <= left && left < divisor, result == 0));
  return result;
}

z3::expr Encoding::lookup(const ir::Node& node) {
  const ir::Table& table = terms_.graph.table(node.id);
  terms_.budget.spend(std::ssize(table.values));
  // A value outside the node's range belongs to keys that cannot occur.
  const auto constant = [&](std::int64_t value) {
    return node.range == ir::kTruth ? context_.bool_val(value != 0) : context_.int_val(value);
  };
  std::vector<Stretch> stretches{{ir::kWideMin, constant(table.otherwise)}};
  const Wide end = Wide{table.first} + std::ssize(table.values);
  for (Wide key = table.first; key <= end; ++key) {
    if (table.at(key) != table.at(key - 1)) stretches.push_back({key, constant(table.at(key))});
  }
  terms_.budget.spend(kWorkToEncode * std::ssize(stretches));
  return choose_stretch(as_number(node.operands[0]), stretches);
}

z3::expr Encoding::call(const ir::Node& node) {
  z3::sort_vector sorts(context_);
  z3::expr_vector arguments(context_);
  for (const Term operand : visible_operands(node)) {
    sorts.push_back(context_.int_sort());
    arguments.push_back(as_number(operand));
  }
  const std::string name(info(static_cast<ir::Builtin>(node.id)).name);
  return bounded(context_.function(name.c_str(), sorts, context_.int_sort())(arguments),
                 node.range);
}

z3::expr Encoding::encode(Entry& target) {
  const ir::Node& node = terms_[target.term];
  const auto [a, b, c] = node.operands;
  const auto is_truth = [&](Term term) { return terms_[term].range.within(0, 1); };
  const auto wraps = [&](const z3::expr& number) {
    return number < numeral(context_, ir::kWideMin) || number > numeral(context_, ir::kWideMax);
  };
  switch (node.op) {
    case ir::Op::Const: return numeral(context_, node.range.low);
    case ir::Op::Add:
    case ir::Op::Sub:
    case ir::Op::Mul: {
      z3::expr result = exact(node.op, node, target);
      if (node.range != ir::kAnyNumber) return result;
      return z3::ite(wraps(result), unknown(target.term), result);
    }
    case ir::Op::AddOverflows: return wraps(exact(ir::Op::Add, node, target));
    case ir::Op::SubOverflows: return wraps(exact(ir::Op::Sub, node, target));
    case ir::Op::MulOverflows: return wraps(exact(ir::Op::Mul, node, target));
    case ir::Op::FloorDiv:
    case ir::Op::CeilDiv: return quotient(node, target);
    case ir::Op::Min:
    case ir::Op::Max: {
      const z3::expr x = as_number(a);
      const z3::expr y = as_number(b);
      return node.op == ir::Op::Min ? z3::ite(x <= y, x, y) : z3::ite(x <= y, y, x);
    }
    case ir::Op::Eq:
      return is_truth(a) && is_truth(b) ? as_truth(a) == as_truth(b) : as_number(a) == as_number(b);
    case ir::Op::Lt: return as_number(a) < as_number(b);
    case ir::Op::Le: return as_number(a) <= as_number(b);
    case ir::Op::And: return as_truth(a) && as_truth(b);
    case ir::Op::Or: return as_truth(a) || as_truth(b);
    case ir::Op::Not: return !as_truth(a);
    case ir::Op::Select: return z3::ite(as_truth(a), as_number(b), as_number(c));
    case ir::Op::Lookup: return lookup(node);
    case ir::Op::Call: return call(node);
    default: break;
  }
  const std::optional<Term> behind = expansion(target.term);
  return behind ? entry(*behind).expression : unknown(target.term);
}

// Works every term out from the model's unknowns. True if all that was asserted holds.
bool Encoding::evaluate(const z3::model& model, bool real_products) {
  terms_.budget.charge(std::ssize(entries_));
  for (Entry& each : entries_) {
    const ir::Node& node = terms_[each.term];
    const auto operand = [&](std::size_t i) { return entry(node.operands[i]).value; };
    if (node.op == ir::Op::Const) {
      each.value = node.range.low;
    } else if (const std::optional<Term> behind = expansion(each.term)) {
      each.value = entry(*behind).value;
    } else if (node.arity == 0 || is_loop(node) || node.op == ir::Op::Call ||
               (!real_products && !each.products.empty())) {
      each.value = value_in(model, each.expression);
    } else if (node.op == ir::Op::Select) {
      each.value = operand(operand(0) != 0 ? 1 : 2);
    } else if (node.op == ir::Op::Not) {
      each.value = operand(0) == 0 ? 1 : 0;
    } else if (node.op == ir::Op::Lookup) {
      each.value = terms_.graph.table(node.id).at(operand(0));
    } else {
      each.value = ir::apply(node.op, operand(0), operand(1));
    }
  }
  return std::ranges::all_of(asserted_, [&](Term truth) { return entry(truth).value != 0; });
}

// Those that the goal's value rests on. The rest lie in branches that are not taken.
std::set<std::size_t> Encoding::relevant_products() {
  std::set<std::size_t> relevant;
  std::unordered_set<Term> seen;
  for (std::vector<Term> pending = asserted_; !pending.empty();) {
    const Term term = pending.back();
    pending.pop_back();
    if (!seen.insert(term).second) continue;
    relevant.insert(entry(term).products.begin(), entry(term).products.end());
    const ir::Node& node = terms_[term];
    const auto [a, b, c] = node.operands;
    if (const std::optional<Term> behind = expansion(term)) {
      pending.push_back(*behind);
    } else if (node.op == ir::Op::Select) {
      pending.insert(pending.end(), {a, entry(a).value != 0 ? b : c});
    } else if (node.op == (entry(term).value != 0 ? ir::Op::Or : ir::Op::And)) {
      pending.push_back(entry(a).value == entry(term).value ? a : b);
    } else {
      for (const Term operand : visible_operands(node)) pending.push_back(operand);
    }
  }
  return relevant;
}

bool Encoding::accept(const z3::model& model) {
  if (evaluate(model, true)) return true;
  evaluate(model, false);
  return !products_.refine(model, relevant_products());
}

std::unordered_map<Term, Wide> Encoding::solution() const {
  std::unordered_map<Term, Wide> values;
  for (const Entry& each : entries_) values.emplace(each.term, each.value);
  return values;
}

}  // namespace gpol::analysis
