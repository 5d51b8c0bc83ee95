// How a decision came about, candidate by candidate.
#pragma once

#include <string>

#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"

namespace gpol::cli {

// `decision` has decided `request`, whose policy was compiled with CompileOptions::explain.
std::string explain(const engine::BoundRequest& request, engine::Decision& decision);

}  // namespace gpol::cli
