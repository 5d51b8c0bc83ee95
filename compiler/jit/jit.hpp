// Compiles a program to native code, specialised for each candidate.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "ir/machine.hpp"
#include "plan/fused.hpp"
#include "plan/opt_level.hpp"

namespace gpol::jit {

// By ir::Fused. Those that try node counts are null where they would seldom run.
using FusedCode = std::array<ir::EntryPoint, ir::kFusedCount>;

struct NativeCode {
  std::array<ir::EntryPoint, ir::kFunctionCount> functions{};
  std::vector<FusedCode> fused;  // by ir::Form, then by candidate; may be empty
  std::shared_ptr<void> owner;   // keeps the code mapped
  std::string error;             // if not empty, why there is no code
};

// Works on a thread of its own, so the caller's stack may be small.
NativeCode compile(const ir::Program& program, ir::OptLevel level = ir::OptLevel::Full);

// These throw std::runtime_error where compile() would give an error.
std::string llvm_text(const ir::Program& program);
std::string assembly_text(const ir::Program& program);

}  // namespace gpol::jit
