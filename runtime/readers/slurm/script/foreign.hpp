// sbatch's own, partial, reading of #PBS and #BSUB directives. The PBS dialect is read elsewhere,
// as PBS would read it.
#pragma once

#include "readers/slurm/script/script.hpp"

namespace gpol::readers::slurm {

// The sbatch options that the script's other directives stand for, one word each.
Directives translate_foreign(const Script& script, Request& request);

}  // namespace gpol::readers::slurm
