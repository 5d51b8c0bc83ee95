#include "plan/key_tests.hpp"

#include <algorithm>
#include <optional>

#include "ir/arithmetic.hpp"

namespace gpol::ir {
namespace {

// Conditions are searched this deep, which bounds the time that one step takes.
constexpr int kDeepestKeyTest = 6;

std::optional<std::int64_t> key_of(const Node& node) {
  if (node.op != Op::Const || !node.range.within(kAny64.low, kAny64.high)) return std::nullopt;
  return static_cast<std::int64_t>(node.range.low);
}

// Reads `value == a or value == b ...`, in the forms that Graph::any_of gives it.
bool gather_keys(const Graph& graph, Value test, KeyTest& found, int depth) {
  const Node& node = graph[test];
  const auto [first, second, third] = node.operands;
  if (node.op == Op::Or) {
    return depth > 0 && gather_keys(graph, first, found, depth - 1) &&
           gather_keys(graph, second, found, depth - 1);
  }
  if (node.op != Op::Eq && node.op != Op::Lookup) return false;
  if (!found.keys.empty() && found.subject.value != first) return false;
  found.subject.value = first;
  if (node.op == Op::Eq) {
    const auto key = key_of(graph[second]);
    if (key) found.keys.push_back(*key);
    return key.has_value();
  }
  const Table& table = graph.table(node.id);
  for (std::int64_t i = 0; i < std::ssize(table.values); ++i) {
    if (table.at(table.first + i) != 0) found.keys.push_back(table.first + i);
  }
  return table.otherwise == 0 && node.range == kTruth;
}

// Reads a comparison that tells whether a Find found its key.
std::optional<KeyTest> membership(const Graph& graph, Value test, bool outcome) {
  const Node& node = graph[test];
  if (node.op != Op::Le) return std::nullopt;
  const bool flipped = graph.is_constant(node.operands[0]);
  const Node& find = graph[node.operands[flipped ? 1 : 0]];
  const Range other = graph[node.operands[flipped ? 0 : 1]].range;
  if (find.op != Op::Call || static_cast<Builtin>(find.id) != Builtin::Find) return std::nullopt;
  const auto gives = [&](Range result, bool wanted) {
    const Range truth = flipped ? apply(node.op, other, result) : apply(node.op, result, other);
    return truth.within(wanted ? 1 : 0, wanted ? 1 : 0);
  };
  const auto key = key_of(graph[find.operands[1]]);
  if (!key || !gives({kUnset, kUnset}, !outcome) || !gives({0, find.range.high}, outcome)) {
    return std::nullopt;
  }
  return KeyTest{{find.operands[0], true}, {*key}, test, outcome};
}

void gather_tests(const Graph& graph, Value test, bool outcome, std::vector<KeyTest>& tests,
                  int depth) {
  const Node& node = graph[test];
  if (node.op == Op::Not) return gather_tests(graph, node.operands[0], !outcome, tests, depth);
  if (node.op == (outcome ? Op::And : Op::Or)) {
    if (depth == 0) return;
    gather_tests(graph, node.operands[0], outcome, tests, depth - 1);
    gather_tests(graph, node.operands[1], outcome, tests, depth - 1);
  } else if (auto member = membership(graph, test, outcome)) {
    tests.push_back(std::move(*member));
  } else if (KeyTest found{.test = test};
             outcome && gather_keys(graph, test, found, kDeepestKeyTest)) {
    std::ranges::sort(found.keys);
    found.keys.erase(std::unique(found.keys.begin(), found.keys.end()), found.keys.end());
    tests.push_back(std::move(found));
  }
}

}  // namespace

std::vector<KeyTest> key_tests(const Graph& graph, const Step& step) {
  if (step.kind != Step::Kind::Branch) return {};
  const auto tests_of_arm = [&](const Steps& arm, bool outcome) {
    std::vector<KeyTest> tests;
    if (arm.size() == 1) tests = key_tests(graph, arm.front());
    gather_tests(graph, step.values[0], outcome, tests, kDeepestKeyTest);
    return tests;
  };
  std::vector<KeyTest> tests = tests_of_arm(step.then, true);
  if (step.otherwise.empty()) return tests;
  // As in a rule that may fault: both arms are behind the rule's guard.
  const std::vector<KeyTest> others = tests_of_arm(step.otherwise, false);
  std::erase_if(tests, [&](const KeyTest& test) {
    return std::ranges::none_of(others, [&](const KeyTest& other) {
      return other.test == test.test && other.outcome == test.outcome;
    });
  });
  return tests;
}

}  // namespace gpol::ir
