#include "plan/step.hpp"

#include <algorithm>
#include <unordered_set>

namespace gpol::ir {

Step branch(Value condition, Steps then, Steps otherwise) {
  return {.kind = Step::Kind::Branch,
          .values = {condition},
          .then = std::move(then),
          .otherwise = std::move(otherwise)};
}

Steps steps_of(const Block& block) {
  Steps steps;
  steps.reserve(block.size());
  for (const Statement& statement : block) {
    if (const auto* test = std::get_if<If>(&statement.node)) {
      steps.push_back(branch(test->condition, steps_of(test->then), steps_of(test->otherwise)));
    } else if (const auto* emit = std::get_if<Emit>(&statement.node)) {
      steps.push_back({.kind = Step::Kind::Emit,
                       .id = static_cast<std::uint32_t>(emit->kind),
                       .values = {emit->id, emit->a, emit->b}});
    } else if (const auto* assign = std::get_if<Assign>(&statement.node)) {
      Step& store = steps.emplace_back();
      for (const auto& [slot, value] : assign->stores) {
        store.slots.push_back(slot);
        store.values.push_back(value);
      }
    } else {
      steps.push_back({.kind = Step::Kind::Place});
    }
  }
  return steps;
}

std::vector<Value> nodes_of(const Graph& graph, std::vector<Value> roots) {
  std::unordered_set<Value> seen;
  std::vector<Value> nodes;
  while (!roots.empty()) {
    const Value value = roots.back();
    roots.pop_back();
    const Node& node = graph[value];
    if (node.op == Op::Const || !seen.insert(value).second) continue;
    nodes.push_back(value);
    roots.insert(roots.end(), node.operands.begin(), node.operands.begin() + node.arity);
  }
  return nodes;
}

std::vector<Value> nodes_of(const Graph& graph, const Steps& steps) {
  std::vector<Value> roots;
  each_step(steps, [&](const Step& step) {
    roots.insert(roots.end(), step.values.begin(), step.values.end());
  });
  return nodes_of(graph, std::move(roots));
}

std::size_t weight_of(const Graph& graph, const Steps& steps) {
  std::size_t weight = nodes_of(graph, steps).size();
  each_step(steps, [&](const Step& step) { weight += 1 + step.values.size(); });
  return weight;
}

}  // namespace gpol::ir
