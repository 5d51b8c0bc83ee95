// The part of `gpolc check` that needs the solver: invariants and lints.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/lints/lints.hpp"
#include "check/results.hpp"
#include "console.hpp"
#include "decide/terms.hpp"
#include "review/engine_oracle.hpp"

namespace gpol::cli {
namespace {

Diagnostic describe_undecided(const ir::Invariant& invariant, bool out_of_work) {
  return {Code::UndecidedInvariant,
          fmt::format("invariant `{}` is undecided", invariant.name),
          {{invariant.span, "neither proved nor broken"}},
          out_of_work
              ? "the solver reached its limit; split the invariant, or simplify its arithmetic"
              : "no job was found that breaks it, but the proof does not go through\n"
                "it may rest on something that is approximated, such as a pattern or a list"};
}

engine::Trial first_breach(engine::Decision& decision, const ir::Invariant& invariant) {
  for (const engine::Trial& trial : decision.trials()) {
    if (trial.status != engine::TrialStatus::Passed) continue;
    if (const auto breach = decision.find_breach(trial, invariant.holds)) return *breach;
  }
  throw std::logic_error("a counterexample breaks no invariant");
}

Diagnostic describe_broken(const engine::Policy& policy, const ir::Invariant& invariant,
                           const analysis::ProofResult& proof, EngineOracle& oracle) {
  const ir::Program& program = policy.program();
  engine::Decision& decision = oracle.decide(*proof.example);
  const engine::Trial trial = proof.on_fewest_nodes
                                  ? oracle.breach_on_fewest_nodes(invariant).value()
                                  : first_breach(decision, invariant);
  const Wide fault = decision.evaluate(trial, invariant.holds.fault);
  const Candidate& candidate = program.candidates[trial.candidate];
  const std::string label = fmt::format(
      "{} on {} nodes of partition {}",
      fault == kUnset ? "false" : program.faults[static_cast<std::size_t>(fault)].message,
      program.cluster.nodes[candidate.node].name,
      program.cluster.partitions[candidate.partition].name);

  std::vector<std::string> help{"this job is accepted:", "  " + oracle.describe(*proof.example)};
  if (proof.on_fewest_nodes) {
    help.push_back(fmt::format("a busy cluster may give it {}, and then",
                               counted(trial[Placed::nodes], "node")));
  }
  for (std::string& value : term_values(decision, trial, policy.sources(), invariant.terms)) {
    help.push_back(std::move(value));
  }
  Diagnostic diagnostic{.code = Code::BrokenInvariant,
                        .message = fmt::format("invariant `{}` is broken", invariant.name),
                        .labels = {{invariant.span, ""}, {invariant.condition, label}}};
  if (proof.standing == analysis::Standing::Bypassed) {
    diagnostic.code = Code::BypassedInvariant;
    diagnostic.message = fmt::format(
        "invariant `{}` is proved for new jobs, but an update can bypass it", invariant.name);
    help.emplace_back("edits do not run when a job is updated, so add a rule that holds the limit");
  }
  diagnostic.help = fmt::to_string(fmt::join(help, "\n"));
  return diagnostic;
}

void prove_invariants(FileResult& result, EngineOracle& oracle) {
  const ir::Program& program = result.policy->program();
  const std::vector<analysis::ProofResult> proofs = analysis::prove_invariants(program, oracle);
  for (std::size_t i = 0; i < proofs.size(); ++i) {
    const analysis::ProofResult& proof = proofs[i];
    InvariantResult& outcome = result.invariants.emplace_back();
    outcome = {&program.invariants[i], proof.standing};
    if (proof.example) {
      outcome.example.emplace(*proof.example);
      outcome.findings = {describe_broken(*result.policy, program.invariants[i], proof, oracle)};
    } else if (proof.standing == analysis::Standing::Undecided) {
      outcome.findings = {describe_undecided(program.invariants[i], proof.out_of_work)};
    }
    analysis::drop_allowed(outcome.findings, result.compilation());
  }
}

}  // namespace

void review(FileResult& result, std::int64_t today, bool with_lints) {
  if (result.policy) {
    EngineOracle oracle(*result.policy, today);
    prove_invariants(result, oracle);
    const analysis::Lints lints =
        with_lints ? analysis::lint(result.compilation(), oracle, today) : analysis::Lints{};
    result.diagnostics.insert(result.diagnostics.end(), lints.warnings.begin(),
                              lints.warnings.end());
    result.undecided_lints = lints.undecided;
  }
  analysis::drop_allowed(result.diagnostics, result.compilation());
}

}  // namespace gpol::cli
