// Finds the tests of an account, a user, a group or the like on which a step depends.
#pragma once

#include <cstdint>
#include <vector>

#include "plan/step.hpp"

namespace gpol::ir {

// What is tested: a value, or the keys of a list.
struct Subject {
  Value value{};
  bool list = false;

  auto operator<=>(const Subject&) const = default;
};

// `test` comes to `outcome` exactly where the subject is, or has, one of the keys.
struct KeyTest {
  Subject subject;
  std::vector<std::int64_t> keys;  // ascending; for a list, just one
  Value test{};
  bool outcome = true;
};

// Each of these must pass for the step to have any effect.
std::vector<KeyTest> key_tests(const Graph& graph, const Step& step);

}  // namespace gpol::ir
