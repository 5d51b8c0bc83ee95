// The files that `lines` and `table` read, as editors and spreadsheets save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpol::load {

struct DataFile {
  std::vector<std::string> keys;
  std::vector<std::string> values;  // one for each key, in a table
  std::string error;                // if not empty, why the file cannot be used
};

// Without blanks, and characters that show as none, at either end.
std::string_view strip_unseen(std::string_view text);
bool is_utf8(std::string_view text);

// One entry a line. Blank lines, `#` comments and surrounding blanks are dropped.
DataFile read_lines(std::string_view text);

// Two columns, separated by tabs, commas, semicolons or blanks.
DataFile read_table(std::string_view text);

}  // namespace gpol::load
