#pragma once

#include "import/site.hpp"

namespace gpol::importer {

// What a NodeName line says of each of its nodes, with the figures that Slurm infers.
SiteNodes read_hardware(const Record& record, const Settings& cluster);

}  // namespace gpol::importer
