#include "plan/schedule.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "ir/arithmetic.hpp"

namespace gpol::ir {
namespace {

std::size_t cycles_of(const Graph& graph, const Node& node) {
  constexpr std::size_t kCall = 100;
  switch (node.op) {
    case Op::FloorDiv:
    case Op::CeilDiv:
      if (!graph[node.operands[0]].range.within(kAny64.low, kAny64.high)) return kCall;
      return graph.is_constant(node.operands[1]) ? 3 : 10;
    case Op::MulOverflows:
    case Op::Call:
    case Op::Sum:
    case Op::Greatest: return kCall;
    default: return 1;
  }
}

// The largest parts of a loop's body that are the same in every round.
std::vector<Value> loop_invariants(const Graph& graph, const Node& loop) {
  std::vector<Value> indices{loop.operands[2]};
  std::vector<Value> invariants;
  std::unordered_set<Value> seen;
  for (std::vector<Value> pending{loop.operands[1]}; !pending.empty();) {
    const Value value = pending.back();
    pending.pop_back();
    if (!seen.insert(value).second) continue;
    if (std::ranges::none_of(indices, [&](Value i) { return graph.varies_with(value, i); })) {
      invariants.push_back(value);
      continue;
    }
    const Node& node = graph[value];
    if (node.op == Op::Sum || node.op == Op::Greatest) indices.push_back(node.operands[2]);
    pending.insert(pending.end(), node.operands.begin(), node.operands.begin() + node.arity);
  }
  return invariants;
}

}  // namespace

std::vector<Region> schedule(const Graph& graph, std::span<const Value> roots,
                             const std::function<bool(Value)>& ready) {
  std::vector<Region> regions(1);
  std::vector<std::uint32_t> parents{0};
  // Users come after their operands, so a node's place is settled when it is the last one left.
  std::map<Value, std::uint32_t, std::greater<>> waiting;
  const auto use = [&](Value value, std::uint32_t region) {
    if (graph.is_constant(value) || ready(value)) return;
    std::uint32_t& home = waiting.try_emplace(value, region).first->second;
    while (home != region) {
      std::uint32_t& inner = home > region ? home : region;
      inner = parents[inner];
    }
  };

  for (const Value root : roots) use(root, 0);
  while (!waiting.empty()) {
    const auto [value, home] = *waiting.begin();
    waiting.erase(waiting.begin());
    const Node& node = graph[value];
    Region::Item item{.value = value};
    if (node.op == Op::Sum || node.op == Op::Greatest) {
      use(node.operands[0], home);
      for (const Value invariant : loop_invariants(graph, node)) use(invariant, home);
    } else {
      const bool lazy = node.op == Op::Select || node.op == Op::And || node.op == Op::Or;
      for (std::size_t i = 0; i < node.arity; ++i) {
        if (lazy && i > 0) {
          item.arms[i - 1] = static_cast<std::uint32_t>(parents.size());
          parents.push_back(home);
        }
        use(node.operands[i], lazy && i > 0 ? item.arms[i - 1] : home);
      }
    }
    regions.resize(parents.size());
    regions[home].items.push_back(item);
    regions[home].cost += cycles_of(graph, node);
  }
  for (std::size_t i = regions.size(); i-- > 0;) {
    std::ranges::reverse(regions[i].items);
    if (i > 0) regions[parents[i]].cost += regions[i].cost;
  }
  return regions;
}

}  // namespace gpol::ir
