#include "import/gpol_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "import/conf_file.hpp"
#include "schema/frame.hpp"
#include "support/text.hpp"

namespace gpol::importer {

std::string Identifiers::take(std::string_view text) {
  std::string name = lower_case(text);
  std::ranges::replace_if(
      name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
  while (!taken_.insert(name).second) name = fmt::format("{}_{}", name, taken_.size());
  return name;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '{' || c == '}') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

std::string list_literal(const std::vector<std::string>& texts) {
  constexpr std::size_t kOnOneLine = 72;
  std::vector<std::string> lines(1);
  for (const std::string& text : texts) {
    const std::string literal = string_literal(text);
    if (!lines.back().empty() && lines.back().size() + literal.size() + 8 > kPageWidth)
      lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : ", ") + literal;
  }
  if (lines.size() == 1 && lines.front().size() <= kOnOneLine) return "[" + lines.front() + "]";
  return "[\n" + joined(lines, ",\n") + ",\n]";
}

std::string map_literal(const std::vector<Counted>& items) {
  std::vector<std::string> entries;
  entries.reserve(items.size());
  for (const Counted& item : items) {
    entries.push_back(fmt::format("{}: {}", string_literal(item.name), item.count));
  }
  return "{ " + joined(entries, ", ") + " }";
}

std::string memory_literal(std::int64_t mib) {
  return mib % 1024 == 0 ? fmt::format("{} GB", mib / 1024) : fmt::format("{} MB", mib);
}

std::string time_literal(std::int64_t minutes) {
  if (minutes == kUnlimited) return "unlimited";
  if (minutes % 1440 == 0) return fmt::format("{} d", minutes / 1440);
  return minutes % 60 == 0 ? fmt::format("{} h", minutes / 60) : fmt::format("{} min", minutes);
}

std::string partition_test(const std::vector<std::string>& names) {
  return names.size() == 1 ? "partition == " + string_literal(names.front())
                           : "partition in " + list_literal(names);
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string comment_lines(std::string_view text) {
  const std::string start = "#";
  std::string lines;
  std::string line = start;
  for (const std::string& word : split_list(printable(text), " ")) {
    if (line != start && line.size() + 1 + word.size() > kPageWidth) {
      lines += line + "\n";
      line = start;
    }
    line += " " + word;
  }
  return lines + line + "\n";
}

}  // namespace gpol::importer
