// What the grammar must remember as it reads: line breaks, open brackets, comments and errors.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "keywords.hpp"
#include "support/diagnostic.hpp"
#include "support/source.hpp"

namespace gpol::syntax {

// Thrown once an error has been reported, to abandon the statement or the whole file.
struct StatementAbandoned {
  std::size_t offset = 0;
};
struct FileAbandoned {};

enum class Nesting { Block, Bracket, Interpolation, Operator };

// A string is one token, and so is each factor of a unit with the sign before it.
struct RecordedToken {
  Span span;
  bool starts_entry = false;  // a statement, a clause or an attribute
};

class Cursor {
 public:
  Cursor(const Sources& sources, FileId file, Diagnostics& diagnostics)
      : text_(sources.text(file)), file_(file), diagnostics_(diagnostics) {}

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view text(Span part) const {
    return text_.substr(part.begin, part.end - part.begin);
  }
  [[nodiscard]] Span span(std::size_t begin, std::size_t end) const {
    return {file_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  [[nodiscard]] std::size_t offset(const char* place) const {
    return static_cast<std::size_t>(place - text_.data());
  }

  // Tokens and the gaps between them.
  void record_tokens(std::vector<RecordedToken>& tokens) { tokens_ = &tokens; }
  void begin_entry(std::size_t at) { entry_ = at; }
  void pass_token(Span token) {
    last_ = token;
    line_broken_ = false;
    if (tokens_ != nullptr) record(token);
  }
  void pass_line_end(Span /*end*/) { line_broken_ = true; }
  void pass_comment(Span comment) { comments_.push_back(comment); }
  [[nodiscard]] Span last_token() const { return last_; }
  [[nodiscard]] const std::vector<Span>& comments() const { return comments_; }
  // The `##` lines since the last token.
  [[nodiscard]] std::string doc() const;

  [[nodiscard]] bool on_new_line() const { return line_broken_; }
  [[nodiscard]] bool on_same_line() const { return !line_broken_; }
  [[nodiscard]] bool statement_goes_on() const { return !line_broken_ || in_brackets(); }
  [[nodiscard]] bool in_brackets() const { return !open_.empty() && open_.back().in_brackets; }
  [[nodiscard]] bool outside_brackets() const { return !in_brackets(); }
  [[nodiscard]] bool outside_string() const { return open_.empty() || !open_.back().in_string; }
  [[nodiscard]] bool in_block() const { return !open_.empty(); }

  void open_block(Span opener) { nest(Nesting::Block, opener); }
  void open_bracket(Span opener) { nest(Nesting::Bracket, opener); }
  void open_interpolation(Span opener) { nest(Nesting::Interpolation, opener); }
  void open_operator(Span opener) { nest(Nesting::Operator, opener); }
  void close(Span /*closer*/) { open_.pop_back(); }
  [[nodiscard]] std::size_t nesting() const { return open_.size(); }

  // Errors. `report` lets parsing go on; the others abandon the statement.
  void report(Diagnostic diagnostic);
  [[noreturn]] void fail(Diagnostic diagnostic);
  [[noreturn]] void fail_expecting(std::size_t at, std::string_view wanted);
  [[noreturn]] void fail_keyword(std::size_t at, std::string_view wanted, keywords::List known);
  [[noreturn]] void fail_limit(Span place, std::string_view what, std::size_t limit);
  [[nodiscard]] std::size_t errors() const { return errors_; }

  // Whether the statement at `next` is too far left to be inside the open block.
  [[nodiscard]] bool leaves_block(Span next) const;
  void close_unclosed_block(Span here);
  // Forgets what was opened and passed within a failed statement. Returns where to go on.
  std::size_t skip_statement(std::size_t start, std::size_t error, std::size_t nesting);

 private:
  struct Open {
    Nesting kind = Nesting::Block;
    Span opener;
    bool in_brackets = false;
    bool in_string = false;
  };

  void record(Span token);
  void nest(Nesting kind, Span opener);
  [[nodiscard]] const Open* innermost_bracket() const;
  [[nodiscard]] Diagnostic unclosed(Span opener) const;

  std::string_view text_;
  FileId file_;
  Diagnostics& diagnostics_;
  std::size_t errors_ = 0;
  std::vector<RecordedToken>* tokens_ = nullptr;
  std::size_t entry_ = 0;
  Span last_;
  bool line_broken_ = true;
  std::vector<Span> comments_;
  std::vector<Open> open_;
};

// An error at one place.
Diagnostic syntax_error(Code code, Span place, std::string message, std::string help = {});

}  // namespace gpol::syntax
