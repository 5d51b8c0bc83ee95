#pragma once

#include <span>
#include <string>

#include "schema/slurm_release.hpp"

namespace gpol {

// The options that a site's sbatch takes: the policy's own, and those of its release of Slurm.
struct SiteOptions {
  std::span<const std::string> names;
  SlurmRelease slurm;
};

}  // namespace gpol
