// The routines that a program compiles to: all of the JIT's work that needs no LLVM.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/program.hpp"
#include "plan/opt_level.hpp"
#include "plan/step.hpp"

namespace gpol::ir {

struct Routine {
  std::string name;
  Steps steps;
  bool optimise = false;
};

struct Plan {
  // Indices into `routines`, by Function.
  using Entries = std::array<std::uint32_t, kFunctionCount>;

  struct Shortcuts {
    std::uint32_t route = 0;
    std::optional<std::int64_t> fixed_route;
    std::vector<std::uint32_t> candidates;
  };

  Graph graph;
  std::vector<Routine> routines;
  Entries shared{};  // serve any candidate
  std::vector<Entries> candidates;
  std::vector<Shortcuts> shortcuts;  // by Form; empty if there are none
  bool edits_alike = false;          // known only with shortcuts
};

// Recurses as deep as the program's graph is.
Plan make_plan(const Program& program, OptLevel level);

}  // namespace gpol::ir
