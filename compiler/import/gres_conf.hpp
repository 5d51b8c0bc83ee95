#pragma once

#include <vector>

#include "import/host_table.hpp"

namespace gpol::importer {

// Adds what gres.conf says of each host's GPUs: their sockets, and a note where it disagrees with
// slurm.conf, whose counts and types are kept.
void apply_gres_conf(const std::vector<ConfLine>& lines, HostTable& table);

}  // namespace gpol::importer
