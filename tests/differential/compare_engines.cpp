// Usage: compare_engines POLICY, with one JSON request on each line of standard input.
// Prints a JSON line for each: what the interpreter decides, and what the JIT decides at each
// effort.
#include <fmt/format.h>

#include <iostream>

#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"
#include "engine/policy.hpp"
#include "readers/json/json_request.hpp"

namespace {

namespace engine = gpol::engine;

// Asks for the least first, so that these come from fused code alone, where there is such.
std::string summary(engine::Decision& decision, engine::Verdict verdict) {
  std::string text = fmt::format("{}", static_cast<int>(verdict));
  for (std::uint32_t i = 0; i < decision.charges().size(); ++i) {
    const auto amounts = decision.amounts(i).value_or(engine::Decision::Amounts{});
    const engine::Quote quote = decision.charges()[i];
    text += fmt::format(" {}:{}..{}:{:.9g}..{:.9g}", static_cast<int>(quote.kind),
                        quote.least.exact(), quote.most.exact(), amounts.least, amounts.most);
  }
  text += fmt::format(" deny {}", fmt::join(decision.denials(), ","));
  for (const gpol::Field field : {gpol::Field::nodes, gpol::Field::max_nodes, gpol::Field::time}) {
    text += fmt::format(" {}", decision.number(field));
  }
  return text + fmt::format(" advise {}", fmt::join(decision.advisories(), ","));
}

std::string answer(const engine::Policy& policy, const std::string& line) {
  static engine::BoundRequest request;
  static engine::Decision decision;
  gpol::readers::JsonRequestReader(policy.site_options()).read(line, request.request());
  request.bind(policy);
  const engine::Verdict verdict = decision.decide(request);
  const bool fused = request.binding().first.fused != nullptr;
  const std::string brief = summary(decision, verdict);
  return fmt::format(R"({{"fused": {}, "summary": "{}", "decision": {}}})", fused, brief,
                     engine::to_json(decision.report()));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const gpol::Compilation compilation = gpol::compile(argv[1]);
  for (const gpol::Diagnostic& one : compilation.diagnostics) std::cerr << one.message << '\n';
  if (!compilation.program) return 2;
  const engine::Policy interpreted(gpol::compile(argv[1]), engine::Backend::Interpreter);
  const engine::Policy optimised(gpol::compile(argv[1]), engine::Backend::Jit);
  const engine::Policy quick(gpol::compile(argv[1]), engine::Backend::QuickJit);
  std::cerr << optimised.fallback_reason() << quick.fallback_reason();
  if (optimised.backend() != engine::Backend::Jit || quick.backend() != engine::Backend::Jit)
    return 2;
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << fmt::format("[{}, {}, {}]\n", answer(interpreted, line), answer(optimised, line),
                             answer(quick, line));
  }
  return 0;
}
