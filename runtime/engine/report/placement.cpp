#include "engine/report/placement.hpp"

#include <algorithm>

#include "support/input_limits.hpp"

namespace gpol::engine {
namespace {

std::vector<std::int64_t> fill_nodes(const Trial& trial, std::int64_t total, std::int64_t least,
                                     std::int64_t most) {
  const std::int64_t nodes = std::min<std::int64_t>(trial[Placed::nodes], limits::kHosts);
  least = std::min(least, most);
  std::int64_t extra = std::max<std::int64_t>(total - nodes * least, 0);
  std::vector<std::int64_t> shares(static_cast<std::size_t>(nodes), least);
  for (std::int64_t& share : shares) {
    const std::int64_t taken = std::min(extra, most - least);
    share += taken;
    extra -= taken;
  }
  return shares;
}

}  // namespace

std::vector<std::int64_t> tasks_by_node(const Trial& trial) {
  return fill_nodes(trial, trial[Placed::tasks], trial[Placed::min_tasks_per_node],
                    trial[Placed::tasks_per_node]);
}

std::vector<std::int64_t> gpus_by_node(const Trial& trial) {
  return fill_nodes(trial, trial[Placed::gpus], 1, trial[Placed::gpus_per_node]);
}

Bound bound_of(CandidateEvaluator& evaluator, std::span<const Trial> partition,
               const Trial& trial) {
  Bound bound;
  for (const Trial& other : partition) {
    if (!other.is_usable()) continue;
    for_each_allocation(evaluator, other, Allocations::Extremes, [&](const Trial& allocation) {
      if (&other != &trial && allocation[Placed::nodes] == 1) return true;
      const auto raise = [&](std::int64_t& most, Placed slot) {
        most = std::max(most, allocation[slot]);
      };
      raise(bound.nodes, Placed::nodes);
      raise(bound.held.cpus, Placed::held_cpus);
      raise(bound.held.cores, Placed::held_cores);
      raise(bound.held.gpus, Placed::held_gpus);
      raise(bound.held.memory_mib, Placed::memory);
      return true;
    });
  }
  return bound;
}

Placement placement_of(const ir::Program& program, const Trial& trial) {
  const Candidate& candidate = program.candidates[trial.candidate];
  const NodeClass& node = program.cluster.nodes[candidate.node];
  const bool has_gpus = trial[Placed::held_gpus] > 0 && !node.gpus.empty();
  const std::int64_t time = trial[Placed::time];
  const std::int64_t memory = trial[Placed::memory];
  return {.partition = program.cluster.partitions[candidate.partition].name,
          .node = node.name,
          .gpu_type = has_gpus ? node.gpus[candidate.gpu].name : "",
          .exact = trial[Placed::exact] != 0,
          .nodes = trial[Placed::nodes],
          .tasks = trial[Placed::tasks],
          .tasks_per_node = tasks_by_node(trial),
          .asked = {trial[Placed::cpus], trial[Placed::cores], trial[Placed::gpus], memory},
          .held = {trial[Placed::held_cpus], trial[Placed::held_cores], trial[Placed::held_gpus],
                   memory},
          .time_min = time == kUnlimited ? std::nullopt : std::optional(time),
          .component = trial.component};
}

}  // namespace gpol::engine
