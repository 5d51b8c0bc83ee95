// Decides where each node of an expression is worked out: once, and as late as all its uses allow.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ir/graph.hpp"

namespace gpol::ir {

// Nodes that run together, operands first.
struct Region {
  struct Item {
    Value value{};
    // The regions that only operands[1] and operands[2] of a Select, And or Or need; 0 for none.
    std::array<std::uint32_t, 2> arms{};
  };

  std::vector<Item> items;
  std::size_t cost = 0;  // in cycles, roughly, with its arms
};

// Region 0 gives the roots. Constants and nodes that are `ready` are left out. So is what changes
// within a loop: its body is scheduled by itself, when all else that it reads is ready.
std::vector<Region> schedule(const Graph& graph, std::span<const Value> roots,
                             const std::function<bool(Value)>& ready);

}  // namespace gpol::ir
