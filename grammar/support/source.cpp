#include "support/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/utf8.hpp"

namespace gpol {

FileId Sources::add(std::string name, std::string text) {
  const std::size_t start =
      text.starts_with(utf8::kByteOrderMark) ? utf8::kByteOrderMark.size() : 0;
  std::vector<std::uint32_t> starts{static_cast<std::uint32_t>(start)};
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n')) starts.push_back(at + 1);
  }
  files_.push_back({std::move(name), std::move(text), std::move(starts)});
  return static_cast<FileId>(files_.size() - 1);
}

Position Sources::position(FileId file, std::uint32_t offset) const {
  const auto& starts = files_[file].line_starts;
  if (offset < starts.front()) return {};
  const auto next = std::ranges::upper_bound(starts, offset);
  const std::uint32_t start = *(next - 1);
  return {static_cast<std::uint32_t>(next - starts.begin()),
          static_cast<std::uint32_t>(1 + utf8::length(text(Span{file, start, offset})))};
}

std::string_view Sources::line(FileId file, std::uint32_t number) const {
  const auto& starts = files_[file].line_starts;
  if (number == 0 || number > starts.size()) return {};
  std::string_view rest = text(file).substr(starts[number - 1]);
  if (number < starts.size()) rest = rest.substr(0, starts[number] - starts[number - 1]);
  while (rest.ends_with('\n') || rest.ends_with('\r')) rest.remove_suffix(1);
  return rest;
}

std::string Sources::location(Span span) const {
  const Position place = position(span.file, span.begin);
  return fmt::format("{}:{}:{}", name(span.file), place.line, place.column);
}

}  // namespace gpol
