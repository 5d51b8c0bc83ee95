#include "syntax/expression_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/calendar.hpp"
#include "support/input_limits.hpp"
#include "syntax/scan.hpp"

namespace gpol::syntax {
namespace {

using ast::ExprId;
using ast::ExprKind;

// What people write after the `/` or `*` of a unit.
bool looks_like_unit(std::string_view word) {
  static constexpr auto kDivisors = std::to_array<std::string_view>(
      {"node", "socket", "core", "cpu", "task", "gpu", "s", "min", "h", "d", "GB"});
  return keywords::among(kDivisors, word);
}

}  // namespace

void ExpressionBuilder::push(ast::Expr built) {
  std::size_t depth = 1;
  for (const ExprId operand : built.operands) {
    depth = std::max(depth, depths_[operand - first_expr_] + std::size_t{1});
  }
  if (depth > limits::kExpressionDepth) {
    fail_limit(built.text_span, "levels in one expression", limits::kExpressionDepth);
  }
  depths_.resize(tree_.exprs.size() - first_expr_);
  depths_.push_back(static_cast<std::uint16_t>(depth));
  values_.push_back(static_cast<ExprId>(tree_.exprs.size()));
  tree_.exprs.push_back(std::move(built));
}

ExprId ExpressionBuilder::pop_value() {
  const ExprId value = values_.back();
  values_.pop_back();
  return value;
}

ast::Word ExpressionBuilder::pop_word() {
  ast::Word last = std::move(words_.back());
  words_.pop_back();
  return last;
}

std::vector<ExprId> ExpressionBuilder::pop_within(Span whole) {
  auto first = values_.end();
  while (first != values_.begin() && expr(*(first - 1)).span.begin >= whole.begin) --first;
  std::vector<ExprId> operands(first, values_.end());
  values_.erase(first, values_.end());
  return operands;
}

void ExpressionBuilder::clear_stacks() {
  values_.clear();
  operators_.clear();
  words_.clear();
  unit_like_locals_.clear();
  unit_.clear();
  pending_text_.clear();
}

void ExpressionBuilder::new_name(Span name) {
  if (keywords::is_reserved(text(name))) {
    fail(syntax_error(Code::ReservedWord, name, fmt::format("`{}` is a reserved word", text(name)),
                      "choose another name"));
  }
  word(name);
}

void ExpressionBuilder::local_name(Span name) {
  if (looks_like_unit(text(name)) && !keywords::among(unit_like_locals_, text(name))) {
    unit_like_locals_.push_back(text(name));
  }
  new_name(name);
}

void ExpressionBuilder::extend_word(Span name) {
  (words_.back().text += '.') += text(name);
  words_.back().span.end = name.end;
}

void ExpressionBuilder::string_as_word(Span literal) {
  ast::Expr& built = expr(pop_value());
  if (built.kind == ExprKind::Template) {
    fail(syntax_error(Code::ExpressionInName, literal, "a name cannot hold an expression",
                      "write `\\{` for the character itself, or use '...'"));
  }
  words_.push_back({std::move(built.text), literal});
  tree_.exprs.pop_back();
}

void ExpressionBuilder::unit_factor(Span factor) {
  const char sign = text(factor).front();
  if (sign == '*' || sign == '/') ++factor.begin;
  unit_.push_back({{std::string(text(factor)), factor}, sign == '/' ? -1 : 1});
}

void ExpressionBuilder::number_unit(Span unit) {
  expr(values_.back()).unit = pop_unit();
  expr(values_.back()).span.end = unit.end;
}

void ExpressionBuilder::date(Span token) {
  if (!parse_date(text(token))) {
    fail(syntax_error(
        Code::NoSuchDate, token, fmt::format("there is no date {}", text(token)),
        "write YYYY-MM-DD, from 1970 on, such as 2027-06-30, or with a time: 2027-06-30T08:00"));
  }
  leaf<ExprKind::Date>(token);
}

void ExpressionBuilder::raw_string(Span literal) {
  pending_text_ = text(span(literal.begin + 1, literal.end - 1));
  string_piece(literal);
}

void ExpressionBuilder::string_escape(Span escape) {
  const char letter = text(escape).back();
  if (std::string_view("nt\"\\{}").find(letter) == std::string_view::npos) {
    fail(syntax_error(
        Code::UnknownEscape, escape, fmt::format("unknown escape `{}`", text(escape)),
        "the escapes are \\n \\t \\\" \\\\ \\{ \\}; write a pattern as '...', which has none"));
  }
  pending_text_ += letter == 'n' ? '\n' : letter == 't' ? '\t' : letter;
}

void ExpressionBuilder::string_piece(Span piece) {
  if (pending_text_.size() > limits::kStringBytes) {
    fail_limit(piece, "bytes in one string", limits::kStringBytes);
  }
  push({.kind = ExprKind::String,
        .span = piece,
        .text = std::exchange(pending_text_, {}),
        .text_span = piece});
}

void ExpressionBuilder::string(Span literal) {
  std::vector<ExprId> parts = pop_within(literal);
  if (parts.empty()) return string_piece(literal);
  ast::Expr& first = expr(parts.front());
  if (first.span == span(literal.begin + 1, literal.end - 1)) {
    first.span = first.text_span = literal;
    values_.push_back(parts.front());
    return;
  }
  push({.kind = ExprKind::Template,
        .span = literal,
        .text_span = literal,
        .operands = std::move(parts)});
}

void ExpressionBuilder::unary(Span whole) {
  const Operator sign = operators_.back();
  operators_.pop_back();
  push({.kind = ExprKind::Unary,
        .op = sign.op,
        .span = whole,
        .text_span = sign.token,
        .operands = {pop_value()}});
}

void ExpressionBuilder::binary(Span /*right_part*/) {
  const Operator sign = operators_.back();
  operators_.pop_back();
  const ExprId right = pop_value();
  const ExprId left = pop_value();
  if (sign.op == ast::Op::Divide || sign.op == ast::Op::Multiply) check_unit_spacing(left, right);
  push({.kind = ExprKind::Binary,
        .op = sign.op,
        .span = span(expr(left).span.begin, expr(right).span.end),
        .text_span = sign.token,
        .operands = {left, right}});
}

void ExpressionBuilder::check_unit_spacing(ExprId left, ExprId right) {
  const ast::Expr& name = expr(right);
  const ast::Expr& number =
      expr(expr(left).kind == ExprKind::Binary ? expr(left).operands[1] : left);
  if (name.kind == ExprKind::Name && !number.unit.empty() && looks_like_unit(name.text) &&
      number.unit.back().name.span.end == expr(left).span.end && name.span == name.text_span &&
      !keywords::among(unit_like_locals_, name.text)) {
    fail_spaced_unit(span(number.unit.front().name.span.begin, name.span.end));
  }
}

// Both chains group from the right, and are folded here so that a long one needs no deep recursion.
void ExpressionBuilder::fallbacks(Span chain) {
  while (!operators_.empty() && operators_.back().token.begin >= chain.begin) binary(chain);
}

void ExpressionBuilder::conditionals(Span chain) {
  while (!operators_.empty() && operators_.back().token.begin >= chain.begin) {
    const Span keyword = operators_.back().token;
    operators_.pop_back();
    const Span whole = span(keyword.begin, chain.end);
    push(
        {.kind = ExprKind::If, .span = whole, .text_span = keyword, .operands = pop_within(whole)});
  }
}

void ExpressionBuilder::member(Span name) {
  const ExprId owner = pop_value();
  push({.kind = ExprKind::Member,
        .span = span(expr(owner).span.begin, name.end),
        .text = std::string(text(name)),
        .text_span = name,
        .operands = {owner}});
}

void ExpressionBuilder::index(Span brackets) {
  const ExprId key = pop_value();
  const ExprId owner = pop_value();
  push({.kind = ExprKind::Index,
        .span = span(expr(owner).span.begin, brackets.end),
        .text_span = brackets,
        .operands = {owner, key}});
}

void ExpressionBuilder::call(Span whole) {
  if (words_.back().span.begin != whole.begin) return quantifier(whole);
  ast::Word name = pop_word();
  push({.kind = ExprKind::Call,
        .span = whole,
        .text = std::move(name.text),
        .text_span = name.span,
        .operands = pop_within(whole)});
}

bool ExpressionBuilder::has_quantifier_head() const {
  const ast::Expr& head = tree_.exprs[values_.back()];
  if (head.op != ast::Op::In) return false;
  const ast::Expr& variable = tree_.exprs[head.operands[0]];
  return variable.kind == ExprKind::Name && variable.text_span.begin == head.span.begin;
}

// `x in list` reads as a comparison until the colon shows that it is not one.
void ExpressionBuilder::quantifier_head(Span /*colon*/) {
  const std::vector<ExprId> head = expr(pop_value()).operands;
  tree_.exprs.pop_back();
  local_name(expr(head[0]).span);
  values_.push_back(head[1]);
}

void ExpressionBuilder::quantifier(Span whole) {
  ast::Word variable = pop_word();
  ast::Word name = pop_word();
  push({.kind = ExprKind::Quantifier,
        .span = whole,
        .text = std::move(name.text),
        .text_span = name.span,
        .operands = pop_within(whole),
        .variable = std::move(variable)});
}

void ExpressionBuilder::collection(ExprKind kind, Span whole) {
  std::vector<ExprId> operands = pop_within(whole);
  const Span opener = span(whole.begin, whole.begin + 1);
  if (operands.size() / (kind == ExprKind::Map ? 2 : 1) > limits::kListLength) {
    fail_limit(opener, "elements in one list or map", limits::kListLength);
  }
  push({.kind = kind, .span = whole, .text_span = opener, .operands = std::move(operands)});
}

void ExpressionBuilder::fail_number(Span token) {
  fail(syntax_error(Code::MalformedNumber, token, "this is not a number",
                    "write digits, with at most one decimal point between them: 1500 or 2.5"));
}

void ExpressionBuilder::fail_open_string(Span literal) {
  const bool curly = text(literal).find("\u201D") != std::string_view::npos;
  const std::string help =
      curly ? "end it with a straight quote, not a curly one"
            : fmt::format("end it with {} on the same line", text(literal).front());
  fail(syntax_error(Code::UnclosedString, literal, "this string is never closed",
                    outside_string() ? help : ""));
}

void ExpressionBuilder::fail_assignment(Span sign) {
  fail(syntax_error(Code::ForeignOperator, sign, "`=` does not compare", "write `==`"));
}

void ExpressionBuilder::fail_chain(Span sign) {
  Diagnostic error = syntax_error(Code::ChainedComparison, sign, "comparisons cannot be chained",
                                  "join them with `and`: a < b and b < c");
  error.labels.push_back({expr(values_.back()).text_span, {}});
  fail(std::move(error));
}

void ExpressionBuilder::fail_missing_else(Span here) {
  const std::string_view next = leading_word(text().substr(here.begin));
  const bool ended = on_new_line() || next.empty() || !keywords::can_be_unit(next);
  if (!ended || text().substr(here.begin, 1).find_first_of("&|") == 0)
    fail_expecting(here.begin, "`else`");
  fail(syntax_error(Code::IfWithoutElse, operators_.back().token, "this `if` has no `else`",
                    "give the value for the other case: if c then a else b"));
}

void ExpressionBuilder::fail_spaced_unit(Span place) {
  std::string joined(text(place));
  std::erase_if(joined, [](char letter) { return letter <= ' '; });
  fail(syntax_error(Code::SpaceInUnit, place, "a unit has no spaces inside",
                    fmt::format("write `{}`", joined)));
}

}  // namespace gpol::syntax
