#include "syntax/cursor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/input_limits.hpp"
#include "support/text.hpp"
#include "syntax/scan.hpp"
#include "syntax/syntax_hints.hpp"

namespace gpol::syntax {

Diagnostic syntax_error(Code code, Span place, std::string message, std::string help) {
  return {code, std::move(message), {{place, {}}}, std::move(help)};
}

std::string Cursor::doc() const {
  auto comment = comments_.end();
  while (comment != comments_.begin() && (comment - 1)->begin >= last_.end) --comment;
  const bool trails_token =
      comment != comments_.end() && last_.end > 0 &&
      text(span(last_.end, comment->begin)).find_first_of("\r\n") == text_.npos;
  if (trails_token) ++comment;

  std::string lines;
  for (; comment != comments_.end(); ++comment) {
    std::string_view line = text(*comment);
    if (!line.starts_with("##") || line.starts_with("###")) continue;
    line.remove_prefix(line.starts_with("## ") ? 3 : 2);
    (lines += line.substr(0, line.find_last_not_of(" \t") + 1)) += '\n';
  }
  if (!lines.empty()) lines.pop_back();
  return lines;
}

void Cursor::record(Span token) {
  // A string takes the place of the tokens inside it.
  while (!tokens_->empty() && tokens_->back().span.begin >= token.begin) tokens_->pop_back();
  tokens_->push_back({token, token.begin == entry_});
}

void Cursor::nest(Nesting kind, Span opener) {
  if (open_.size() >= limits::kNesting) fail_limit(opener, "levels of nesting", limits::kNesting);
  open_.push_back({kind, opener, in_brackets() || kind == Nesting::Bracket,
                   !outside_string() || kind == Nesting::Interpolation});
}

void Cursor::report(Diagnostic diagnostic) {
  if (errors_++ == limits::kSyntaxErrors) {
    diagnostics_.push_back(syntax_error(
        Code::SyntaxLimit, diagnostic.labels.front().span,
        fmt::format("more than {} syntax errors; the rest was not read", limits::kSyntaxErrors)));
    throw FileAbandoned{};
  }
  diagnostics_.push_back(std::move(diagnostic));
}

void Cursor::fail(Diagnostic diagnostic) {
  if (!outside_string() && diagnostic.help.empty()) {
    diagnostic.help = "in a string, `{` starts an expression; write `\\{` for the character itself";
  }
  report(std::move(diagnostic));
  throw StatementAbandoned{last_.end};
}

const Cursor::Open* Cursor::innermost_bracket() const {
  const auto entry = std::find_if(open_.rbegin(), open_.rend(),
                                  [](const Open& open) { return open.kind != Nesting::Operator; });
  return entry != open_.rend() && entry->kind == Nesting::Bracket ? &*entry : nullptr;
}

Diagnostic Cursor::unclosed(Span opener) const {
  const char bracket = text_[opener.begin];
  const char closer = bracket == '(' ? ')' : bracket == '[' ? ']' : '}';
  return syntax_error(Code::UnclosedBracket, opener,
                      fmt::format("this `{}` is never closed", bracket),
                      fmt::format("add the missing `{}`", closer));
}

void Cursor::fail_expecting(std::size_t at, std::string_view wanted) {
  if (auto hint = syntax_hint(*this, at)) fail(std::move(*hint));
  const bool at_end = at == text_.size() || line_broken_;
  if (const Open* bracket = innermost_bracket()) {
    const bool stranded = at_end || std::string_view(")]}").find(text_[at]) != text_.npos ||
                          keywords::is_opener(leading_word(text_.substr(at))) || text_[at] == '{';
    if (stranded && !is_closed(text_, bracket->opener.begin)) fail(unclosed(bracket->opener));
  }
  if (at == text_.size() || !statement_goes_on() || text_[at] == '\n' || text_[at] == '\r') {
    fail(syntax_error(Code::UnexpectedText, span(last_.end, last_.end),
                      fmt::format("expected {} after {}", wanted, describe(*this, last_.begin))));
  }
  fail(unexpected_token(*this, at, wanted));
}

void Cursor::fail_keyword(std::size_t at, std::string_view wanted, keywords::List known) {
  if (auto hint = syntax_hint(*this, at)) fail(std::move(*hint));
  const std::string_view word = leading_word(text_.substr(at));
  if (word.empty() || is_digit(word.front())) fail(unexpected_token(*this, at, wanted));
  fail(syntax_error(Code::UnknownKeyword, span(at, at + word.size()),
                    fmt::format("expected {}, found {}", wanted, describe(*this, at)),
                    keyword_help(text_.substr(at), known)));
}

void Cursor::fail_limit(Span place, std::string_view what, std::size_t limit) {
  report(syntax_error(Code::SyntaxLimit, place, fmt::format("more than {} {}", limit, what),
                      "split it into smaller parts"));
  throw FileAbandoned{};
}

bool Cursor::leaves_block(Span next) const {
  return line_broken_ &&
         indentation(text_, next.begin) <= indentation(text_, open_.back().opener.begin);
}

void Cursor::close_unclosed_block(Span here) {
  report(unclosed(open_.back().opener));
  close(here);
}

std::size_t Cursor::skip_statement(std::size_t start, std::size_t error, std::size_t nesting) {
  open_.resize(nesting);
  const std::size_t resume = resume_point(text_, start, error, in_block());
  while (!comments_.empty() && comments_.back().begin >= resume) comments_.pop_back();
  pass_token(span(resume, resume));
  return resume;
}

}  // namespace gpol::syntax
