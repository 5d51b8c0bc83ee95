// How the protocol names files and places in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/source.hpp"

namespace gpol::lsp {

// Both count from 0. `character` counts UTF-16 code units.
struct Point {
  std::size_t line = 0;
  std::size_t character = 0;
};

Point point_at(const Sources& sources, FileId file, std::uint32_t offset);
// A point past the end of its line, or of the file, means that end.
std::uint32_t offset_of(const Sources& sources, FileId file, Point point);

// A URI that names no file, such as that of an unsaved buffer, serves as its own path.
std::string path_of_uri(std::string_view uri);
std::string uri_of_path(std::string_view path);

}  // namespace gpol::lsp
