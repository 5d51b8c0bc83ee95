#pragma once

#include <string>

#include "import/site.hpp"

namespace gpol::importer {

// The declarations that give Slurm's `billing` figure as a charge. Adds a note to a partition for
// each of its weights that is left out.
std::string write_billing(Site& site);

}  // namespace gpol::importer
