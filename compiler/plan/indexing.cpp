#include "plan/indexing.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "plan/key_tests.hpp"
#include "plan/shape.hpp"

namespace gpol::ir {
namespace {

// Fewer siblings than this are as quick to test one by one.
constexpr std::size_t kFewestIndexed = 6;
// More steps than this on one key become a block, which is indexed again by another subject.
constexpr std::size_t kMostForOneKey = 4;

struct IndexCase {
  Step step;
  KeyTest test;
};

class Indexer {
 public:
  Indexer(Graph& graph, Order order) : graph_(graph), order_(order) {}

  Steps index(Steps steps) {
    for (Step& step : steps) {
      step.then = index(std::move(step.then));
      step.otherwise = index(std::move(step.otherwise));
    }
    return index_siblings(std::move(steps));
  }

 private:
  Steps index_siblings(Steps steps) {
    if (steps.size() < kFewestIndexed) return steps;
    std::vector<std::optional<KeyTest>> tests = choose_tests(steps);
    Steps result;
    std::map<Subject, std::vector<IndexCase>> groups;
    const auto flush = [&] {
      for (auto& group : groups) add_group(std::move(group.second), result);
      groups.clear();
    };
    for (std::size_t i = 0; i < steps.size(); ++i) {
      // Neighbours on one subject exclude each other or stay in order; no others may move.
      if (order_ == Order::Kept && !(tests[i] && groups.contains(tests[i]->subject))) flush();
      if (tests[i]) {
        std::vector<IndexCase>& group = groups[tests[i]->subject];
        group.push_back({std::move(steps[i]), std::move(*tests[i])});
      } else {
        result.push_back(std::move(steps[i]));
      }
    }
    flush();
    return result;
  }

  // For each step, its test of the subject that tells the most siblings apart.
  std::vector<std::optional<KeyTest>> choose_tests(const Steps& steps) {
    std::vector<std::vector<KeyTest>> offered;
    std::map<Subject, std::set<std::int64_t>> keys;
    for (const Step& step : steps) {
      offered.push_back(key_tests(graph_, step));
      std::erase_if(offered.back(), [&](const KeyTest& test) { return !usable(test, step); });
      for (const KeyTest& test : offered.back()) keys[test.subject].insert(test.keys.front());
    }
    std::vector<std::optional<KeyTest>> chosen(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const auto best = std::ranges::max_element(
          offered[i], {}, [&](const KeyTest& test) { return keys[test.subject].size(); });
      if (best != offered[i].end()) chosen[i] = std::move(*best);
    }
    return chosen;
  }

  bool usable(const KeyTest& test, const Step& step) {
    if (test.keys.empty() || settled_.contains(test.subject)) return false;
    if (order_ == Order::Free) return true;
    if (test.subject.list) return false;
    return std::ranges::none_of(nodes_of(graph_, std::vector{test.subject.value}), [&](Value v) {
      return graph_[v].op == Op::Load && writes(step, graph_[v].slot);
    });
  }

  static bool writes(const Step& step, Slot slot) {
    const auto inner = [&](const Step& other) { return writes(other, slot); };
    return (step.kind == Step::Kind::Place && slot.space == Space::Placed) ||
           std::ranges::count(step.slots, slot) > 0 || std::ranges::any_of(step.then, inner) ||
           std::ranges::any_of(step.otherwise, inner);
  }

  void add_group(std::vector<IndexCase> cases, Steps& result) {
    if (cases.size() < kFewestIndexed) {
      for (IndexCase& one : cases) result.push_back(std::move(one.step));
      return;
    }
    const Subject subject = cases.front().test.subject;
    const Value position = subject.list ? graph_.index() : Value{};
    const Value key =
        subject.list ? graph_.call(Builtin::KeyAt, {subject.value, position}) : subject.value;
    Steps dispatch;
    for (const auto& layer : layers_of(merge_crowded_keys(std::move(cases)))) {
      dispatch.push_back(dispatch_layer(layer, key));
    }
    if (!subject.list) {
      std::ranges::move(dispatch, std::back_inserter(result));
      return;
    }
    // A list may hold a key twice, and its steps must still run once.
    const Value earlier = graph_.index();
    const Value same =
        graph_.binary(Op::Eq, graph_.call(Builtin::KeyAt, {subject.value, earlier}), key);
    const Value first = graph_.negation(graph_.loop(Op::Greatest, position, same, earlier));
    for (Step& layer : dispatch) layer.values[0] = graph_.binary(Op::And, layer.values[0], first);
    result.push_back({.kind = Step::Kind::Each,
                      .values = {graph_.call(Builtin::Length, {subject.value}), position},
                      .then = std::move(dispatch)});
  }

  std::vector<IndexCase> merge_crowded_keys(std::vector<IndexCase> cases) {
    std::unordered_map<std::int64_t, std::vector<std::size_t>> alone;
    std::set<std::int64_t> shared;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const std::vector<std::int64_t>& keys = cases[i].test.keys;
      if (keys.size() == 1) alone[keys.front()].push_back(i);
      if (keys.size() > 1 && order_ == Order::Kept) shared.insert(keys.begin(), keys.end());
    }
    std::vector<IndexCase> merged;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const KeyTest& test = cases[i].test;
      const std::vector<std::size_t>& peers = alone[test.keys.front()];
      if (test.keys.size() > 1 || peers.size() <= kMostForOneKey ||
          shared.contains(test.keys.front())) {
        merged.push_back(std::move(cases[i]));
      } else if (peers.front() == i) {
        Steps block;
        for (const std::size_t peer : peers) block.push_back(std::move(cases[peer].step));
        settled_.insert(test.subject);
        merged.push_back({branch(graph_.constant(1), index_siblings(std::move(block))), test});
        settled_.erase(test.subject);
      }
    }
    return merged;
  }

  // In a layer, no two cases share a key. Those that do keep their order.
  static std::vector<std::vector<IndexCase>> layers_of(std::vector<IndexCase> cases) {
    std::vector<std::vector<IndexCase>> layers;
    std::unordered_map<std::int64_t, std::size_t> next_free;
    for (IndexCase& one : cases) {
      std::size_t layer = 0;
      for (const std::int64_t key : one.test.keys) layer = std::max(layer, next_free[key]);
      for (const std::int64_t key : one.test.keys) next_free[key] = layer + 1;
      if (layer == layers.size()) layers.emplace_back();
      layers[layer].push_back(std::move(one));
    }
    return layers;
  }

  // Cases of one shape, which take the rows from `first_row` on.
  struct Family {
    std::vector<const IndexCase*> cases;
    std::vector<std::vector<std::int64_t>> columns;
    std::int64_t first_row = 0;
  };

  Step dispatch_layer(const std::vector<IndexCase>& cases, Value key) {
    std::vector<Family> families;
    std::map<std::vector<std::uint32_t>, std::size_t> by_form;
    for (const IndexCase& one : cases) {
      Shape shape = shape_of(graph_, one.step, one.test);
      const auto [entry, added] = by_form.try_emplace(std::move(shape.form), families.size());
      if (added) families.emplace_back().columns.resize(shape.constants.size());
      Family& family = families[entry->second];
      family.cases.push_back(&one);
      for (std::size_t i = 0; i < shape.constants.size(); ++i) {
        family.columns[i].push_back(shape.constants[i]);
      }
    }
    std::vector<std::pair<std::int64_t, std::int64_t>> rows;
    std::int64_t next_row = 0;
    for (Family& family : families) {
      family.first_row = next_row;
      for (const IndexCase* one : family.cases) {
        for (const std::int64_t wanted : one->test.keys) rows.emplace_back(wanted, next_row);
        ++next_row;
      }
    }
    const Value row = graph_.lookup(key, rows, kUnset);
    return branch(graph_.binary(Op::Le, graph_.constant(0), row), {choose_family(families, row)});
  }

  Step choose_family(std::span<const Family> families, Value row) {
    if (families.size() > 1) {
      const std::size_t half = families.size() / 2;
      const Value below = graph_.binary(Op::Lt, row, graph_.constant(families[half].first_row));
      return branch(below, {choose_family(families.first(half), row)},
                    {choose_family(families.subspan(half), row)});
    }
    const Family& family = families.front();
    std::vector<Value> constants;
    constants.reserve(family.columns.size());
    for (const std::vector<std::int64_t>& column : family.columns) {
      constants.push_back(graph_.lookup(row, Table{family.first_row, column, column.front()}));
    }
    return with_constants(graph_, family.cases[0]->step, family.cases[0]->test, constants);
  }

  Graph& graph_;
  Order order_;
  std::set<Subject> settled_;  // known within the block that is being indexed
};

}  // namespace

Steps index_steps(Graph& graph, Steps steps, Order order) {
  return Indexer(graph, order).index(std::move(steps));
}

}  // namespace gpol::ir
