// The values that Slurm's client works out from the others.
#pragma once

#include <optional>

#include "request/request.hpp"

namespace gpol::readers {

// Works out again what the client fills in (min_cpus and the fields marked as filled), as it would
// for to_argv(request). For one component, after edits. Where the client would refuse the edited
// options, it changes nothing and says why.
std::optional<Problem> rederive(Request& request);

}  // namespace gpol::readers
