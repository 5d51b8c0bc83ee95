#include "syntax/scan.hpp"

#include <algorithm>
#include <string>

#include "keywords.hpp"
#include "support/utf8.hpp"

namespace gpol::syntax {
namespace {

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of(" \t", at), text.size());
}

std::size_t string_end(std::string_view text, std::size_t at) {
  const char quote = text[at];
  for (++at; at < text.size() && !is_line_end(text[at]); ++at) {
    if (text[at] == quote) return at + 1;
    if (quote == '"' && text[at] == '\\' && at + 1 < text.size() && !is_line_end(text[at + 1]))
      ++at;
  }
  return at;
}

// Whether the line at `line` starts something new beside a statement that is indented by `margin`.
bool starts_afresh(std::string_view text, std::size_t line, std::size_t margin) {
  const std::size_t first = skip_blanks(text, line);
  const std::string_view word = leading_word(text.substr(first));
  return first - line <= margin && !word.empty() && !is_digit(word.front()) &&
         !keywords::among(keywords::kContinuations, word);
}

char opener_of(char closer) { return closer == ')' ? '(' : closer == ']' ? '[' : '{'; }

}  // namespace

std::size_t token_end(std::string_view text, std::size_t at) {
  if (at >= text.size()) return text.size();
  if (text[at] == '"' || text[at] == '\'') return string_end(text, at);
  if (text[at] == '#') return std::min(text.find_first_of("\r\n", at), text.size());
  return at + std::max(leading_word(text.substr(at)).size(), utf8::first(text.substr(at)).size);
}

std::size_t indentation(std::string_view text, std::size_t at) {
  const std::size_t line = at == 0 ? 0 : text.find_last_of("\r\n", at - 1) + 1;
  return skip_blanks(text, line) - line;
}

bool is_closed(std::string_view text, std::size_t opener) {
  const std::size_t margin = indentation(text, opener);
  std::string open;
  for (std::size_t at = opener; at < text.size(); at = token_end(text, at)) {
    const char letter = text[at];
    if (letter == '(' || letter == '[' || letter == '{') {
      open += letter;
    } else if (letter == ')' || letter == ']' || letter == '}') {
      if (open.back() != opener_of(letter)) return false;
      open.pop_back();
      if (open.empty()) return true;
    } else if (is_line_end(letter) && starts_afresh(text, at + 1, margin)) {
      return false;
    }
  }
  return false;
}

std::size_t resume_point(std::string_view text, std::size_t start, std::size_t error,
                         bool in_block) {
  const std::size_t margin = indentation(text, start);
  std::size_t braces = 0;
  for (std::size_t at = start; at < text.size(); at = token_end(text, at)) {
    if (text[at] == '}' && braces == 0 && in_block && at >= error && at > start) return at;
    if (is_line_end(text[at]) && skip_blanks(text, at + 1) >= error &&
        starts_afresh(text, at + 1, margin))
      return at;
    if (text[at] == '{') ++braces;
    if (text[at] == '}' && braces > 0) --braces;
  }
  return text.size();
}

}  // namespace gpol::syntax
