#pragma once

namespace gpol::ir {

// How much time the JIT spends on its code.
enum class OptLevel {
  Quick,  // for a few decisions: one copy of the code for all candidates, not optimised
  Full,
};

}  // namespace gpol::ir
