// Partitions that one rule closes, and node classes that no job can reach.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/lints/linter.hpp"
#include "analysis/sample_jobs.hpp"

namespace gpol::analysis {
namespace {

void lint_partition(Linter& linter, std::uint32_t which) {
  const Partition& partition = linter.program.cluster.partitions[which];
  const Candidates& candidates = linter.context.indexed().candidates_of_partition[which];
  // A rule that rejects every job rejects the plainest.
  const Observation plainest = linter.observe(job_in(partition.name));
  if (plainest.attempts.empty()) return;
  for (const ir::Event& event : plainest.attempts.front().events) {
    if (event.kind != ir::EventKind::Deny) continue;
    const auto escapes = [&](Trial& trial) {
      return linter.terms.all({linter.terms.no(trial.fires(event.id)), trial.fits()});
    };
    if (!linter.never(candidates, escapes)) continue;
    const ir::Rule& rule = linter.program.rules[event.id];
    std::vector<Label> labels{{rule.span, "no job meets this"},
                              {partition.span, "so this is closed"}};
    if (!linter.is_own(rule.span)) std::swap(labels[0], labels[1]);
    linter.warn(
        Code::ClosedPartition,
        fmt::format("rule `{}` rejects every job of partition \"{}\"", rule.name, partition.name),
        labels, "correct the rule, or keep it from this partition with `when`");
    linter.closed[which] = true;
  }
}

void lint_class(Linter& linter, const NodeClass& node, Candidates candidates) {
  const std::string message = fmt::format("no job can reach node class \"{}\"", node.name);
  if (candidates.empty()) {
    linter.warn(Code::UnreachableClass, message, {{node.span, "it is in no partition"}},
                "add it to the `nodes` of a partition");
    return;
  }
  const auto is_closed = [&](std::uint32_t candidate) -> bool {
    return linter.closed[linter.program.candidates[candidate].partition];
  };
  if (std::ranges::all_of(candidates, is_closed)) return;
  if (!linter.never(candidates, [](Trial& trial) { return trial.passes(); })) return;
  linter.warn(Code::UnreachableClass, message,
              {{node.span, "every job is rejected here, or does not fit"}},
              "`gpolc explain` shows why, for a job that should run here");
}

}  // namespace

void lint_reach(Linter& linter) {
  const Cluster& cluster = linter.program.cluster;
  for (std::uint32_t i = 0; i < cluster.partitions.size() && !linter.program.rules.empty(); ++i) {
    if (!linter.seen.partition_passed[i]) linter.ask([&] { lint_partition(linter, i); });
  }
  std::vector<Candidates> of_class(cluster.nodes.size());
  for (const std::uint32_t candidate : linter.everywhere) {
    of_class[linter.program.candidates[candidate].node].push_back(candidate);
  }
  for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
    if (!linter.seen.passed_on[i])
      linter.ask([&] { lint_class(linter, cluster.nodes[i], of_class[i]); });
  }
}

}  // namespace gpol::analysis
