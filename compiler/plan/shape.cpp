#include "plan/shape.hpp"

#include <unordered_map>

#include "ir/arithmetic.hpp"
#include "plan/specialiser.hpp"

namespace gpol::ir {
namespace {

bool is_parameter(const Node& node) {
  return node.op == Op::Const && node.range.within(kAny64.low, kAny64.high);
}

// This and ShapeFiller must meet a step's constants in the same order.
struct ShapeReader {
  enum Mark : std::uint32_t { Parameter = 256, Passed, Leaf, Seen };

  void put(auto... words) { (shape.form.push_back(static_cast<std::uint32_t>(words)), ...); }

  void read(Value value) {
    const Node& node = graph[value];
    if (value == passed.test) return put(Passed, passed.outcome);
    if (is_parameter(node)) {
      shape.constants.push_back(static_cast<std::int64_t>(node.range.low));
      return put(Parameter);
    }
    if (node.arity == 0) return put(Leaf, value);
    const auto [entry, first] = numbers.try_emplace(value, numbers.size());
    if (!first) return put(Seen, entry->second);
    put(node.op, node.id, node.arity);
    for (std::size_t i = 0; i < node.arity; ++i) read(node.operands[i]);
  }

  void read(const Step& step) {
    put(step.kind, step.id, step.values.size(), step.then.size(), step.otherwise.size());
    for (const Slot slot : step.slots) put(slot.space, slot.index);
    for (const Value value : step.values) read(value);
    for (const Step& inner : step.then) read(inner);
    for (const Step& inner : step.otherwise) read(inner);
  }

  const Graph& graph;
  const KeyTest& passed;
  Shape shape;
  std::unordered_map<Value, std::size_t> numbers;
};

struct ShapeFiller {
  Value fill(Value value) {
    const Node& node = graph[value];
    if (value == passed.test) return graph.constant(passed.outcome ? 1 : 0);
    if (is_parameter(node)) return constants[used++];
    if (node.arity == 0) return value;
    if (const auto known = filled.find(value); known != filled.end()) return known->second;
    std::array<Value, 3> operands{};
    for (std::size_t i = 0; i < node.arity; ++i) operands[i] = fill(node.operands[i]);
    return filled[value] = with_operands(graph, node, operands, graph);
  }

  void fill(Step& step) {
    for (Value& value : step.values) value = fill(value);
    for (Step& inner : step.then) fill(inner);
    for (Step& inner : step.otherwise) fill(inner);
  }

  Graph& graph;
  const KeyTest& passed;
  std::span<const Value> constants;
  std::size_t used = 0;
  std::unordered_map<Value, Value> filled;
};

}  // namespace

Shape shape_of(const Graph& graph, const Step& step, const KeyTest& passed) {
  ShapeReader reader{graph, passed};
  reader.read(step);
  return std::move(reader.shape);
}

Step with_constants(Graph& graph, const Step& step, const KeyTest& passed,
                    std::span<const Value> constants) {
  Step result = step;
  ShapeFiller{graph, passed, constants}.fill(result);
  return result;
}

}  // namespace gpol::ir
