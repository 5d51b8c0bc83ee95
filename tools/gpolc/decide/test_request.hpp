// The request that a policy's `test` block describes.
#pragma once

#include <optional>
#include <string>

#include "engine/policy.hpp"
#include "request/request.hpp"

namespace gpol::cli {

// Clears `request` and fills it. Gives what keeps the test from being run, if anything does.
std::optional<std::string> read_test(const engine::Policy& policy, const ir::Test& test,
                                     Request& request);

}  // namespace gpol::cli
