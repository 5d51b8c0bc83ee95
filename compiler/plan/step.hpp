// Statements as the JIT's passes see them: one shape for all, and two kinds that only they make.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/statement.hpp"

namespace gpol::ir {

struct Step;
using Steps = std::vector<Step>;

struct Step {
  enum class Kind : std::uint8_t {
    Store,   // `values` into `slots`, all at once
    Branch,  // on values[0]
    Emit,    // EventKind{id}, with the event's id, a and b as `values`; then perhaps a condition
    Place,   // runs the place function; it becomes a Call
    Call,    // runs Plan::routines[id]
    Each,    // runs `then` for each Index values[1] below values[0]
  };

  Kind kind = Kind::Store;
  std::uint32_t id = 0;
  std::vector<Value> values;
  std::vector<Slot> slots;
  Steps then;
  Steps otherwise;

  bool operator==(const Step&) const = default;
};

Steps steps_of(const Block& block);
Step branch(Value condition, Steps then, Steps otherwise = {});

// Visits every step, each before those within it.
template <typename StepList, typename Visit>
void each_step(StepList& steps, const Visit& visit) {
  for (auto& step : steps) {
    visit(step);
    each_step(step.then, visit);
    each_step(step.otherwise, visit);
  }
}

// The nodes that `roots` are made of, in no order.
std::vector<Value> nodes_of(const Graph& graph, std::vector<Value> roots);
std::vector<Value> nodes_of(const Graph& graph, const Steps& steps);

// Roughly the number of instructions that it compiles to.
std::size_t weight_of(const Graph& graph, const Steps& steps);

}  // namespace gpol::ir
