// What `gpolc compare` prints.
#pragma once

#include "compare/disagreements.hpp"

namespace gpol::cli {

struct UncomparedLines {
  std::int64_t without_old = 0;  // that have no verdict of an old filter
  std::int64_t unreadable = 0;
};

std::string comparison_text(const Disagreements& found, const UncomparedLines& lines);
std::string comparison_json(const Disagreements& found, const UncomparedLines& lines);

}  // namespace gpol::cli
