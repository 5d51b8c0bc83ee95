// Divisions by zero that some job brings about.
#include <algorithm>

#include "analysis/lints/linter.hpp"
#include "analysis/shrink.hpp"

namespace gpol::analysis {
namespace {

// Where the rules, the charges or the trial's own edits meet the fault, on a job that fits.
Term meets_fault(Trial& trial, std::uint32_t fault) {
  Terms& terms = trial.terms;
  std::vector<Term> ways = trial.faults();
  for (Term& way : ways) way = terms.is(way, fault);
  for (const std::vector<Emission>& emissions : trial.where.indexed.rules) {
    for (const Emission& emission : emissions) {
      if (emission.emit.kind != ir::EventKind::RuleFault) continue;
      ways.push_back(
          terms.all({trial.reaches(emission), terms.is(trial.read(emission.emit.a), fault)}));
    }
  }
  const Term anywhere = terms.any_of(ways);
  return terms.known(anywhere) == 0 ? anywhere : terms.all({anywhere, trial.fits()});
}

void lint_division(Linter& linter, std::uint32_t fault) {
  const Question meets = [&](Trial& trial) { return meets_fault(trial, fault); };
  const auto in_routes = [&](Scope& jobs) {
    const Routing routing(jobs, linter.context.indexed());
    return linter.terms.all({routing.applies, linter.terms.is(routing.fault, fault)});
  };
  const Confirm faults = [&](const Job& job) {
    return std::ranges::count(linter.oracle.observe(job).faults, fault) > 0;
  };

  std::optional<Job> job;
  for (const Breadth breadth : kTypedBreadths) {
    Scope& jobs = linter.context.scope(breadth, Event::Submit);
    if (!job) job = linter.context.example(jobs, in_routes(jobs), faults);
  }
  if (!job) {
    const bool in_no_edit =
        linter.program.edits.empty() || linter.never_after_edits([&](Trial& trial) {
          std::vector<Term> ways = trial.edited.faults;
          for (Term& way : ways) way = linter.terms.is(way, fault);
          return linter.terms.all({linter.terms.any_of(ways), trial.fits(), is_tried(trial)});
        });
    if (in_no_edit && linter.never(linter.everywhere, meets)) return;
    job = linter.example(meets, faults);
  }
  if (!job) return;
  linter.warn(Code::DivisionByZero, "this can divide by zero",
              {{linter.program.faults[fault].span, ""}},
              "it does for this job:\n  " + linter.oracle.describe(shrink(*job, faults)) +
                  "\nguard it with `when` or `if`, or multiply the other side instead");
}

}  // namespace

void lint_divisions(Linter& linter) {
  for (std::uint32_t i = 0; i < linter.program.faults.size(); ++i) {
    const ir::Fault& fault = linter.program.faults[i];
    // In placement a division by zero gives 0.
    const bool internal =
        linter.compilation.sources.name(fault.span.file).starts_with("std.internal.");
    if (fault.kind != ir::FaultKind::DivisionByZero || internal) continue;
    linter.ask([&] { lint_division(linter, i); });
  }
}

}  // namespace gpol::analysis
