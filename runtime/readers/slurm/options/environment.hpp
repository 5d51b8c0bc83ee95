// The variables that stand for options.
#pragma once

#include <span>

#include "readers/slurm/options/client.hpp"

namespace gpol::readers::slurm {

// Applies SBATCH_*, or for an interactive job SALLOC_*, SLURM_* and SRUN_*. Variables for options
// that no field holds are left to Slurm.
void apply_environment(std::span<const Setting> environment, bool interactive, Client& client);

}  // namespace gpol::readers::slurm
