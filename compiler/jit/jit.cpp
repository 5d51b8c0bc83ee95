#include "jit/jit.hpp"

#include <algorithm>
#include <exception>
#include <type_traits>

#include "jit/backend.hpp"
#include "own_stack.hpp"

namespace gpol::jit {
namespace {

// The passes, and LLVM's, recurse along the longest chain of nodes.
std::size_t stack_bytes(const ir::Graph& graph) {
  std::vector<std::uint32_t> depths(graph.size());
  std::size_t deepest = 0;
  for (std::uint32_t i = 0; i < graph.size(); ++i) {
    const ir::Node& node = graph[ir::Value{i}];
    for (std::size_t j = 0; j < node.arity; ++j) {
      depths[i] = std::max(depths[i], depths[static_cast<std::size_t>(node.operands[j])] + 1);
    }
    deepest = std::max<std::size_t>(deepest, depths[i]);
  }
  return (std::size_t{16} << 20) + 4096 * deepest;
}

// Gives what `work` makes of the program's plan, or throws what it throws.
template <typename Work>
auto with_plan(const ir::Program& program, ir::OptLevel level, Work work) {
  std::invoke_result_t<Work, const ir::Plan&> made;
  run_on_own_stack(stack_bytes(program.graph), [&] { made = work(ir::make_plan(program, level)); });
  return made;
}

NativeCode native_code(const ir::Plan& plan) {
  const LoadedCode loaded = load(plan, translate(plan, Output::Object));
  NativeCode code{.owner = loaded.owner};
  const auto entry = [&](std::uint32_t routine) {
    return routine == ir::Plan::kNone ? nullptr : loaded.routines[routine];
  };
  std::ranges::transform(plan.functions, code.functions.begin(), entry);
  for (const auto& routines : plan.fused) {
    std::ranges::transform(routines, code.fused.emplace_back().begin(), entry);
  }
  return code;
}

std::string text_of(const ir::Program& program, Output output) {
  return with_plan(program, ir::OptLevel::Full, [&](const ir::Plan& plan) {
    std::string text;
    for (const std::string& piece : translate(plan, output)) text += piece;
    return text;
  });
}

}  // namespace

NativeCode compile(const ir::Program& program, ir::OptLevel level) {
  try {
    return with_plan(program, level, native_code);
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
}

std::string llvm_text(const ir::Program& program) { return text_of(program, Output::LlvmText); }
std::string assembly_text(const ir::Program& program) { return text_of(program, Output::Assembly); }

}  // namespace gpol::jit
