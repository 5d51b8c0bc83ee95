// A step with its constants taken out, so that steps that differ only in those can share code.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/key_tests.hpp"

namespace gpol::ir {

struct Shape {
  std::vector<std::uint32_t> form;
  std::vector<std::int64_t> constants;
};

// Both take `passed` to have passed.
Shape shape_of(const Graph& graph, const Step& step, const KeyTest& passed);
// The step with other values in place of Shape::constants.
Step with_constants(Graph& graph, const Step& step, const KeyTest& passed,
                    std::span<const Value> constants);

}  // namespace gpol::ir
