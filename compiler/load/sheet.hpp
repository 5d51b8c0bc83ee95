// The file of a `table`: CSV, as spreadsheets and programs save it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpol::load {

struct SheetRow {
  std::size_t line = 0;
  std::vector<std::string> cells;  // one for each column that was asked for
};

struct Sheet {
  std::vector<SheetRow> rows;
  std::string error;  // if not empty, why the file cannot be used
  std::size_t error_line = 0;
};

// The header is the first row that names all of `columns`, and shows the separator. What stands
// above it is passed over, as are empty rows, `#` comments and other columns.
Sheet read_sheet(std::string_view text, std::span<const std::string> columns);

}  // namespace gpol::load
