// The engine goes by the order of the candidates in five places, all in runtime/engine/decide: the
// first that passes fixes the edits and the pinned GPU type; earlier ones have their say first on
// the node range; later partitions give way first; and a pool takes equal offers in order.
#include "analysis/diff/order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/diff/conditions.hpp"
#include "analysis/sample_jobs.hpp"
#include "support/input_limits.hpp"

namespace gpol::analysis {
namespace {

constexpr std::size_t kSwapsSampled = 32;
constexpr std::size_t kSwapsSearched = 6;

// Of two candidates of one program.
Term edits_differ(Trial& a, Trial& b) {
  std::vector<Term> ways;
  for (const DiffCondition& condition : edit_conditions(a, b)) ways.push_back(condition.differs);
  return a.terms.any_of(ways);
}

class OrderProver {
 public:
  explicit OrderProver(SolverContext& context)
      : context_(context),
        terms_(context.terms),
        indexed_(context.indexed(1)),
        program_(indexed_.program),
        jobs_(context.scope(Breadth::Every, Event::Either)) {}

  bool may_matter(std::span<const CandidatePair> swapped) {
    // Hard limits go by the order in more places, which this does not follow.
    if (program_.cluster.hard_limits) return true;
    if (edits_vary() || (indexed_.pins_types && any_candidate(&OrderProver::may_deny))) return true;
    const bool caps_range = program_.rules_read_placement && any_candidate(&OrderProver::may_cap);
    return std::ranges::any_of(swapped, [&](CandidatePair pair) {
      const auto [a, b] = pair;
      const bool together = partition_of(a) == partition_of(b);
      if (together && pool_may_differ(a, b)) return true;
      const bool compete = caps_range || (!together && may_give_way(partition_of(a)) &&
                                          may_give_way(partition_of(b)));
      return compete && possible({trial(a, "first").passes(), trial(b, "second").passes()});
    });
  }

 private:
  [[nodiscard]] std::uint32_t partition_of(std::uint32_t candidate) const {
    return program_.candidates[candidate].partition;
  }

  bool possible(std::initializer_list<Term> truths) {
    const Term goal = terms_.all(truths);
    return context_.possible(jobs_, goal, Depth::Shallow) != Answer::No &&
           context_.possible(jobs_, goal) != Answer::No;
  }

  bool any_candidate(bool (OrderProver::*test)(std::uint32_t)) {
    for (std::uint32_t i = 0; i < program_.candidates.size(); ++i) {
      if ((this->*test)(i)) return true;
    }
    return false;
  }

  // With any edits. Trials of two roles may have any two node counts; without one, it is idle.
  Trial& trial(std::uint32_t candidate, const std::string& role = "") {
    if (const auto found = trials_.find({candidate, role}); found != trials_.end()) {
      return found->second;
    }
    const ScopedCandidate where{jobs_, indexed_, candidate};
    Edited edited{jobs_.request};
    for (const Field field : program_.edited_fields) {
      edited.fields[index(field)] = jobs_.any_value("edited", field);
    }
    WalkSlots walk{.matches = terms_.truth(true)};
    for (std::uint32_t i = index(Placed::walk_available); i < kPlaced.size(); ++i) {
      const Placed slot{i};
      const bool of_job = slot == Placed::walk_required || slot == Placed::walk_counted;
      const bool of_class = slot == Placed::walk_available || slot == Placed::walk_mixed;
      const std::string owner = of_job ? "" : of_class ? "class " + where.node().name : role;
      Wide most = slot == Placed::walk_available ? where.node().count : kPlaced[i].largest;
      if (role.empty() && (slot == Placed::walk_nodes || slot == Placed::walk_pooled)) most = 0;
      walk.slots[i] = terms_.unknown(fmt::format("order {} {}", i, owner), {0, most});
    }
    return trials_.try_emplace({candidate, role}, where, std::move(edited), walk).first->second;
  }

  // Any candidate may come to fix the edits once narrowing has dropped another, so all must agree.
  bool edits_vary() {
    if (program_.edits.empty()) return false;
    Scope& jobs = context_.scope(Breadth::Every, Event::Submit);
    for (std::uint32_t i = 0; i < program_.candidates.size(); ++i) {
      for (std::uint32_t other = 0; other < i; ++other) {
        context_.budget.spend(std::ssize(kFields));
        Trial& a = context_.own_trial(jobs, other, 1);
        Trial& b = context_.own_trial(jobs, i, 1);
        const Term differ = edits_differ(a, b);
        if (terms_.known(differ) == 0) continue;
        const Term goal = terms_.all({differ, edits_may_matter(a), edits_may_matter(b)});
        if (context_.possible(jobs, goal) != Answer::No) return true;
      }
    }
    return false;
  }

  bool may_deny(std::uint32_t candidate) {
    return possible({trial(candidate, "first").is_denied()});
  }

  // It passes on one node count and not on another, or the search for such a count gives up.
  bool may_cap(std::uint32_t candidate) {
    Trial& first = trial(candidate, "first");
    std::int64_t nodes = 0;
    for (const std::uint32_t node : first.where.partition().nodes) {
      nodes += program_.cluster.nodes[node].count;
    }
    Trial& second = trial(candidate, "second");
    const Term fails = terms_.any({second.is_denied(), second.has_faulted_rule()});
    return nodes > limits::kNodeCountsTried || possible({first.passes(), second.fits(), fails});
  }

  // One of its classes passes, while one that is also in another partition is denied.
  bool may_give_way(std::uint32_t partition) {
    if (const auto found = gives_way_.find(partition); found != gives_way_.end()) {
      return found->second;
    }
    const std::vector<std::uint32_t>& own = indexed_.candidates_of_partition[partition];
    return gives_way_[partition] = std::ranges::any_of(own, [&](std::uint32_t denied) {
             const auto shares_it = [&](const Candidate& other) {
               return other.node == program_.candidates[denied].node &&
                      other.partition != partition;
             };
             return std::ranges::any_of(program_.candidates, shares_it) &&
                    std::ranges::any_of(own, [&](std::uint32_t passing) {
                      Trial& refusing = trial(denied, "first");
                      return passing != denied &&
                             possible({refusing.is_denied(), refusing.nearly_fits(),
                                       trial(passing, "second").passes()});
                    });
           });
  }

  // A pool reads the job's needs from its first member. Which of two equal offers it takes shows
  // only if the job counts features, or names more hosts than it can have.
  bool pool_may_differ(std::uint32_t first, std::uint32_t second) {
    Trial& a = trial(first);
    Trial& b = trial(second);
    const auto is_short = [&](Trial& each) {
      return terms_.all({each.nearly_fits(), terms_.no(each.fits())});
    };
    const auto differ = [&](Placed slot) { return terms_.differ(a[slot], b[slot]); };
    const auto is_enough = [&](Trial& each) {
      const auto within = [&](Term nodes) {
        return terms_.at_most(nodes, each[Placed::nodes_high]);
      };
      const auto nodes_for = [&](Placed needed, Placed offered) {
        return terms_.op(ir::Op::CeilDiv, each[needed], each[offered]);
      };
      return terms_.all({terms_.at_most(each[Placed::nodes_high], each[Placed::walk_available]),
                         within(each[Placed::nodes_low]),
                         within(nodes_for(Placed::needed_cpus, Placed::offered_cpus)),
                         within(nodes_for(Placed::needed_gpus, Placed::offered_gpus))});
    };
    const bool has_features = std::ranges::any_of(
        program_.cluster.nodes, [](const NodeClass& node) { return !node.features.empty(); });
    const Term counts = terms_.positive(a[Placed::walk_counted]);
    // Of two classes, both are used unless the hosts of one are enough.
    const Term leaves_one_out = terms_.any(
        {terms_.truth(a.where.partition().nodes.size() > 2), is_enough(a), is_enough(b)});
    // A host that is not declared may be of any class that declares none.
    const auto lacks_hosts = [&](std::uint32_t node) {
      return program_.cluster.nodes[node].host_names.empty();
    };
    const Term most_named = std::ranges::count_if(a.where.partition().nodes, lacks_hosts) > 1
                                ? terms_.number(0)
                                : a[Placed::nodes_high];
    const Term picks =
        terms_.all({terms_.less(most_named, a[Placed::walk_required]), leaves_one_out});
    const Term tie =
        terms_.no(terms_.any({differ(Placed::offered_cpus), differ(Placed::offered_gpus)}));
    const Term both =
        terms_.all({is_short(a), is_short(b), terms_.implies(counts, terms_.truth(has_features))});
    return possible({both, tie, terms_.any({counts, picks})}) ||
           std::ranges::any_of(
               std::array{Placed::needed_cpus, Placed::needed_gpus, Placed::nodes_low,
                          Placed::nodes_high, Placed::prefers_most},
               [&](Placed slot) { return possible({differ(slot), both}); });
  }

  SolverContext& context_;
  Terms& terms_;
  const IndexedProgram& indexed_;
  const ir::Program& program_;
  Scope& jobs_;
  std::map<std::pair<std::uint32_t, std::string>, Trial> trials_;
  std::map<std::uint32_t, bool> gives_way_;
};

class OrderSearch {
 public:
  OrderSearch(SolverContext& context, CandidatePair pair, const Confirm& confirm)
      : context_(context),
        terms_(context.terms),
        program_(context.indexed(1).program),
        pair_(pair),
        confirm_(confirm) {}

  bool try_samples() {
    std::vector<Job> jobs = sample_jobs(program_.cluster, partition(0));
    if (&partition(0) != &partition(1)) {
      std::ranges::move(sample_jobs(program_.cluster, partition(1)), std::back_inserter(jobs));
    }
    return std::ranges::any_of(jobs, [this](const Job& job) { return shows(job); });
  }

  bool solve(Scope& jobs) {
    Trial& a = context_.own_trial(jobs, pair_[0], 1);
    Trial& b = context_.own_trial(jobs, pair_[1], 1);
    const Term both_pass = terms_.all({a.matches, b.matches, a.passes(), b.passes()});
    const auto seek = [&](Term goal) {
      const Confirm confirm = [this](const Job& job) { return shows(job); };
      return context_.example(jobs, terms_.all({goal, both_pass}), confirm).has_value();
    };
    if (seek(edits_differ(a, b))) return true;
    if (program_.rules_read_placement && (seek(fails_on(a, b)) || seek(fails_on(b, a))))
      return true;
    if (jobs.breadth != Breadth::Single || &partition(0) != &partition(1)) return false;
    Term allowed = both_pass;
    for (const std::uint32_t member :
         a.where.indexed.candidates_of_partition[a.where.candidate().partition]) {
      allowed = terms_.all({allowed, terms_.no(context_.own_trial(jobs, member, 1).is_denied())});
    }
    const Confirm in_a_pool = [this](const Job& job) { return shows(choosing_hosts(job)); };
    return context_.example(jobs, allowed, in_a_pool).has_value();
  }

 private:
  [[nodiscard]] const Partition& partition(std::size_t which) const {
    return program_.cluster.partitions[program_.candidates[pair_[which]].partition];
  }

  bool shows(Job job) {
    job.lists[Field::partitions] = {{partition(0).name}};
    if (&partition(0) != &partition(1)) job.lists[Field::partitions].push_back({partition(1).name});
    return confirm_(job);
  }

  // With every host to choose from, and more nodes than any class has.
  [[nodiscard]] Job choosing_hosts(Job job) const {
    std::vector<std::string> hosts;
    std::int64_t most = 0;
    for (const std::uint32_t position : partition(0).nodes) {
      const NodeClass& node = program_.cluster.nodes[position];
      if (!node.hosts.empty()) hosts.push_back(node.hosts);
      most = std::max(most, node.count);
    }
    job.numbers = {
        {Field::nodes, most + 1}, {Field::max_nodes, most + 1}, {Field::tasks_per_node, 1}};
    job.texts[Field::nodelist] = fmt::to_string(fmt::join(hosts, ","));
    return job;
  }

  // `capped` breaks a rule on the larger node count of `other`.
  Term fails_on(Trial& capped, Trial& other) {
    Trial wider = capped.on_nodes(other[Placed::fewest_nodes]);
    return terms_.all({terms_.less(capped[Placed::nodes], other[Placed::fewest_nodes]),
                       wider.fits(), wider.is_denied()});
  }

  SolverContext& context_;
  Terms& terms_;
  const ir::Program& program_;
  CandidatePair pair_;
  const Confirm& confirm_;
};

}  // namespace

std::vector<CandidatePair> swapped_candidates(const ir::Program& after,
                                              std::span<const CandidatePair> paired) {
  std::vector<CandidatePair> swapped;
  if (std::ranges::is_sorted(paired)) return swapped;
  for (std::size_t i = 0; i < paired.size(); ++i) {
    for (const CandidatePair earlier : paired.first(i)) {
      // Under hard limits the job or its route gives the order of the partitions.
      const bool compete =
          !after.cluster.hard_limits ||
          after.candidates[earlier[1]].partition == after.candidates[paired[i][1]].partition;
      if (compete && earlier[0] > paired[i][0]) swapped.push_back({earlier[1], paired[i][1]});
    }
  }
  return swapped;
}

bool order_may_matter(SolverContext& context, std::span<const CandidatePair> swapped) {
  return OrderProver(context).may_matter(swapped);
}

bool show_order(SolverContext& context, std::span<const CandidatePair> swapped,
                const Confirm& confirm) {
  const auto for_some = [&](std::size_t most, const auto& attempt) {
    return std::ranges::any_of(
        swapped.first(std::min(most, swapped.size())),
        [&](CandidatePair pair) { return attempt(OrderSearch(context, pair, confirm)); });
  };
  return for_some(kSwapsSampled, [](OrderSearch search) { return search.try_samples(); }) ||
         std::ranges::any_of(kTypedBreadths, [&](Breadth breadth) {
           Scope& jobs = context.scope(breadth, Event::Submit);
           return for_some(kSwapsSearched, [&](OrderSearch search) { return search.solve(jobs); });
         });
}

}  // namespace gpol::analysis
