// The decision procedure. docs/decisions.md has it in words.
#pragma once

#include "engine/decide/scratch.hpp"

namespace gpol::engine {

// Gives the verdict and the charges. Throws std::bad_alloc if memory runs out.
void decide(const Binding& binding, Outcome& outcome, Scratch& scratch);

// Gives the rest. Cheap if it has been done.
void add_details(Outcome& outcome, Scratch& scratch);

}  // namespace gpol::engine
