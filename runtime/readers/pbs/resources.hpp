// What a PBS job asks for with -l.
#pragma once

#include <map>
#include <string>

#include "readers/qsub/job.hpp"

namespace gpol::readers::pbs {

// By name, in lower case.
using Resources = std::map<std::string, std::string, std::less<>>;

// Gives the job its time and its components.
void read_resources(const Resources& resources, qsub::Job& job, qsub::Complaints& complaints);

}  // namespace gpol::readers::pbs
