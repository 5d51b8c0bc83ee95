// Reads a submission as sbatch, srun or salloc would.
#pragma once

#include "readers/submission.hpp"

namespace gpol::readers::slurm {

// Fills a request that readers::read has cleared.
void read(const Submission& submission, Request& request);

}  // namespace gpol::readers::slurm
