// A release of Slurm. What differs between releases is in slurm_traits.def.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpol {

enum class SlurmTrait : std::uint8_t;  // in slurm_traits.hpp

// {24, 11} for 24.11. The default stands for a release that nobody named, which has no trait.
struct SlurmRelease {
  int year = 0;
  int month = 0;

  [[nodiscard]] bool is_named() const { return year != 0; }
  [[nodiscard]] inline bool has(SlurmTrait trait) const;
  [[nodiscard]] std::string name() const;  // "24.11"

  auto operator<=>(const SlurmRelease&) const = default;
};

inline constexpr SlurmRelease kOldestSlurm{22, 5};
inline constexpr std::string_view kSlurmReleaseForm =
    R"(must be a release of Slurm from 22.05 on, such as "24.11"; `sinfo --version` prints it)";

// Reads "24.11" or "24.11.5". Empty for anything else, and before kOldestSlurm.
std::optional<SlurmRelease> parse_slurm_release(std::string_view text);

}  // namespace gpol
