#include "formatter.hpp"

#include <algorithm>
#include <vector>

#include "keywords.hpp"
#include "layout/page.hpp"
#include "layout/pieces.hpp"
#include "support/utf8.hpp"

namespace gpol {
namespace layout {
namespace {

constexpr std::size_t kIndent = 2;

enum class Holds { Statements, Attributes, Clauses };

// A statement, clause or attribute: the pieces [begin, end).
struct Entry {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t block = 0;  // its `{`, or `end` if it has none
  bool one_line = false;  // its block stays on the line of its first piece
  // Neighbours of one family pad the piece `padded` to one column.
  std::string_view family;
  std::size_t padded = 0;
  std::size_t padding = 0;
  std::size_t value = 0;  // later lines align with this piece, if it is on the first
};

// Where the lines of an expression start, until the piece `end`.
struct Margin {
  std::size_t end = 0;
  std::size_t indent = 0;
  std::size_t closer_indent = 0;
};

class Printer {
 public:
  explicit Printer(const std::vector<Piece>& pieces) : pieces_(pieces) {}

  std::string print() {
    print_entries(0, pieces_.size() - 1, Holds::Statements, 0);
    print_comments(pieces_.size() - 1, 0);
    return page_.text();
  }

 private:
  [[nodiscard]] std::size_t width(std::size_t begin, std::size_t end) const {
    return pieces_[end - 1].right - pieces_[begin].right + utf8::width(pieces_[begin].text);
  }

  [[nodiscard]] bool follows_blank_line(std::size_t index) const {
    const Piece& piece = pieces_[index];
    return piece.breaks > 1 || std::ranges::any_of(piece.comments, [](const Comment& comment) {
             return comment.breaks > 1;
           });
  }

  // Attributes that were written side by side stay so.
  [[nodiscard]] bool shares_line(std::size_t index) const {
    return pieces_[index].after_comma && pieces_[index].breaks == 0;
  }

  [[nodiscard]] Entry entry_at(std::size_t begin, std::size_t limit, Holds holds) const {
    Entry entry{.begin = begin, .block = begin + 1, .padded = begin + 1};
    while (entry.block < limit && !pieces_[entry.block].starts_entry &&
           pieces_[entry.block].role != Role::OpenBlock)
      ++entry.block;
    const bool has_block = pieces_[entry.block].role == Role::OpenBlock;
    entry.end = has_block ? pieces_[entry.block].partner + 1 : entry.block;
    entry.one_line = has_block && pieces_[begin].line == pieces_[entry.end - 1].line;

    const std::string_view keyword = pieces_[begin].text;
    if (holds != Holds::Statements) {
      if (!shares_line(begin) && !shares_line(entry.end)) entry.family = "part";
      if (pieces_[begin + 1].text == ":") entry.padded = begin + 2;  // a table's column
      entry.value = begin + (holds == Holds::Attributes ? 2 : 1);
    } else if (keywords::among(keywords::kEdits, keyword)) {
      entry.family = "edit";
    } else if (entry.one_line && keywords::among(keywords::kEntities, keyword)) {
      entry.family = keyword;
      entry.padded = entry.block;
    } else if (keyword == "when" || keyword == "exempt") {
      entry.value = begin + 1;
    }
    return entry;
  }

  void align(std::vector<Entry>& entries, std::size_t indent) const {
    for (auto run = entries.begin(); run != entries.end();) {
      const auto end = std::find_if(run + 1, entries.end(), [&](const Entry& entry) {
        return run->family.empty() || entry.family != run->family ||
               follows_blank_line(entry.begin);
      });
      std::size_t head = 0;
      std::size_t block = 0;
      for (auto entry = run; entry != end; ++entry) {
        head = std::max(head, width(entry->begin, entry->padded));
        if (entry->one_line) block = std::max(block, 1 + width(entry->block, entry->end));
      }
      const bool fits = indent + head + block <= kPageWidth;
      for (; run != end; ++run) run->padding = fits ? head - width(run->begin, run->padded) : 0;
    }
  }

  void print_entries(std::size_t begin, std::size_t end, Holds holds, std::size_t indent) {
    std::vector<Entry> entries;
    for (; begin < end; begin = entries.back().end) entries.push_back(entry_at(begin, end, holds));
    align(entries, indent);
    for (const Entry& entry : entries) {
      print_head(entry, indent);
      if (entry.block < entry.end) print_block(entry, indent);
    }
  }

  // Returns whether a blank line may come next: it may not right after an opener.
  bool print_comments(std::size_t index, std::size_t indent) {
    bool blank_allowed = index == 0 || pieces_[index - 1].partner == 0;
    for (const Comment& comment : pieces_[index].comments) {
      if (comment.breaks == 0 && !page_.empty()) {
        page_.comment_beside(comment.text);
        continue;
      }
      page_.start_line(indent, blank_allowed && comment.breaks > 1);
      page_.write(0, comment.text);
      blank_allowed = true;
    }
    return blank_allowed;
  }

  void print_on_new_line(std::size_t index, std::size_t indent, std::size_t comment_indent) {
    const Piece& piece = pieces_[index];
    const bool closer = piece.role == Role::CloseBlock || piece.role == Role::CloseBracket;
    const bool blank_allowed = print_comments(index, comment_indent);
    page_.start_line(indent, blank_allowed && !closer && piece.breaks > 1);
    page_.write(0, piece.text);
  }

  void print_on_this_line(const Entry& entry, std::size_t index) {
    const Piece& piece = pieces_[index];
    if (piece.after_comma) page_.write(0, ",");
    page_.write((piece.spaced ? 1 : 0) + (index == entry.padded ? entry.padding : 0), piece.text);
  }

  // All of an entry but its block.
  void print_head(const Entry& entry, std::size_t indent) {
    if (shares_line(entry.begin)) {
      print_on_this_line(entry, entry.begin);
    } else {
      print_on_new_line(entry.begin, indent, indent);
    }
    std::vector<Margin> margins{{entry.block, indent + kIndent}};
    for (std::size_t index = entry.begin + 1; index < entry.block; ++index) {
      const Piece& piece = pieces_[index];
      while (margins.back().end <= index) margins.pop_back();
      const Margin margin = margins.back();
      if (piece.breaks > 0) {
        print_on_new_line(index,
                          piece.role == Role::CloseBracket ? margin.closer_indent : margin.indent,
                          margin.indent);
      } else {
        print_on_this_line(entry, index);
        if (index == entry.value)
          margins.front().indent = std::min(page_.column() - utf8::width(piece.text), kPageWidth);
      }

      const bool ends_line = pieces_[index + 1].breaks > 0;
      if (piece.partner != 0) {
        const bool hangs = ends_line || piece.role == Role::OpenQuantifier;
        const std::size_t inner =
            hangs ? page_.indent() + kIndent : page_.column() + (piece.text == "{" ? 1 : 0);
        // Far to the right, aligning would make the output grow with the square of the input.
        margins.push_back(
            {piece.partner + 1, inner < kPageWidth ? inner : indent + kIndent, page_.indent()});
      } else if (piece.branch_end != 0 && ends_line) {
        margins.push_back({piece.branch_end, std::min(margin.indent + kIndent, kPageWidth)});
      }
    }
  }

  void print_block(const Entry& entry, std::size_t indent) {
    if (entry.one_line) {
      for (std::size_t index = entry.block; index < entry.end; ++index)
        print_on_this_line(entry, index);
      return;
    }
    if (pieces_[entry.block].breaks > 0) {
      print_on_new_line(entry.block, indent, indent);
    } else {
      print_on_this_line(entry, entry.block);
    }
    const std::size_t closer = entry.end - 1;
    if (closer == entry.block + 1 && pieces_[closer].breaks == 0) return page_.write(0, "}");
    const std::string_view keyword = pieces_[entry.begin].text;
    const Holds holds = keyword == "when"                               ? Holds::Statements
                        : keywords::among(keywords::kEntities, keyword) ? Holds::Attributes
                                                                        : Holds::Clauses;
    print_entries(entry.block + 1, closer, holds, indent + kIndent);
    print_on_new_line(closer, indent, indent + kIndent);
  }

  const std::vector<Piece>& pieces_;
  Page page_;
};

}  // namespace
}  // namespace layout

std::optional<std::string> format_policy(const Sources& sources, FileId file,
                                         Diagnostics& diagnostics) {
  const auto pieces = layout::cut_into_pieces(sources, file, diagnostics);
  if (!pieces) return std::nullopt;
  return layout::Printer(*pieces).print();
}

}  // namespace gpol
