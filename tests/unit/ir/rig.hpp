// Runs a hand-built program on both engines.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "interp/interpreter.hpp"
#include "ir/program.hpp"
#include "jit/jit.hpp"

namespace gpol::testing {

struct Rig {
  ir::Program program;
  std::vector<std::int64_t> request = std::vector<std::int64_t>(kFields.size());
  ir::Symbols symbols;
  interp::Interpreter interpreter;

  Rig() { program.candidates.resize(1); }

  ir::Value number(Wide value) { return program.graph.constant(value); }
  ir::Value input(std::uint32_t slot, ir::Range range) {
    return program.graph.load({ir::Space::Request, slot}, range);
  }
  ir::Block& body(ir::Function function) {
    return program.functions[static_cast<std::size_t>(function)];
  }
  ir::Statement emit(Wide id, ir::Value value) {
    ++program.most_events;
    return {ir::Emit{ir::EventKind::Deny, number(id), value, number(0)}};
  }

  // The events as "id=a", then the first edited slots. With no code, the interpreter runs.
  std::vector<std::string> run(ir::Function function, const jit::NativeCode* code = nullptr) {
    std::vector<ir::Event> events(program.most_events + 1);
    std::vector<std::int64_t> edited(2);
    ir::Machine machine{.request = request.data(),
                        .edited = edited.data(),
                        .candidate = program.candidates[0].constants.data(),
                        .next_event = events.data(),
                        .symbols = &symbols,
                        .program = &program};
    if (code != nullptr) {
      code->functions[static_cast<std::size_t>(function)](&machine);
    } else {
      interpreter.run(function, machine);
    }
    std::vector<std::string> seen;
    for (const ir::Event* event = events.data(); event != machine.next_event; ++event) {
      seen.push_back(std::to_string(event->id) + "=" + to_string(event->a));
    }
    if (function == ir::Function::Check) std::ranges::sort(seen);
    if (function == ir::Function::Edit) {
      for (const std::int64_t value : edited) seen.push_back(std::to_string(value));
    }
    return seen;
  }
};

}  // namespace gpol::testing
