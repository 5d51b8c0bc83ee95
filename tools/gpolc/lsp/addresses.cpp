#include "lsp/addresses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "support/utf8.hpp"
#include "syntax/scan.hpp"

namespace gpol::lsp {
namespace {

// Removes the first character of `text`, and returns the UTF-16 code units that it takes.
std::size_t take_character(std::string_view& text) {
  const utf8::Character character = utf8::first(text);
  text.remove_prefix(character.size);
  return character.code > 0xFFFF ? 2 : 1;
}

}  // namespace

Point point_at(const Sources& sources, FileId file, std::uint32_t offset) {
  const Position position = sources.position(file, offset);
  std::string_view line = sources.line(file, position.line);
  Point point{position.line - std::size_t{1}, 0};
  for (std::uint32_t column = 1; column < position.column && !line.empty(); ++column) {
    point.character += take_character(line);
  }
  return point;
}

std::uint32_t offset_of(const Sources& sources, FileId file, Point point) {
  const std::string_view text = sources.text(file);
  const auto end = static_cast<std::uint32_t>(text.size());
  if (point.line >= sources.position(file, end).line) return end;
  std::string_view line = sources.line(file, static_cast<std::uint32_t>(point.line + 1));
  for (std::size_t passed = 0; passed < point.character && !line.empty();)
    passed += take_character(line);
  return static_cast<std::uint32_t>(line.data() - text.data());
}

std::string path_of_uri(std::string_view uri) {
  if (!uri.starts_with("file:")) return std::string(uri);
  const std::size_t start = uri.starts_with("file://") ? uri.find('/', 7) : 5;
  std::string path;
  for (std::size_t at = start; at < uri.size(); ++at) {
    unsigned char byte = 0;
    const bool escaped =
        uri[at] == '%' && at + 2 < uri.size() &&
        std::from_chars(&uri[at + 1], &uri[at + 1] + 2, byte, 16).ptr == &uri[at + 1] + 2;
    path += escaped ? static_cast<char>(byte) : uri[at];
    if (escaped) at += 2;
  }
  return std::filesystem::path(path).lexically_normal();
}

std::string uri_of_path(std::string_view path) {
  std::string uri = "file://";
  for (const char letter : path) {
    const bool plain =
        syntax::is_name_letter(letter) || std::string_view("/.-~").find(letter) != path.npos;
    uri +=
        plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return uri;
}

}  // namespace gpol::lsp
