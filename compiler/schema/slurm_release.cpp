#include "schema/slurm_release.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpol {

std::string SlurmRelease::name() const { return fmt::format("{}.{:02}", year, month); }

std::optional<SlurmRelease> parse_slurm_release(std::string_view text) {
  constexpr std::string_view kPattern = "00.00.00";
  const auto matches = [](char found, char wanted) {
    return wanted == '0' ? found >= '0' && found <= '9' : found == wanted;
  };
  if (text.size() < 5 || text.ends_with('.') ||
      !std::ranges::equal(text, kPattern.substr(0, text.size()), matches)) {
    return std::nullopt;
  }
  const auto pair_at = [&](std::size_t at) { return ((text[at] - '0') * 10) + text[at + 1] - '0'; };
  const SlurmRelease release{pair_at(0), pair_at(3)};
  if (release < kOldestSlurm || release.month < 1 || release.month > 12) return std::nullopt;
  return release;
}

}  // namespace gpol
