// Which rules a decision names.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/decide/candidate_evaluator.hpp"

namespace gpol::engine {

// Picks the trial that explains why a component is rejected.
void assign_blame(CandidateEvaluator& evaluator);

// Of two placed trials that do not fit, whether the first is the better one to explain.
bool is_nearer(const Outcome& outcome, const Trial& trial, const Trial& other);

// Whether the event is a finding of a warn or audit rule.
inline bool advises(const ir::Event& event, const Trial& trial) {
  return event.kind == ir::EventKind::Advise ||
         (event.kind == ir::EventKind::RuleFault && trial.fit() == Fit::Fits);
}

// Fills `rules` with the deny rules that are broken, or else the others, in ascending order.
void list_broken_rules(const Outcome& outcome, bool denials, std::vector<std::uint32_t>& rules);

}  // namespace gpol::engine
