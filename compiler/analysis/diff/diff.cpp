#include "analysis/diff/diff.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/diff/conditions.hpp"
#include "analysis/diff/declarations.hpp"
#include "analysis/diff/order.hpp"
#include "analysis/sample_jobs.hpp"
#include "analysis/shrink.hpp"
#include "analysis/solver_context.hpp"

namespace gpol::analysis {
namespace {

constexpr Work kWorkForCondition = 6'000'000;
// Once the policies are known to differ, a proof is worth less.
constexpr Work kWorkOnceDifferent = 1'500'000;
constexpr Work kWorkForComparison = 60'000'000;
constexpr Work kWorkForEachPair = 100'000;
constexpr Work kWorkForOrder = 20'000'000;
constexpr Work kWorkForDiffSamples = 5'000'000;
// A job is sought that no other candidate takes, in partitions with no more than these.
constexpr std::size_t kMostRivals = 8;

using Pair = CandidatePair;
using Group = std::tuple<Change, std::string, std::string>;

Group group_of(const Difference& difference) {
  return {difference.change, difference.cause, difference.partition};
}

class Differ {
 public:
  Differ(const ir::Program& before, const ir::Program& after, const Comparer& comparer,
         std::int64_t today)
      : programs_{&before, &after},
        comparer_(comparer),
        context_({&before, &after}, kWorkForCondition),
        terms_(context_.terms) {
    context_.first_date = today;
  }

  Comparison run() {
    context_.budget.reset(kWorkForDiffSamples);
    for (const Redeclaration& change : compare_declarations(*programs_[0], *programs_[1])) {
      shown_[change.what] = try_all(change.samples);
    }
    const std::vector<Pair> pairs = pair_candidates(*programs_[0], *programs_[1]);
    context_.budget.reset(kWorkForComparison + (kWorkForEachPair * std::ssize(pairs)));
    const bool finished = within_budget([&] {
      compare_routes();
      for (const Pair pair : pairs) compare_on(pair);
    });
    if (!finished) shown_["the rest, as the limit on the solver's work was reached"] = false;
    compare_order(swapped_candidates(*programs_[1], pairs));
    if (!shown_.empty()) sample_everywhere();

    Comparison comparison;
    for (auto& [group, difference] : groups_)
      comparison.differences.push_back(std::move(difference));
    for (const auto& [what, shown] : shown_) {
      if (!shown) comparison.undecided.push_back(what);
    }
    return comparison;
  }

 private:
  // Keeps the job as the example of each group that has none yet.
  bool shows_difference(const Job& job) {
    context_.pay_for_decision();
    const std::vector<Difference> differences = comparer_(job);
    for (const Difference& difference : differences) {
      const Group group = group_of(difference);
      const auto known = groups_.find(group);
      if (known != groups_.end() && intricacy(known->second.job) <= intricacy(job)) continue;
      Difference example = difference;
      shrink(job, [&](const Job& smaller) {
        const std::vector<Difference> left = comparer_(smaller);
        const auto found = std::ranges::find(left, group, group_of);
        if (found != left.end()) example = *found;
        return found != left.end();
      });
      groups_[group] = std::move(example);
      context_.for_one_goal = kWorkOnceDifferent;
    }
    return !differences.empty();
  }

  bool try_all(const std::vector<Job>& jobs) {
    bool shown = false;
    within_budget([&] {
      for (const Job& job : jobs) shown = shows_difference(job) || shown;
    });
    return shown;
  }

  // A change often has more effects than the one that the solver was asked for.
  void sample_everywhere() {
    context_.budget.reset(kWorkForDiffSamples);
    try_all({job_in(""), job_in("", {{Field::gpus, 1}})});
    for (const ir::Program* program : programs_) {
      for (const Partition& partition : program->cluster.partitions) {
        try_all(sample_jobs(program->cluster, partition));
      }
    }
  }

  bool show(Scope& jobs, Term goal) {
    const Confirm confirm = [this](const Job& job) { return shows_difference(job); };
    return context_.example(jobs, goal, confirm).has_value();
  }

  void compare_order(const std::vector<Pair>& swapped) {
    if (swapped.empty()) return;
    bool may_matter = true;
    context_.budget.reset(kWorkForOrder);
    if (!has_edits(*programs_[1], Event::Modify)) {
      within_budget([&] { may_matter = order_may_matter(context_, swapped); });
    }
    if (!may_matter) return;
    bool& shown = shown_["the order of the partitions or node classes"];
    context_.budget.reset(kWorkForOrder);
    within_budget([&] {
      shown =
          show_order(context_, swapped, [this](const Job& job) { return shows_difference(job); });
    });
  }

  void compare_routes() {
    const auto conditions = [&](Scope& jobs) {
      return route_conditions(jobs, context_.indexed(0), context_.indexed(1));
    };
    Scope& every = context_.scope(Breadth::Every, Event::Either);
    for (const DiffCondition& condition : conditions(every)) {
      if (context_.possible(every, condition.differs) == Answer::No) continue;
      shown_[condition.what] = search([&](Scope& jobs) {
        const DiffConditions typed = conditions(jobs);
        return !typed.empty() && show_route(jobs, typed.front().differs);
      });
    }
  }

  // A job that both sides reject shows nothing, so it should pass somewhere.
  bool show_route(Scope& jobs, Term differs) {
    for (const std::size_t side : {1, 0}) {
      for (std::uint32_t i = 0; i < programs_[side]->candidates.size(); ++i) {
        if (show(jobs, terms_.all({differs, takes(context_.own_trial(jobs, i, side))})))
          return true;
      }
    }
    return false;
  }

  template <typename Seek>
  bool search(Seek seek) {
    for (const Event event : {Event::Submit, Event::Modify}) {
      for (const Breadth breadth : kTypedBreadths) {
        if (seek(context_.scope(breadth, event))) return true;
      }
    }
    return false;
  }

  void compare_on(Pair pair) {
    for (const Event event : {Event::Submit, Event::Modify}) {
      if (!has_edits(*programs_[0], event) && !has_edits(*programs_[1], event)) continue;
      Scope& jobs = context_.scope(Breadth::Every, event);
      Trial& before = context_.own_trial(jobs, pair[0], 0);
      // Not is_tried(): an edit may be what keeps the job off the candidate.
      settle(pair, edit_conditions, before, context_.own_trial(jobs, pair[1], 1),
             [&](Term goal, Depth depth) { return context_.possible(jobs, goal, depth); });
    }
    Trial& before = context_.any_trial(pair[0], 0);
    settle(pair, outcome_conditions, before, context_.any_trial(pair[1], 1),
           [&](Term goal, Depth depth) { return context_.possible(before, goal, depth); });
  }

  // Proves each condition false, or else looks for a job that shows it. What is cheap comes first.
  template <typename Possible>
  void settle(Pair pair, decltype(&edit_conditions) conditions_of, Trial& before, Trial& after,
              Possible possible) {
    const auto show_in = [&](Scope& jobs, const DiffCondition& open) {
      Trial& earlier = context_.own_trial(jobs, pair[0], 0);
      const DiffConditions typed = conditions_of(earlier, context_.own_trial(jobs, pair[1], 1));
      const auto same = std::ranges::find(typed, open.what, &DiffCondition::what);
      if (same == typed.end() || !show_on(pair, jobs, *same)) return false;
      if (!open.origin.empty()) origins_shown_.insert(open.origin);
      return shown_[open.what] = true;
    };
    DiffConditions left = conditions_of(before, after);
    std::erase_if(left, [&](const DiffCondition& open) {
      return (shown_.contains(open.what) && shown_[open.what]) ||
             possible(open.differs, Depth::Shallow) == Answer::No ||
             show_in(context_.scope(Breadth::Single, Event::Submit), open);
    });
    for (const DiffCondition& open : left) {
      if (origins_shown_.contains(open.origin)) continue;
      if (possible(open.differs, Depth::Deep) == Answer::No) continue;
      shown_[open.what] = false;
      search([&](Scope& jobs) { return show_in(jobs, open); });
    }
  }

  bool show_on(Pair pair, Scope& jobs, const DiffCondition& condition) {
    const auto taken = [&](std::size_t side, std::uint32_t candidate) {
      return takes(context_.own_trial(jobs, candidate, side));
    };
    if (!condition.refuser) {
      const Term either = terms_.any({taken(0, pair[0]), taken(1, pair[1])});
      if (show(jobs, terms_.all({condition.differs, either}))) return true;
      const Term tried = is_tried(context_.own_trial(jobs, pair[1], 1));
      return jobs.breadth == Breadth::Common && show(jobs, terms_.all({condition.differs, tried}));
    }
    const std::size_t side = *condition.refuser;
    const Term goal = terms_.all({condition.differs, taken(1 - side, pair[1 - side])});
    if (!show(jobs, goal)) return false;
    // That job may only have moved to another class. One that is refused outright matters more.
    const std::uint32_t partition = programs_[side]->candidates[pair[side]].partition;
    const std::vector<std::uint32_t>& rivals =
        context_.indexed(side).candidates_of_partition[partition];
    if (rivals.size() == 1 || rivals.size() > kMostRivals) return true;
    Term refused = goal;
    for (const std::uint32_t rival : rivals)
      refused = terms_.all({refused, terms_.no(taken(side, rival))});
    show(jobs, refused);
    return true;
  }

  std::array<const ir::Program*, 2> programs_;
  const Comparer& comparer_;
  SolverContext context_;
  Terms& terms_;
  std::map<Group, Difference> groups_;
  // Whatever was not proved alike, and whether a job shows that it differs.
  std::map<std::string, bool> shown_;
  std::set<std::string> origins_shown_;
};

}  // namespace

Comparison compare(const ir::Program& before, const ir::Program& after, const Comparer& comparer,
                   std::int64_t today) {
  // Making an example simpler could take it into the past.
  const Comparer from_today = [&](const Job& job) {
    const bool is_past = job.numbers.contains(Field::now) && job.numbers.at(Field::now) < today;
    return is_past ? std::vector<Difference>() : comparer(job);
  };
  return Differ(before, after, from_today, today).run();
}

}  // namespace gpol::analysis
