// How two decisions of one job differ. Wording and places in the source do not count.
#pragma once

#include <vector>

#include "analysis/diff/diff.hpp"
#include "engine/policy.hpp"
#include "engine/report/report.hpp"

namespace gpol::cli {

struct Decided {
  const engine::Policy& policy;
  const engine::Report& report;
};

// Leaves each Difference::job empty.
std::vector<analysis::Difference> differences_between(const Decided& before, const Decided& after);

}  // namespace gpol::cli
