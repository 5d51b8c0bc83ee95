#include "layout/pieces.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "support/utf8.hpp"
#include "syntax/statement_builder.hpp"

namespace gpol::layout {
namespace {

using Tokens = std::vector<syntax::RecordedToken>;

std::size_t count_line_ends(std::string_view gap) {
  return static_cast<std::size_t>(
      std::max(std::ranges::count(gap, '\n'), std::ranges::count(gap, '\r')));
}

class Cutter {
 public:
  Cutter(std::string_view text, const ast::Ast& tree, const std::vector<Span>& comments)
      : text_(text), tree_(tree), comments_(comments) {
    for (const ast::Expr& expr : tree.exprs) {
      if (expr.kind == ast::ExprKind::Map) map_starts_.push_back(expr.text_span.begin);
    }
    std::ranges::sort(map_starts_);
  }

  std::vector<Piece> cut(const Tokens& tokens) {
    bool after_comma = false;
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
      if (text_[token->span.begin] == ',' && is_spare_comma(token->span, *(token + 1))) {
        after_comma = (token + 1)->starts_entry;
        continue;
      }
      Piece& piece = add(token->span.begin, token->span.end);
      piece.starts_entry = token->starts_entry;
      piece.after_comma = std::exchange(after_comma, false);
      classify(piece);
    }
    add(text_.size(), text_.size());
    for (const ast::Expr& expr : tree_.exprs) mark(expr);
    for (const ast::Stmt& statement : tree_.stmts) {
      if (const auto* function = std::get_if<ast::Function>(&statement.node)) {
        pieces_[index_from(function->name.span.end)].spaced = false;
      } else if (const auto* edit = std::get_if<ast::Edit>(&statement.node); edit && edit->key) {
        pieces_[index_from(edit->fields[0].span.end)].spaced = false;
      }
    }
    measure();
    return std::move(pieces_);
  }

 private:
  [[nodiscard]] std::string_view slice(std::size_t begin, std::size_t end) const {
    return text_.substr(begin, end - begin);
  }

  // One between attributes, or before a closer, unless a bracket closes on a later line.
  [[nodiscard]] bool is_spare_comma(Span comma, const syntax::RecordedToken& next) const {
    if (next.starts_entry) return true;
    if (std::string_view(")]}").find(text_[next.span.begin]) == std::string_view::npos)
      return false;
    return pieces_[open_.back()].role == Role::OpenBlock ||
           count_line_ends(slice(comma.end, next.span.begin)) == 0;
  }

  Piece& add(std::size_t begin, std::size_t end) {
    Piece& piece = pieces_.emplace_back(Piece{.text = slice(begin, end)});
    for (; next_comment_ < comments_.size() && comments_[next_comment_].begin < begin;
         ++next_comment_) {
      const Span comment = comments_[next_comment_];
      const std::string_view line = slice(comment.begin, comment.end);
      piece.comments.push_back({line.substr(0, line.find_last_not_of(" \t") + 1),
                                count_line_ends(slice(passed_, comment.begin))});
      passed_ = comment.end;
    }
    piece.breaks = count_line_ends(slice(passed_, begin));
    passed_ = end;
    starts_.push_back(begin);
    return piece;
  }

  // Of the piece added last.
  void classify(Piece& piece) {
    const std::size_t index = pieces_.size() - 1;
    if (index == 0) return;
    const std::string_view before = pieces_[index - 1].text;
    const char first = piece.text.front();
    const bool unit_factor = (first == '*' || first == '/') && piece.text.size() > 1;
    piece.spaced =
        !unit_factor && std::string_view(".,:)]").find(first) == std::string_view::npos &&
        before != "." && before != "(" && before != "[" && (before != "{" || first != '}');
    if (piece.text.starts_with("not ") || piece.text.starts_with("not\t")) piece.text = "not in";

    if (first == '(' || first == '[' || first == '{') {
      const bool block = first == '{' && !std::ranges::binary_search(map_starts_, starts_.back());
      piece.role = block ? Role::OpenBlock : Role::OpenBracket;
      if (block && piece.comments.empty()) piece.breaks = 0;
      open_.push_back(index);
    } else if (first == ')' || first == ']' || first == '}') {
      Piece& opener = pieces_[open_.back()];
      opener.partner = index;
      piece.role = opener.role == Role::OpenBlock ? Role::CloseBlock : Role::CloseBracket;
      if (open_.back() + 1 == index && piece.comments.empty()) piece.breaks = 0;
      open_.pop_back();
    }
  }

  // The first piece that starts at `offset` or later.
  [[nodiscard]] std::size_t index_from(std::size_t offset) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(starts_, offset) - starts_.begin());
  }

  // What only the tree can tell.
  void mark(const ast::Expr& expr) {
    using enum ast::ExprKind;
    const std::size_t index = index_from(expr.text_span.begin);
    const bool inside_string = starts_[index] != expr.text_span.begin;
    if (inside_string) return;
    if (expr.kind == Call || expr.kind == Quantifier || expr.op == ast::Op::Negate) {
      pieces_[index + 1].spaced = false;
    }
    if (expr.kind == Quantifier) pieces_[index + 1].role = Role::OpenQuantifier;
    if (expr.kind == Index || expr.kind == Member) {
      // Joined to a number, the `.` or `[` would change how the number is read.
      pieces_[expr.kind == Index ? index : index - 1].spaced =
          tree_.exprs[expr.operands[0]].kind == Number;
    }
    if (expr.kind == If) {
      for (const ast::ExprId branch : {expr.operands[1], expr.operands[2]}) {
        const Span span = tree_.exprs[branch].span;
        pieces_[index_from(span.begin) - 1].branch_end = index_from(span.end);
      }
    }
  }

  void measure() {
    std::size_t line = 0;
    std::size_t column = 0;
    for (Piece& piece : pieces_) {
      piece.line = line += piece.breaks;
      piece.right = column +=
          utf8::width(piece.text) + (piece.spaced ? 1 : 0) + (piece.after_comma ? 1 : 0);
    }
  }

  std::string_view text_;
  const ast::Ast& tree_;
  const std::vector<Span>& comments_;
  std::vector<std::size_t> map_starts_;
  std::size_t next_comment_ = 0;
  std::size_t passed_ = 0;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> starts_;  // the offset of each piece
  std::vector<std::size_t> open_;    // the indices of the open brackets
};

}  // namespace

std::optional<std::vector<Piece>> cut_into_pieces(const Sources& sources, FileId file,
                                                  Diagnostics& diagnostics) {
  ast::Ast tree;
  Tokens tokens;
  syntax::StatementBuilder builder(sources, file, tree, diagnostics);
  builder.record_tokens(tokens);
  const ast::File parsed = syntax::run_grammar(builder);
  if (builder.errors() > 0) return std::nullopt;
  return Cutter(sources.text(file), tree, parsed.comments).cut(tokens);
}

}  // namespace gpol::layout
