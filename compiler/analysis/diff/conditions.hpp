// The ways in which two programs could differ. The engine's decision follows from the declarations
// and from what is compared here, so if none of these can be true, the decisions are the same.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/symbolic/walk.hpp"

namespace gpol::analysis {

struct DiffCondition {
  std::string what;
  Term differs{};                      // never the constant 0
  std::optional<std::size_t> refuser;  // the side that then turns the job away, if one does
  // Those with one origin are effects of one change, so when one is shown the rest need no proof.
  std::string origin;
};

using DiffConditions = std::vector<DiffCondition>;

// Of the partitions that a job gets when it names none.
DiffConditions route_conditions(Scope& scope, const IndexedProgram& before,
                                const IndexedProgram& after);

// Of two trials that have each run their own edits.
DiffConditions edit_conditions(Trial& before, Trial& after);

// Of placement, rules and charges.
DiffConditions outcome_conditions(Trial& before, Trial& after);

}  // namespace gpol::analysis
