#pragma once

#include "engine/decide/candidate_evaluator.hpp"
#include "engine/report/report.hpp"

namespace gpol::engine {

// All but the suggestions. The outcome must have its details.
void write_report(Outcome& outcome, Scratch& scratch, Report& report);

// The findings of every component.
void write_findings(Outcome& outcome, Scratch& scratch, bool located,
                    std::vector<Finding>& findings);

std::vector<BillLine> bill_of(const Outcome& outcome);

// For an accepted component that has become `narrowed` (narrowing_reasons.cpp).
void add_narrowings(CandidateEvaluator& evaluator, const Request& narrowed, Report& report);

}  // namespace gpol::engine
