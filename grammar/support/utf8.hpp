#pragma once

#include <cstddef>
#include <string_view>

namespace gpol::utf8 {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct Character {
  char32_t code = 0;  // the byte itself where it is not valid
  std::size_t size = 1;
  bool valid = false;
};

// The first character of `text`, which must not be empty.
Character first(std::string_view text);

// The number of code points; an invalid byte counts as one.
std::size_t length(std::string_view text);

// The number of cells that a terminal gives the text.
std::size_t width(std::string_view text);

}  // namespace gpol::utf8
