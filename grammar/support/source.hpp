// The text of every file that a policy is made of, and places in it.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace gpol {

using FileId = std::uint32_t;

// The bytes [begin, end) of one file.
struct Span {
  FileId file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool operator==(const Span&) const = default;
};

// Both count from 1. Columns count code points.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

class Sources {
 public:
  // Views of a file's text stay valid as more files are added.
  FileId add(std::string name, std::string text);

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] const std::string& name(FileId file) const { return files_[file].name; }
  [[nodiscard]] std::string_view text(FileId file) const { return files_[file].text; }
  [[nodiscard]] std::string_view text(Span span) const {
    return text(span.file).substr(span.begin, span.end - span.begin);
  }
  [[nodiscard]] Position position(FileId file, std::uint32_t offset) const;
  // Without its line end.
  [[nodiscard]] std::string_view line(FileId file, std::uint32_t number) const;
  // "site.gpol:31:3"
  [[nodiscard]] std::string location(Span span) const;

 private:
  struct File {
    std::string name;
    std::string text;
    std::vector<std::uint32_t> line_starts;
  };
  std::deque<File> files_;
};

}  // namespace gpol
