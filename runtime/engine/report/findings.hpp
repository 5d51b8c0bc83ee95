// Puts what was found of one component into words. Its outcome must have its details.
#pragma once

#include <string_view>
#include <vector>

#include "engine/decide/candidate_evaluator.hpp"
#include "engine/report/report.hpp"

namespace gpol::engine {

// False only if add_findings would add none.
bool may_have_findings(const CandidateEvaluator& evaluator);
// With `located`, each says where in the policy and on which candidate it arose.
void add_findings(CandidateEvaluator& evaluator, bool located, std::vector<Finding>& findings);

// The first built-in rule that denies the job or gives the verdict `error`; else empty. `kept` may
// be given the text.
std::string_view built_in_refusal(Outcome& outcome, Scratch& scratch, std::string& kept);

// Why a trial is Unmatched, Misfit or Spare.
Problem word_obstacle(CandidateEvaluator& evaluator, Trial& trial);

// Whether the fixed edits leave the field other than the user gave it.
bool is_net_edit(const CandidateEvaluator& evaluator, Field field);

}  // namespace gpol::engine
