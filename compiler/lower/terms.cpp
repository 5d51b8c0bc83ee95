// Picks the parts of an expression whose values explain its result.
#include <set>

#include "lower/expressions.hpp"

namespace gpol::lower {

std::vector<ir::Term> Expressions::terms(ExprId id) {
  std::vector<ExprId> parts;
  collect_terms(id, false, parts);
  std::vector<ir::Term> result;
  std::set<std::string_view> seen;
  for (const ExprId part : parts) {
    if (!seen.insert(out_.sources.text(expr(part).span)).second) continue;
    const Datum datum = lower(part);
    const ir::Value text =
        build.select(datum.given, build.format(datum, typed(part).type), build.text("unset").value);
    result.push_back({expr(part).span, {text, datum.fault}});
  }
  return result;
}

// Names are always shown; so is whatever is compared, added or chosen among.
void Expressions::collect_terms(ExprId id, bool shown, std::vector<ExprId>& found) {
  const ast::Expr& node = expr(id);
  const check::Type& type = typed(id).type;
  const bool named = node.kind == ast::ExprKind::Name || node.kind == ast::ExprKind::Member;
  const bool whole = named || node.kind == ast::ExprKind::Quantifier;
  const bool constant = typed(id).reads == 0;
  const bool printable_type =
      (!type.is_collection() && type.kind != check::Kind::Row) ||
      (type.kind == check::Kind::List && !constant && type.key->kind == check::Kind::Text);
  if ((shown || whole) && (named || !constant) && printable_type) found.push_back(id);
  if (whole) return;
  const bool scales = node.op == ast::Op::Multiply || node.op == ast::Op::Divide;
  for (const ExprId operand : node.operands) {
    const bool adds_on = node.op == ast::Op::Add && expr(operand).op == ast::Op::Add;
    const bool is_truth = typed(operand).type.kind == check::Kind::Bool;
    collect_terms(operand, !scales && !adds_on && !is_truth, found);
  }
}

}  // namespace gpol::lower
