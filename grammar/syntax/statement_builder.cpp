#include "syntax/statement_builder.hpp"

#include <fmt/core.h>

#include "syntax/scan.hpp"

namespace gpol::syntax {

ast::File StatementBuilder::take_file() {
  file_.id = span(0, 0).file;
  file_.comments = comments();
  return std::move(file_);
}

void StatementBuilder::version(Span digits) {
  if (text(digits) == "1") return;
  report(syntax_error(Code::UnknownVersion, digits, "this version of the language is unknown",
                      "this release reads `gpol 1`; a later version needs a later release"));
  throw FileAbandoned{};
}

void StatementBuilder::missing_version(Span here) {
  report(syntax_error(Code::NoVersion, span(here.begin, token_end(text(), here.begin)),
                      "a policy starts with its language version",
                      "make `gpol 1` the first line; only comments may stand before it"));
}

void StatementBuilder::begin_statement(Span /*here*/) {
  drafts_.push_back({{.doc = doc()}, errors()});
}

void StatementBuilder::end_statement(Span whole) {
  Draft draft = std::move(drafts_.back());
  drafts_.pop_back();
  clear_stacks();
  // A `when` keeps its sound statements; anything else with a failed clause is incomplete.
  if (errors() != draft.errors_before && !std::holds_alternative<ast::When>(draft.statement.node))
    return;
  draft.statement.span = whole;
  auto& siblings = drafts_.empty() ? file_.statements : field(&ast::When::body);
  siblings.push_back(static_cast<ast::StmtId>(tree_.stmts.size()));
  tree_.stmts.push_back(std::move(draft.statement));
}

void StatementBuilder::standard_import(Span path) {
  field(&ast::Import::standard) = true;
  field(&ast::Import::name) = {pop_word().text, path};
}

void StatementBuilder::currency_name(Span name) {
  new_name(name);
  if (!keywords::can_be_unit(text(name))) {
    fail(syntax_error(Code::ReservedWord, name,
                      fmt::format("`{}` is a keyword, so it cannot be a unit", text(name)),
                      "choose another name"));
  }
}

void StatementBuilder::fail_separator(Span separator) {
  const std::string_view around = text({separator.file, separator.begin - 1, separator.end + 1});
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (is_digit(around.front()) && is_digit(around.back())) {
    fail(syntax_error(Code::StraySeparator, separator, "a number has no separators",
                      "write thousands as 20000, and a fraction as 2.5"));
  }
  fail(syntax_error(Code::StraySeparator, separator,
                    fmt::format("`{}` does not separate statements or clauses", text(separator)),
                    "remove it; the end of the line is enough"));
}

void StatementBuilder::fail_repeated(Span keyword) {
  const bool condition = text(keyword) == "require" || text(keyword) == "when";
  fail(syntax_error(Code::RepeatedClause, keyword,
                    fmt::format("`{}` is given twice", text(keyword)),
                    condition ? "join the conditions with `and`" : "keep one of them"));
}

std::size_t StatementBuilder::recover(const Checkpoint& start, std::size_t error) {
  drafts_.resize(start.drafts);
  clear_stacks();
  type_ = {};
  return skip_statement(start.offset, error, start.nesting);
}

}  // namespace gpol::syntax
