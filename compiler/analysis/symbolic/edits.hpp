// The edit function, run on terms.
#pragma once

#include <optional>
#include <vector>

#include "analysis/symbolic/placement.hpp"

namespace gpol::analysis {

// A request as some candidate's edits left it.
struct Edited {
  Frame fields{};
  std::vector<Term> applied;  // by Program::edits; empty where that is not followed
  std::vector<Term> faults;   // each indexes Program::faults, or is kUnset
};

// `left_out` names an edit that is to have no effect.
Edited run_edits(const ScopedCandidate& where, const WalkSlots& walk,
                 std::optional<std::uint32_t> left_out);

}  // namespace gpol::analysis
