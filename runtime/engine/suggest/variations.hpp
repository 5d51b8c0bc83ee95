// The small changes to a request that suggestions are made of.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "request/request.hpp"

namespace gpol::engine {

// One way to change one component.
struct Variation {
  struct Change {
    Field field = Field::time;
    std::int64_t value = kUnset;  // kUnset leaves the option out; a text or a list takes `text`
  };

  std::array<Change, 3> changes{};
  std::uint32_t size = 1;
  std::uint32_t component = 0;
  double distance = 1;  // a factor: halving a number is about 2
  std::string text;

  [[nodiscard]] bool changes_only_numbers() const;
  // Leaves the derived values as they were.
  void apply(Request& job) const;
};

struct VariationSearch {
  std::function<bool(const Variation&)> test;
  bool nearest_only = false;
  double ceiling = 0;  // with nearest_only: the distance to beat, or 0
  std::vector<Variation> found;
};

// For each way to change the component, adds the nearest variation that passes the test, if any.
void vary(const Cluster& cluster, const Request& job, std::uint32_t component,
          VariationSearch& search);

}  // namespace gpol::engine
