// Finds requests near a rejected one that the policy accepts. It knows nothing of the policy's
// rules: it changes options, reads them as sbatch would, and asks the engine.
#pragma once

#include <vector>

#include "engine/report/report.hpp"

namespace gpol::engine {

class Policy;

// At most three, nearest first. It decides at most limits::kSuggestionDecisions requests.
std::vector<Suggestion> find_suggestions(const Policy& policy, const Request& rejected);

}  // namespace gpol::engine
