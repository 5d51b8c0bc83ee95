// Says what narrowing did to an accepted job, and which rules called for it.
#include <fmt/format.h>

#include <map>
#include <set>

#include "engine/decide/blame.hpp"
#include "engine/report/findings.hpp"
#include "engine/report/write_report.hpp"

namespace gpol::engine {
namespace {

class NarrowingReasons {
 public:
  NarrowingReasons(CandidateEvaluator& evaluator, Report& report)
      : evaluator_(evaluator),
        outcome_(evaluator.outcome),
        result_(evaluator.result),
        narrowings_(report.narrowings),
        position_(evaluator.position) {}

  void write(const Request& narrowed) {
    std::map<std::uint32_t, Rules> excluded;  // by node class
    for_each_partition(evaluator_, result_.trials, [&](std::span<Trial> partition) {
      if (!any_is(partition, TrialStatus::Passed)) {
        add_partition(partition);
        return;
      }
      for (const Trial& trial : partition) {
        if (trial.status == TrialStatus::Denied) {
          add_broken(trial, excluded[evaluator_.candidate(trial).node]);
        }
      }
    });
    for (const auto& [node, rules] : excluded) {
      const std::string& hosts = evaluator_.tables.host_lists[node];
      add(Narrowing::Kind::Exclude, hosts, "excluded " + hosts, rules);
    }
    if (result_.pinned_type != kUnset) {
      const std::string type(outcome_.symbols.text(result_.pinned_type));
      add(Narrowing::Kind::GpuType, type, "set the GPU type to " + type, {result_.pin_rule});
    }
    if (result_.caps_nodes()) add_node_range(narrowed);
  }

 private:
  using Rules = std::set<std::uint32_t>;

  void add_cap_rules(Rules& rules) const {
    if (result_.least_nodes != 0) rules.insert(result_.least_rule);
    if (result_.most_nodes != 0) rules.insert(result_.most_rule);
  }

  void add_broken(const Trial& trial, Rules& rules) const {
    // A class is also denied where a rule faults on it, or too many node counts are left to try.
    if (outcome_.first_denial(trial) == kNoRule) rules.insert(kNoRule);
    for (const ir::Event& event : outcome_.events_in(trial.events)) {
      if (event.kind == ir::EventKind::Deny) rules.insert(event.id);
    }
  }

  void add_node_range(const Request& narrowed) {
    const std::int64_t least = narrowed.number(Field::nodes);
    const std::int64_t most = narrowed.number(Field::max_nodes);
    const std::string range =
        most > least ? fmt::format("{}-{}", least, most) : fmt::to_string(least);
    Rules rules;
    add_cap_rules(rules);
    const std::string change = "set the node count to " + range;
    if (result_.pins_nodes) {
      narrowings_.push_back(
          {Narrowing::Kind::Nodes, range, {}, change + ", as Slurm could add nodes", position_});
    } else {
      add(Narrowing::Kind::Nodes, range, change, rules);
    }
  }

  void add_partition(std::span<Trial> partition) {
    const std::string& name = evaluator_.outcome.program->cluster
                                  .partitions[evaluator_.candidate(partition.front()).partition]
                                  .name;
    const std::string change = "left out partition " + name;
    Rules rules;
    for (const Trial& trial : partition) {
      if (trial.status == TrialStatus::Denied) add_broken(trial, rules);
    }
    const auto was_capped = [](const Trial& trial) { return trial.counts.fewest > 0; };
    if (rules.empty() && std::ranges::any_of(partition, was_capped)) add_cap_rules(rules);
    if (rules.empty() && any_is(partition, TrialStatus::Dropped)) {
      narrowings_.push_back({Narrowing::Kind::Partition,
                             name,
                             {},
                             change + ", as Slurm would mix its defaults and limits with another's",
                             position_});
    } else if (!rules.empty()) {
      add(Narrowing::Kind::Partition, name, change, rules);
    } else if (result_.route == nullptr) {
      // A route is expected to list partitions that cannot hold every job; a user may not know.
      Trial* nearest = nullptr;
      for (Trial& trial : partition) {
        if (trial.is_placed() && (nearest == nullptr || is_nearer(outcome_, trial, *nearest))) {
          nearest = &trial;
        }
      }
      const Problem why =
          word_obstacle(evaluator_, nearest == nullptr ? partition.front() : *nearest);
      narrowings_.push_back(
          {Narrowing::Kind::Partition, name, {why.rule}, change + ": " + why.message, position_});
    }
  }

  void add(Narrowing::Kind kind, const std::string& value, const std::string& change,
           const Rules& rules) {
    std::vector<std::string> names;
    for (const std::uint32_t rule : rules) {
      if (rule != kNoRule) names.push_back(evaluator_.outcome.program->rules[rule].name);
    }
    const std::string why = names.empty()
                                ? "as the rules could not be checked otherwise"
                                : fmt::format("to keep rule{} {}", names.size() == 1 ? "" : "s",
                                              fmt::join(names, ", "));
    narrowings_.push_back({kind, value, names, change + ", " + why, position_});
  }

  CandidateEvaluator& evaluator_;
  Outcome& outcome_;
  const ComponentOutcome& result_;
  std::vector<Narrowing>& narrowings_;
  std::uint32_t position_;
};

}  // namespace

void add_narrowings(CandidateEvaluator& evaluator, const Request& narrowed, Report& report) {
  NarrowingReasons(evaluator, report).write(narrowed);
}

}  // namespace gpol::engine
