#include "analysis/symbolic/translator.hpp"

#include <algorithm>
#include <utility>

#include "plan/specialiser.hpp"

namespace gpol::analysis {
namespace {

constexpr Wide kLongestUnrolled = 256;

}  // namespace

Term Translator::operator()(ir::Value value) {
  const ir::Node& node = program_.graph[value];
  if (node.op == ir::Op::Const) return terms_.number(node.range.low);
  if (node.op == ir::Op::Index) return positions_.at(value);
  Memo& memo = node.scope == 0 ? outside_loops_ : this_round_;
  if (const auto found = memo.find(value); found != memo.end()) return found->second;
  const Terms::Descent descent(terms_);
  const Term result = build(node);
  memo.emplace(value, result);
  return result;
}

Term Translator::build(const ir::Node& node) {
  if (node.op == ir::Op::Load) return frames_(node);
  if (node.op == ir::Op::Sum || node.op == ir::Op::Greatest) return build_loop(node);

  std::array<Term, 3> operands{(*this)(node.operands[0])};
  if (const std::optional<Wide> first = terms_.known(operands[0])) {
    if (node.op == ir::Op::Select) return (*this)(node.operands[*first != 0 ? 1 : 2]);
    if (node.op == (*first != 0 ? ir::Op::Or : ir::Op::And)) return operands[0];
  }
  for (std::size_t i = 1; i < node.arity; ++i) operands[i] = (*this)(node.operands[i]);
  if (node.op != ir::Op::Call) {
    return ir::with_operands(program_.graph, node, operands, terms_.graph);
  }
  return terms_.call(program_, static_cast<ir::Builtin>(node.id),
                     {operands.begin(), operands.begin() + node.arity});
}

// The first rounds are written out. A longer loop stays a loop, which the solver takes as unknown.
Term Translator::build_loop(const ir::Node& loop) {
  const Term count = (*this)(loop.operands[0]);
  const Wide longest = terms_[count].range.high;
  const Wide rounds = longest <= kLongestUnrolled ? longest : Wide{kExactEntries};
  const bool sums = loop.op == ir::Op::Sum;
  const Term zero = terms_.number(0);
  Term total = zero;
  for (Wide i = 0; i < rounds; ++i) {
    const Term position = terms_.number(i);
    const Term body = body_at(loop, position);
    total = terms_.op(sums ? ir::Op::Add : ir::Op::Max, total,
                      terms_.choose(terms_.less(position, count), body, zero));
  }
  if (rounds == longest) return total;

  const Term index = terms_.loop_index(positions_.size());
  const Term whole = terms_.graph.loop(loop.op, count, body_at(loop, index), index);
  const Term longer = sums ? whole : terms_.op(ir::Op::Max, whole, total);
  return terms_.choose(terms_.less(terms_.number(rounds), count), longer, total);
}

Term Translator::body_at(const ir::Node& loop, Term position) {
  Memo outer_round = std::exchange(this_round_, {});
  Memo outer_positions = positions_;
  positions_[loop.operands[2]] = position;
  const Term body = (*this)(loop.operands[1]);
  positions_ = std::move(outer_positions);
  this_round_ = std::move(outer_round);
  return body;
}

}  // namespace gpol::analysis
