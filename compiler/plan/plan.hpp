// The routines that a program compiles to: all of the JIT's work that needs no LLVM.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/program.hpp"
#include "plan/fused.hpp"
#include "plan/opt_level.hpp"
#include "plan/step.hpp"

namespace gpol::ir {

struct Routine {
  std::string name;
  Steps steps;
  bool optimise = false;
};

struct Plan {
  static constexpr std::uint32_t kNone = UINT32_MAX;

  Graph graph;
  std::vector<Routine> routines;
  // Indices into `routines`.
  std::array<std::uint32_t, kFunctionCount> functions{};
  // By Form, then by candidate. Empty if the program is too heavy to fuse.
  std::vector<std::array<std::uint32_t, kFusedCount>> fused;
};

// Recurses as deep as the program's graph is.
Plan make_plan(const Program& program, OptLevel level);

}  // namespace gpol::ir
