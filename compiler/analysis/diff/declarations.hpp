// Compares what the engine and the readers take from a policy's declarations and not from its code.
#pragma once

#include <string>
#include <vector>

#include "analysis/job.hpp"

namespace gpol::analysis {

struct Redeclaration {
  std::string what;
  std::vector<Job> samples;  // likely to show it
};

// With any of these, the policies cannot be proved equal.
std::vector<Redeclaration> compare_declarations(const ir::Program& before,
                                                const ir::Program& after);

// The candidates of the same partition, node class and GPU type, in the order of `after`.
std::vector<std::array<std::uint32_t, 2>> pair_candidates(const ir::Program& before,
                                                          const ir::Program& after);

}  // namespace gpol::analysis
