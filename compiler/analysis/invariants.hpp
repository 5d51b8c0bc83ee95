// Proves a policy's invariants, or finds jobs that break them. docs/review.md says what a proof
// covers.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/job.hpp"

namespace gpol::analysis {

enum class Standing {
  Proved,
  Broken,
  Bypassed,  // edits keep it for every new job, but they do not run when a job is updated
  Undecided,
};

std::string_view name(Standing standing);

struct ProofResult {
  Standing standing = Standing::Undecided;
  std::optional<Job> example;    // for Broken and Bypassed; the oracle has confirmed it
  bool on_fewest_nodes = false;  // it breaks it there, and not on the nodes of an idle cluster
  bool out_of_work = false;      // otherwise, what is undecided has a solution that is no real job
};

// By Program::invariants.
std::vector<ProofResult> prove_invariants(const ir::Program& program, Oracle& oracle);

}  // namespace gpol::analysis
