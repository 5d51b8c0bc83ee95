#pragma once

#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"
#include "engine/policy.hpp"

namespace gpol::page {

// Decides the job that a test describes, today unless it gives a date. Throws cli::Failure if the
// test cannot be run.
void decide_sample(const engine::Policy& policy, const ir::Test& test, engine::BoundRequest& bound,
                   engine::Decision& decision);

}  // namespace gpol::page
