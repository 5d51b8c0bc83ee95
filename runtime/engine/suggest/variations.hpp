// The small changes to a request that suggestions are made of.
#pragma once

#include <functional>
#include <vector>

#include "request/request.hpp"

namespace gpol::engine {

struct Variation {
  Request request;
  double distance = 0;  // from the request that was varied; halving a number is about 1
};

using RequestTest = std::function<bool(const Request&)>;

// For each way to change one component, the nearest request that passes `test`, if any does.
std::vector<Variation> vary(const Cluster& cluster, const Request& component,
                            const RequestTest& test);

}  // namespace gpol::engine
