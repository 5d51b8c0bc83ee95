#pragma once

#include <array>

#include "schema/slurm_release.hpp"

namespace gpol {

enum class SlurmTrait : std::uint8_t {
#define GPOL_SLURM_TRAIT(name, ...) name,
#include "schema/slurm_traits.def"
#undef GPOL_SLURM_TRAIT
};

struct SlurmTraitInfo {
  std::string_view name;
  SlurmRelease since;
};

inline constexpr auto kSlurmTraits = std::to_array<SlurmTraitInfo>({
#define GPOL_SLURM_TRAIT(name, year, month, description) {#name, {year, month}},
#include "schema/slurm_traits.def"
#undef GPOL_SLURM_TRAIT
});

bool SlurmRelease::has(SlurmTrait trait) const {
  return *this >= kSlurmTraits[static_cast<std::size_t>(trait)].since;
}

}  // namespace gpol
