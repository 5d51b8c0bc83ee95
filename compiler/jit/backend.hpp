// Takes a plan through LLVM. Each function throws std::runtime_error with what LLVM reports.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/machine.hpp"
#include "plan/plan.hpp"

namespace gpol::jit {

enum class Output { LlvmText, Assembly, Object };

// One piece for the routines that are optimised, and one for the others, if there are any.
std::vector<std::string> translate(const ir::Plan& plan, Output output);

struct LoadedCode {
  std::vector<ir::EntryPoint> routines;
  std::shared_ptr<void> owner;
};

LoadedCode load(const ir::Plan& plan, const std::vector<std::string>& objects);

}  // namespace gpol::jit
