#include "engine/decide/narrowing.hpp"

#include <algorithm>

namespace gpol::engine {
namespace {

void drop_passed(std::span<Trial> trials) {
  for (Trial& trial : trials) {
    if (trial.outcome == Outcome::Passed) trial.outcome = Outcome::Dropped;
  }
}

// The pool's node count, with Deliberation::members in the order of the trials that `joins` takes.
template <typename Joins>
std::optional<std::int64_t> count_pool(CandidateEvaluator& evaluator, std::span<Trial> partition,
                                       Joins joins) {
  Deliberation& state = evaluator.state;
  state.members.clear();
  const std::int64_t* edited = nullptr;
  for (const Trial& trial : partition) {
    if (!joins(trial)) continue;
    state.members.push_back({state.candidate(trial).node, trial.placed});
    edited = trial.edited;
  }
  if (state.members.size() < 2) return std::nullopt;
  return state.pool.count_nodes(state.matcher(evaluator.component, edited).first, state.members);
}

bool is_spare(const Trial& trial) { return trial.outcome == Outcome::Spare; }

// A pool that only its denied classes would complete is refused for the rules that they break.
void blame_denied_members(CandidateEvaluator& evaluator, std::span<Trial> partition) {
  const auto is_short = [](const Trial& trial) {
    return trial.outcome == Outcome::Denied && trial.fit() == Fit::TooFewNodes;
  };
  if (std::ranges::none_of(partition, is_short)) return;
  const auto joins = [&](const Trial& trial) { return is_spare(trial) || is_short(trial); };
  if (!count_pool(evaluator, partition, joins)) return;
  for (Trial& trial : partition) trial.pooled = trial.pooled || is_short(trial);
}

class Narrower {
 public:
  Narrower(CandidateEvaluator& evaluator, std::span<Trial> trials, Trial& lead)
      : evaluator_(evaluator), state_(evaluator.state), trials_(trials), lead_(lead) {}

  bool run() {
    pool_all();
    if (evaluator_.program.cluster.all_candidates &&
        std::ranges::any_of(trials_, holds_but_fails)) {
      drop_passed(trials_);
      return false;
    }
    if (evaluator_.tables.has_several_types) pin_type();
    if (evaluator_.program.rules_read_placement) cap_node_range(evaluator_, trials_);
    if (any_is(trials_, Outcome::Denied)) {
      drop_divided_classes();
      drop_unsafe_partitions();
    }
    return any_is(trials_, Outcome::Passed);
  }

 private:
  static bool holds_but_fails(const Trial& trial) {
    return trial.outcome == Outcome::Denied && (trial.pooled || trial.fit() == Fit::Fits);
  }

  void pool_all() {
    if (!any_is(trials_, Outcome::Spare)) return;
    for_each_partition(evaluator_, trials_,
                       [&](std::span<Trial> partition) { pool_partition(evaluator_, partition); });
  }

  [[nodiscard]] bool can_exclude(const Trial& trial) const {
    const Matcher& matcher = state_.matcher(evaluator_.component, trial.edited).first;
    return !evaluator_.node_class(trial).hosts.empty() &&
           matcher.match(state_.candidate(trial).node).required == 0;
  }

  [[nodiscard]] ir::Handle type_of(const Trial& trial) const {
    return state_.candidate(trial).constants[index(Constant::gpu_type)];
  }

  // The rule for which some class passes with the lead's type and fails with another, or has such
  // a mixture and cannot be excluded.
  [[nodiscard]] std::optional<std::uint32_t> rule_calling_for_pin() const {
    std::optional<std::uint32_t> rule;
    for_each_class(evaluator_, trials_, [&](std::span<Trial> types) {
      const auto denied = std::ranges::find(types, Outcome::Denied, &Trial::outcome);
      if (rule || denied == types.end()) return;
      for (const Trial& trial : types) {
        const bool usable = trial.outcome == Outcome::Passed || is_spare(trial);
        if (usable && (type_of(trial) == type_of(lead_) || !can_exclude(trial))) {
          rule = state_.first_denial(*denied);
        }
      }
    });
    return rule;
  }

  // The pin holds for the whole job, so every candidate is examined again.
  void pin_type() {
    const Component& component = evaluator_.component;
    std::int64_t* const fixed = lead_.edited;
    if (state_.field(component, fixed, Field::gpu_type) != kUnset ||
        state_.field(component, fixed, Field::several_gpu_types) != 0) {
      return;
    }
    const std::optional<std::uint32_t> rule = rule_calling_for_pin();
    if (!rule) return;
    std::int64_t* const pinned = state_.pinned_frames.data() + lead_.component * kFields.size();
    std::copy_n(fixed, kFields.size(), pinned);
    const Candidate& candidate = state_.candidate(lead_);
    if (candidate.constants[index(Constant::typed_gpus)] == 0) return;

    for (const Trial& type :
         std::span(&lead_, evaluator_.node_class(lead_).gpus.size() - candidate.gpu)) {
      pinned[index(Field::gpu_type)] = type_of(type);
      examine_all(pinned);
      if (any_is(trials_, Outcome::Passed)) {
        evaluator_.ruling.pinned_type = type_of(type);
        evaluator_.ruling.pin_rule = *rule;
        return;
      }
    }
    examine_all(fixed);
  }

  void examine_all(std::int64_t* edited) {
    for (Trial& trial : trials_) evaluator_.examine(trial, edited, evaluator_.ruling.edits);
    pool_all();
  }

  // Hosts are excluded whole, so one denied GPU type takes the others of its class along, and a
  // pool goes with any of its members.
  void drop_divided_classes() {
    for_each_partition(evaluator_, trials_, [&](std::span<Trial> partition) {
      for_each_class(evaluator_, partition, [&](std::span<Trial> types) {
        if (!any_is(types, Outcome::Denied) || !any_is(types, Outcome::Passed)) return;
        drop_passed(std::ranges::any_of(types, &Trial::pooled) ? partition : types);
      });
    });
  }

  template <typename Blocks>
  [[nodiscard]] static bool is_blocked(std::span<Trial> partition, Blocks blocks) {
    return any_is(partition, Outcome::Passed) &&
           std::ranges::any_of(partition, [&](const Trial& trial) {
             return trial.outcome == Outcome::Denied && blocks(trial);
           });
  }

  // A partition goes if it has a denied class that cannot be excluded: one without hosts, one that
  // the job names, or one that passes in another partition. Later partitions give way first.
  void drop_unsafe_partitions() {
    for_each_partition(evaluator_, trials_, [&](std::span<Trial> partition) {
      if (is_blocked(partition, [&](const Trial& trial) { return !can_exclude(trial); })) {
        drop_passed(partition);
      }
    });
    if (evaluator_.first_partition(trials_).size() == trials_.size()) return;

    std::vector<std::uint32_t>& passed = state_.partitions_passed;
    passed.resize(std::max(passed.size(), evaluator_.program.cluster.nodes.size()));
    const auto passes_of = [&](const Trial& trial) -> std::uint32_t& {
      return passed[state_.candidate(trial).node];
    };
    for (const Trial& trial : trials_) passes_of(trial) = 0;
    for (const Trial& trial : trials_) passes_of(trial) += trial.outcome == Outcome::Passed ? 1 : 0;

    for (std::span<Trial> rest = trials_; !rest.empty();) {
      const std::uint32_t last = state_.candidate(rest.back()).partition;
      const std::vector<std::uint32_t>& first = evaluator_.tables.first_candidate;
      const std::span<Trial> partition = rest.last(first[last + 1] - first[last]);
      rest = rest.first(rest.size() - partition.size());
      if (!is_blocked(partition, [&](const Trial& trial) { return passes_of(trial) > 0; }))
        continue;
      for (const Trial& trial : partition) {
        passes_of(trial) -= trial.outcome == Outcome::Passed ? 1 : 0;
      }
      drop_passed(partition);
    }
  }

  CandidateEvaluator& evaluator_;
  Deliberation& state_;
  std::span<Trial> trials_;
  Trial& lead_;
};

}  // namespace

void pool_partition(CandidateEvaluator& evaluator, std::span<Trial> partition) {
  if (any_is(partition, Outcome::Passed)) return;
  while (const std::optional<std::int64_t> nodes = count_pool(evaluator, partition, is_spare)) {
    auto member = evaluator.state.members.begin();
    bool stable = true;
    for (Trial& trial : partition) {
      if (!is_spare(trial) || !(member++)->used) continue;
      evaluator.examine_on(trial, *nodes, true);
      if (trial.outcome != Outcome::Passed) stable = false;
    }
    if (stable || evaluator.has_faulted()) return;
    // The rest may still hold the job without the classes that failed.
    for (Trial& trial : partition) {
      if (trial.outcome == Outcome::Passed) evaluator.examine(trial, trial.edited, trial.edits);
    }
  }
  blame_denied_members(evaluator, partition);
}

bool narrow(CandidateEvaluator& evaluator, std::span<Trial> trials, Trial& lead) {
  return Narrower(evaluator, trials, lead).run();
}

}  // namespace gpol::engine
