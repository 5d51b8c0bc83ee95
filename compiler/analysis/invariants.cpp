#include "analysis/invariants.hpp"

#include <algorithm>

#include "analysis/sample_jobs.hpp"
#include "analysis/shrink.hpp"
#include "analysis/solver_context.hpp"

namespace gpol::analysis {
namespace {

constexpr Work kWorkForInvariantGoal = 6'000'000;
constexpr Work kWorkForInvariant = 30'000'000;
constexpr Work kWorkForEachCandidate = 200'000;
constexpr Work kWorkForSamples = 1'000'000;
// Examples are sought on so many of the candidates where the proof fails.
constexpr int kCandidatesSearched = 8;

class Prover {
 public:
  Prover(SolverContext& context, Oracle& oracle, std::uint32_t invariant)
      : context_(context),
        terms_(context.terms),
        indexed_(context.indexed()),
        program_(indexed_.program),
        oracle_(oracle),
        invariant_(invariant) {}

  ProofResult run() {
    const Confirm confirm = [this](const Job& job) { return breaks(job); };
    context_.budget.reset(kWorkForSamples);
    within_budget([&] { try_samples(confirm); });
    if (!proof_.example) {
      context_.budget.reset(kWorkForInvariant +
                            (kWorkForEachCandidate * std::ssize(program_.candidates)));
      bool proved = false;
      if (!within_budget([&] { proved = prove(); })) proof_.out_of_work = true;
      if (proved) return {Standing::Proved};
      if (!proof_.example) return proof_;
      proof_.example = shrink(*proof_.example, confirm);
    }
    proof_.on_fewest_nodes = !breaks_when_idle(*proof_.example);
    proof_.standing = holds_on_submit_ && is_mended_by_edits(*proof_.example) ? Standing::Bypassed
                                                                              : Standing::Broken;
    return proof_;
  }

 private:
  bool prove() {
    std::vector<std::uint32_t> open;
    holds_on_submit_ = false;
    bool proved = true;
    for (std::uint32_t candidate = 0; candidate < program_.candidates.size(); ++candidate) {
      Trial& any = context_.any_trial(candidate);
      if (context_.possible(any, is_broken(any), Depth::Shallow) == Answer::No) continue;
      // Where a job of one task breaks it, that is found sooner than a proof fails.
      if (++searches_[Event::Either] <= kCandidatesSearched &&
          seek(context_.own_trial(context_.scope(Breadth::Single, Event::Submit), candidate))) {
        return false;
      }
      if (is_ruled_out(any)) continue;
      open.push_back(candidate);
      if (holds_after_edits(candidate, Event::Submit)) continue;
      proved = false;
      if (search(candidate, Event::Submit)) return false;
    }
    holds_on_submit_ = proved;
    for (const std::uint32_t candidate : open) {
      if (holds_after_edits(candidate, Event::Modify)) continue;
      proved = false;
      if (search(candidate, Event::Modify)) return false;
    }
    return proved;
  }

  Term is_false(Trial& trial) {
    const ir::Guarded holds = program_.invariants[invariant_].holds;
    return terms_.any({terms_.is_set(trial.read(holds.fault)), terms_.no(trial.read(holds.value))});
  }

  Term is_broken(Trial& trial) {
    const Term fails = is_false(trial);
    return terms_.known(fails) == 0 ? fails : terms_.all({fails, trial.passes()});
  }

  bool is_ruled_out(Trial& trial, std::optional<Term> given = {}) {
    const Term goal = terms_.all({is_broken(trial), given.value_or(terms_.truth(true))});
    if (context_.possible(trial, goal, Depth::Shallow) == Answer::No) return true;
    // Leaving out the fit and the rules leaves out most of placement.
    if (context_.is_plainly_impossible(is_false(trial))) return true;
    const Answer answer = context_.possible(trial, goal);
    proof_.out_of_work = proof_.out_of_work || answer == Answer::Unknown;
    return answer == Answer::No;
  }

  bool is_ruled_out(const ScopedCandidate& where, Edited edited, Term given) {
    Trial trial = after_narrowing(where, std::move(edited));
    return is_ruled_out(trial, given);
  }

  bool holds_after_edits(std::uint32_t candidate, Event event) {
    Scope& jobs = context_.scope(Breadth::Every, event);
    const ScopedCandidate where{jobs, indexed_, candidate};
    if (!has_edits(program_, event)) return is_ruled_out(where, {jobs.request}, terms_.truth(true));
    for (std::uint32_t lead = 0; lead < program_.candidates.size(); ++lead) {
      const Trial& own = context_.own_trial(jobs, lead);
      if (is_ruled_out(where, own.edited, terms_.truth(true))) continue;
      if (!is_ruled_out(where, own.edited, may_fix_edits(own))) {
        failed_lead_ = lead;
        return false;
      }
    }
    return true;
  }

  bool seek(Trial& trial, std::optional<Term> given = {}) {
    const Term goal =
        terms_.all({is_broken(trial), is_tried(trial), given.value_or(terms_.truth(true))});
    proof_.example = context_.example(trial.where.scope, goal, [this](const Job& job) {
      context_.pay_for_decision();
      return breaks(job);
    });
    return proof_.example.has_value();
  }

  bool search(std::uint32_t candidate, Event event) {
    if (++searches_[event] > kCandidatesSearched) return false;
    return std::ranges::any_of(kTypedBreadths, [&](Breadth breadth) {
      Scope& jobs = context_.scope(breadth, event);
      if (seek(context_.own_trial(jobs, candidate))) return true;
      if (breadth == Breadth::Small && search_ranges(candidate, event)) return true;
      if (!has_edits(program_, event) || failed_lead_.value_or(candidate) == candidate)
        return false;
      Trial& lead = context_.own_trial(jobs, *failed_lead_);
      Trial follower = with_edits_of(lead, {jobs, indexed_, candidate});
      return seek(follower, takes(lead));
    });
  }

  // An edit sees the job on an idle cluster, so it can miss what the job comes to on fewer nodes.
  bool search_ranges(std::uint32_t candidate, Event event) {
    if (!has_edits(program_, event)) return false;
    Scope& jobs = context_.scope(Breadth::Ranged, event);
    Trial& idle = context_.own_trial(jobs, candidate);
    Trial fewest = idle.on_nodes(idle[Placed::fewest_nodes]);
    const Term shrinks = terms_.less(idle[Placed::fewest_nodes], idle[Placed::nodes]);
    const Term goal = terms_.all({is_broken(fewest), shrinks, takes(idle)});
    proof_.example = context_.example(jobs, goal, [this](const Job& job) {
      context_.pay_for_decision();
      return oracle_.breaks_on_fewest_nodes(job, invariant_);
    });
    proof_.on_fewest_nodes = proof_.example.has_value();
    return proof_.on_fewest_nodes;
  }

  // The engine breaks most false invariants sooner than the solver gives up on a proof.
  void try_samples(const Confirm& confirm) {
    for (const Partition& partition : program_.cluster.partitions) {
      for (const Job& job : sample_jobs(program_.cluster, partition)) {
        if (proof_.example && intricacy(job) >= intricacy(*proof_.example)) break;
        context_.pay_for_decision();
        if (confirm(job)) proof_.example = shrink(job, confirm);
      }
    }
  }

  bool breaks(const Job& job) {
    return breaks_when_idle(job) ||
           (proof_.on_fewest_nodes && oracle_.breaks_on_fewest_nodes(job, invariant_));
  }

  bool breaks_when_idle(const Job& job) {
    return std::ranges::any_of(oracle_.observe(job).attempts, [&](const Attempt& attempt) {
      return std::ranges::count(attempt.broken, invariant_) > 0;
    });
  }

  bool is_mended_by_edits(Job job) {
    job.texts.erase(Field::event);
    job.previous.clear();
    return std::ranges::any_of(oracle_.observe(job).attempts, [](const Attempt& attempt) {
      return std::ranges::count(attempt.events, ir::EventKind::Edit, &ir::Event::kind) > 0;
    });
  }

  SolverContext& context_;
  Terms& terms_;
  const IndexedProgram& indexed_;
  const ir::Program& program_;
  Oracle& oracle_;
  std::uint32_t invariant_;
  ProofResult proof_;
  bool holds_on_submit_ = false;
  std::optional<std::uint32_t> failed_lead_;
  std::map<Event, int> searches_;
};

}  // namespace

std::string_view name(Standing standing) {
  constexpr std::array kNames{"proved", "broken", "bypassed", "undecided"};
  return kNames[static_cast<std::size_t>(standing)];
}

std::vector<ProofResult> prove_invariants(const ir::Program& program, Oracle& oracle) {
  std::vector<ProofResult> proofs;
  if (program.invariants.empty()) return proofs;
  SolverContext context({&program}, kWorkForInvariantGoal);
  for (std::uint32_t i = 0; i < program.invariants.size(); ++i) {
    proofs.push_back(Prover(context, oracle, i).run());
  }
  return proofs;
}

}  // namespace gpol::analysis
