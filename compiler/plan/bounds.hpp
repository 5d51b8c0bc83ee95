// Interval arithmetic on expressions: what a value can come to while one input runs over a range.
#pragma once

#include "ir/graph.hpp"

namespace gpol::ir {

struct Bounds {
  Value low{};
  Value high{};
};

// They hold wherever `input` is within `range`, and may be wider than the values that are taken.
Bounds bounds_of(Graph& graph, Value value, Value input, Bounds range);

}  // namespace gpol::ir
