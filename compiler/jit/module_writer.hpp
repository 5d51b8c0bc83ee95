#pragma once

#include "plan/plan.hpp"

namespace llvm {
class Module;
}

namespace gpol::jit {

// Defines those of the plan's routines whose `optimise` is as given, under their names.
void write_routines(const ir::Plan& plan, bool optimise, llvm::Module& module);

}  // namespace gpol::jit
