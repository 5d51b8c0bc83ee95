// A file as the formatter sees it: its tokens, each with the comments and line breaks before it.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "support/diagnostic.hpp"
#include "support/source.hpp"

namespace gpol::layout {

enum class Role { Plain, OpenBlock, CloseBlock, OpenBracket, OpenQuantifier, CloseBracket };

struct Comment {
  std::string_view text;
  std::size_t breaks = 0;  // line ends before it
};

struct Piece {
  std::string_view text;
  Role role = Role::Plain;
  std::vector<Comment> comments;
  std::size_t breaks = 0;     // line ends before it, after any comments
  bool spaced = true;         // from the piece before, if they share a line
  bool starts_entry = false;  // a statement, a clause or an attribute
  bool after_comma = false;   // an attribute; the comma is no piece, as it goes with the line break
  std::size_t partner = 0;    // of an opener, the index of its closer
  std::size_t branch_end = 0;  // of `then` and `else`, the index after that branch
  std::size_t line = 0;        // rises with every line break
  std::size_t right = 0;       // the column after it, were the whole file on one line
};

// The last piece is empty and holds the closing comments. None if there are syntax errors.
std::optional<std::vector<Piece>> cut_into_pieces(const Sources& sources, FileId file,
                                                  Diagnostics& diagnostics);

}  // namespace gpol::layout
