// Works out which optionals a condition shows to be set.
#include <fmt/core.h>

#include <algorithm>

#include "check/checker.hpp"

namespace gpol::check {
namespace {

// How many lets deep a guard is followed. More could take exponential time.
constexpr int kLetsFollowed = 4;

}  // namespace

ast::ExprId Checker::let_body(const Meaning& meaning) const {
  return std::get<ast::Let>(stmt(meaning.id).node).value;
}

std::string Checker::identity(ExprId id, int lets) {
  const ast::Expr& node = expr(id);
  const Meaning& meaning = typed(id).meaning;
  if (node.kind == ast::ExprKind::Index) return entry_identity(node.operands[0], node.operands[1]);
  if (meaning.kind == Meaning::Kind::Let && lets < kLetsFollowed &&
      expr(let_body(meaning)).operands.size() <= 2) {
    return identity(let_body(meaning), lets + 1);
  }
  std::string text =
      fmt::format("({} {} {} {} {}:{}", static_cast<int>(node.kind), static_cast<int>(node.op),
                  static_cast<int>(meaning.kind), meaning.id, node.text.size(), node.text);
  if (node.kind == ast::ExprKind::Number) text += typed(id).number.exact();
  if (meaning.previous) text += " previous";
  if (meaning.kind == Meaning::Kind::Column) return text + identity(node.operands[0], lets) + ")";
  if (node.kind == ast::ExprKind::Member) return text + ")";
  for (const ExprId operand : node.operands) text += identity(operand, kLetsFollowed);
  return text + ")";
}

std::string Checker::entry_identity(ExprId map, ExprId key) {
  return identity(map, kLetsFollowed) + "[" + identity(key, kLetsFollowed) + "]";
}

void Checker::implied(ExprId condition, bool truth, std::vector<std::string>& given, int lets) {
  const ast::Expr& node = expr(condition);
  const Meaning& meaning = typed(condition).meaning;
  const auto is = [&](ast::Op if_true, ast::Op if_false) {
    return node.op == (truth ? if_true : if_false);
  };
  if (meaning.kind == Meaning::Kind::Let) {
    if (lets < kLetsFollowed) implied(let_body(meaning), truth, given, lets + 1);
  } else if (meaning.kind == Meaning::Kind::Builtin) {
    if (truth && Builtin(meaning.id) == Builtin::Given) {
      given.push_back(identity(node.operands[0]));
    }
  } else if (node.op == ast::Op::Not) {
    implied(node.operands[0], !truth, given, lets);
  } else if (is(ast::Op::And, ast::Op::Or)) {
    for (const ExprId operand : node.operands) implied(operand, truth, given, lets);
  } else if (is(ast::Op::Equal, ast::Op::NotEqual) || is(ast::Op::In, ast::Op::NotIn)) {
    for (const ExprId operand : node.operands) {
      if (typed(operand).type.optional) given.push_back(identity(operand));
    }
    if (is(ast::Op::In, ast::Op::NotIn)) {
      given.push_back(entry_identity(node.operands[1], node.operands[0]));
    }
  }
}

bool Checker::is_guarded(ExprId id, const Context& context) {
  std::string name;
  const auto shows = [&](const std::vector<std::string>& given) {
    if (name.empty() && !given.empty()) name = identity(id);
    return std::ranges::find(given, name) != given.end();
  };
  for (const Scope* scope = context.scope; scope != nullptr; scope = scope->parent) {
    if (shows(scope->given)) return true;
  }
  return shows(context.given);
}

const Type& Checker::infer_assuming(ExprId condition, bool truth, ExprId id, Context& context) {
  const std::size_t before = context.given.size();
  implied(condition, truth, context.given);
  const Type& type = infer(id, context);
  context.given.resize(before);
  return type;
}

}  // namespace gpol::check
