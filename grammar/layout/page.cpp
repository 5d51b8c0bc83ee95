#include "layout/page.hpp"

#include <algorithm>

#include "support/utf8.hpp"

namespace gpol::layout {

void Page::start_line(std::size_t indent, bool after_blank) {
  if (after_blank && !lines_.empty()) lines_.emplace_back();
  lines_.push_back({std::string(indent, ' '), indent, {}});
  indent_ = indent;
}

void Page::write(std::size_t spaces, std::string_view text) {
  lines_.back().code.append(spaces, ' ') += text;
  lines_.back().width += spaces + utf8::width(text);
}

std::string Page::text() const {
  constexpr std::size_t kBeforeComment = 2;
  std::string text;
  for (auto run = lines_.begin(); run != lines_.end();) {
    // Comments on neighbouring lines share a column, if all of them then fit.
    const auto end = std::max(run + 1, std::find_if(run, lines_.end(), [](const Line& line) {
                                return line.comment.empty();
                              }));
    std::size_t code = 0;
    std::size_t comment = 0;
    for (auto line = run; line != end; ++line) {
      code = std::max(code, line->width);
      comment = std::max(comment, utf8::width(line->comment));
    }
    const bool aligned = code + kBeforeComment + comment <= kPageWidth;
    for (; run != end; ++run) {
      text += run->code;
      if (!run->comment.empty())
        text.append(kBeforeComment + (aligned ? code - run->width : 0), ' ') += run->comment;
      text += '\n';
    }
  }
  return text;
}

}  // namespace gpol::layout
