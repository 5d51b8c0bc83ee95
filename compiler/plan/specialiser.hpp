// Builds expressions again with more known about them, so that the graph folds more.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "ir/program.hpp"
#include "plan/step.hpp"

namespace gpol::ir {

class Specialiser {
 public:
  // Gives what stands for a Load node, in the graph that is being built.
  using Reader = std::function<Value(const Node& load)>;

  // `from` and `to` may be one graph. Constant text and lists are those of `program`.
  Specialiser(const Program& program, const Graph& from, Graph& to, Reader read);

  // Recurses as deep as the graph is.
  Value rebuild(Value value);
  // Drops the steps that can no longer run or have no effect.
  Steps rebuild(const Steps& steps);

 private:
  Value build(Value value);
  std::optional<Value> fold_call(Builtin builtin, std::span<const Value> arguments);

  const Program& program_;
  const Graph& from_;
  Graph& to_;
  Reader read_;
  Symbols scratch_;
  std::unordered_map<Value, Value> built_;
};

// A node like `model`, which is of `from` and is no leaf, on other operands.
Value with_operands(const Graph& from, const Node& model, std::span<const Value> operands,
                    Graph& to);

}  // namespace gpol::ir
