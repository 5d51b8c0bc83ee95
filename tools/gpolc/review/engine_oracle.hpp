// Puts the analysis's jobs to the reader and the engine.
#pragma once

#include "analysis/job.hpp"
#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"
#include "engine/policy.hpp"

namespace gpol::cli {

class EngineOracle final : public analysis::Oracle {
 public:
  // A job without a date is decided as of `today`.
  EngineOracle(const engine::Policy& policy, std::int64_t today) : policy_(policy), today_(today) {}

  // Valid until the next job.
  engine::Decision& decide(const analysis::Job& job);

  // A trial of the last job's first component that breaks the invariant on its fewest nodes, placed
  // on those. Valid until the next call.
  std::optional<engine::Trial> breach_on_fewest_nodes(const ir::Invariant& invariant);

  analysis::Observation observe(const analysis::Job& job) override;
  bool breaks_on_fewest_nodes(const analysis::Job& job, std::uint32_t invariant) override;
  std::string describe(const analysis::Job& job) override;

 private:
  const engine::Policy& policy_;
  std::int64_t today_;
  engine::BoundRequest bound_;
  engine::Decision decision_;
  std::array<std::int64_t, kPlaced.size()> on_fewest_nodes_{};
};

}  // namespace gpol::cli
