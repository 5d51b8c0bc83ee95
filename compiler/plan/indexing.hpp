// Makes steps that cannot apply cost nothing. Siblings that test one subject against constants are
// reached through a table, and those of one shape share their code.
#pragma once

#include "plan/step.hpp"

namespace gpol::ir {

enum class Order { Kept, Free };

Steps index_steps(Graph& graph, Steps steps, Order order);

}  // namespace gpol::ir
