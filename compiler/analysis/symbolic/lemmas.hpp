// What is true of the loops, the tests of text and the placed figures in a goal, which the solver
// takes as unknowns.
#pragma once

#include "analysis/symbolic/terms.hpp"

namespace gpol::analysis {

// Every request that meets `goal` meets the result, for some values of its new unknowns.
Term with_lemmas(Terms& terms, Term goal);

}  // namespace gpol::analysis
