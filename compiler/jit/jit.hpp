// Compiles a program to native code, specialised for each candidate.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/machine.hpp"
#include "plan/opt_level.hpp"

namespace gpol::jit {

// By ir::Function. Never null; Route is the same for every candidate.
using EntryPoints = std::array<ir::EntryPoint, ir::kFunctionCount>;

// The code of plan/shortcut.hpp for one ir::Form.
struct Shortcuts {
  ir::EntryPoint route = nullptr;
  std::optional<std::int64_t> fixed_route;  // what that gives, if it is always the same
  std::vector<ir::EntryPoint> candidates;
};

struct NativeCode {
  ir::EntryPoint route = nullptr;
  std::vector<EntryPoints> candidates;
  std::vector<Shortcuts> shortcuts;  // by ir::Form; may be empty
  bool edits_alike = false;          // every candidate edits a request in the same way
  std::shared_ptr<void> owner;       // keeps the code mapped
  std::string error;                 // if not empty, why there is no code
};

// Works on a thread of its own, so the caller's stack may be small. The code reads
// Machine::candidate, which must hold the constants of the candidate that it was compiled for.
NativeCode compile(const ir::Program& program, ir::OptLevel level = ir::OptLevel::Full);

// These throw std::runtime_error where compile() would give an error.
std::string llvm_text(const ir::Program& program);
std::string assembly_text(const ir::Program& program);

}  // namespace gpol::jit
