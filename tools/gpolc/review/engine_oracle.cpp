#include "review/engine_oracle.hpp"

#include <algorithm>

#include "review/example.hpp"

namespace gpol::cli {

engine::Decision& EngineOracle::decide(const analysis::Job& job) {
  Example(job).read(policy_, today_, bound_.request());
  bound_.bind(policy_);
  decision_.decide(bound_);
  return decision_;
}

analysis::Observation EngineOracle::observe(const analysis::Job& job) {
  const ir::Program& program = policy_.program();
  analysis::Observation observation{.accepted = decide(job).verdict() == engine::Verdict::Accept};
  for (const engine::Trial& trial : decision_.trials()) {
    if (!trial.is_placed() || trial.fit() != Fit::Fits) continue;
    analysis::Attempt& attempt = observation.attempts.emplace_back();
    attempt.candidate = trial.candidate;
    attempt.passed = observation.accepted && trial.status == engine::TrialStatus::Passed;
    for (const std::span<const ir::Event> events :
         {decision_.edit_events(trial), decision_.events(trial)}) {
      attempt.events.insert(attempt.events.end(), events.begin(), events.end());
    }
    for (const ir::Event& event : attempt.events) {
      if (event.kind == ir::EventKind::Fault) observation.faults.push_back(event.id);
      if (event.kind == ir::EventKind::RuleFault) {
        observation.faults.push_back(static_cast<std::uint32_t>(event.a));
      }
    }
    for (std::uint32_t i = 0; attempt.passed && i < program.invariants.size(); ++i) {
      if (decision_.find_breach(trial, program.invariants[i].holds)) attempt.broken.push_back(i);
    }
  }
  // A route's fault belongs to no trial, so only the report has it.
  if (decision_.verdict() != engine::Verdict::Error || !decision_.trials().empty())
    return observation;
  for (std::uint32_t i = 0; i < program.faults.size(); ++i) {
    const auto is_it = [&](const engine::Finding& finding) {
      return finding.message == program.faults[i].message &&
             finding.at == policy_.sources().location(program.faults[i].span);
    };
    if (std::ranges::any_of(decision_.report().findings, is_it)) observation.faults.push_back(i);
  }
  return observation;
}

std::optional<engine::Trial> EngineOracle::breach_on_fewest_nodes(const ir::Invariant& invariant) {
  if (decision_.verdict() != engine::Verdict::Accept) return std::nullopt;
  const ir::Block& place = policy_.program().function(ir::Function::Place);
  for (engine::Trial trial : decision_.trials()) {
    if (trial.status != engine::TrialStatus::Passed || trial.pooled || trial.component > 0)
      continue;
    const std::int64_t fewest =
        std::max(trial[Placed::fewest_nodes], decision_.number(Field::nodes));
    if (fewest >= trial[Placed::nodes]) continue;
    std::copy_n(trial.placed, kPlaced.size(), on_fewest_nodes_.begin());
    on_fewest_nodes_[index(Placed::walk_nodes)] = fewest;
    trial.placed = on_fewest_nodes_.data();
    for (const auto& [slot, value] : std::get<ir::Assign>(place.front().node).stores) {
      on_fewest_nodes_.at(slot.index) = static_cast<std::int64_t>(decision_.evaluate(trial, value));
    }
    if (trial.fit() == Fit::Fits && decision_.evaluate(trial, invariant.holds).value_or(0) == 0) {
      return trial;
    }
  }
  return std::nullopt;
}

bool EngineOracle::breaks_on_fewest_nodes(const analysis::Job& job, std::uint32_t invariant) {
  decide(job);
  return breach_on_fewest_nodes(policy_.program().invariants[invariant]).has_value();
}

std::string EngineOracle::describe(const analysis::Job& job) { return Example(job).lines("  "); }

}  // namespace gpol::cli
