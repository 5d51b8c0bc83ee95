// Workflow commands, which GitHub Actions shows on the lines of a pull request.
#include <fmt/core.h>

#include "check/machine_formats.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    const bool plain = special.find(c) == std::string_view::npos;
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<int>(c));
  }
  return escaped;
}

}  // namespace

std::string check_github(const Results& results) {
  std::string out;
  for (const Remark& remark : remarks_of(results)) {
    out += remark.is_error ? "::error " : "::warning ";
    if (!remark.regions.empty()) {
      const Region& at = remark.regions[0];
      out += fmt::format("file={},line={},endLine={},", percent_encoded(printable(at.file), "%:,"),
                         at.begin.line, at.end.line);
      // Columns are allowed only within one line.
      if (at.begin.line == at.end.line) {
        out += fmt::format("col={},endColumn={},", at.begin.column, at.end.column);
      }
    }
    out += fmt::format("title={}::{}\n", remark.code, percent_encoded(remark.full_text(), "%\r\n"));
  }
  return out;
}

}  // namespace gpol::cli
