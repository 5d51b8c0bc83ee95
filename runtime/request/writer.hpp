// Lists as Slurm's options and descriptors take them.
#pragma once

#include <vector>

#include "request/request.hpp"

namespace gpol::readers::slurm {

// One of kGpuCounts by type; an untyped count has an empty name.
std::vector<Counted> gpus_by_type(const Request& request, Field field);

// The other generic resources, named "shard" or, where a type was given, "shard:a100".
std::vector<Counted> other_resources(const Request& request);

}  // namespace gpol::readers::slurm
