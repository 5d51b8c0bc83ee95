// Compares the partitions, and the cluster's settings that bear on all of them.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "drift/difference.hpp"
#include "import/gpol_text.hpp"
#include "schema/frame.hpp"

namespace gpol::drift {
namespace {

enum class Bearing { Most, Least, Default };

struct PartitionFigure {
  const char* name;
  std::optional<std::int64_t> Partition::* member;
  std::string (*literal)(std::int64_t);
  Bearing bearing;
};

std::string whole_literal(std::int64_t number) { return std::to_string(number); }

constexpr auto kPartitionFigures = [] {
  using enum Bearing;
  using importer::memory_literal;
  using importer::time_literal;
  using P = Partition;
  return std::to_array<PartitionFigure>({
      {"max_time", &P::max_time, time_literal, Most},
      {"default_time", &P::default_time, time_literal, Default},
      {"min_nodes", &P::min_nodes, whole_literal, Least},
      {"max_nodes", &P::max_nodes, whole_literal, Most},
      {"max_cpus_per_node", &P::max_cpus_per_node, whole_literal, Most},
      {"max_memory_per_node", &P::max_memory_per_node, memory_literal, Most},
      {"max_memory_per_cpu", &P::max_memory_per_cpu, memory_literal, Default},
      {"default_memory_per_cpu", &P::default_memory_per_cpu, memory_literal, Default},
      {"default_memory_per_gpu", &P::default_memory_per_gpu, memory_literal, Default},
      {"default_memory_per_node", &P::default_memory_per_node, memory_literal, Default},
      {"default_cpus_per_gpu", &P::default_cpus_per_gpu, whole_literal, Default},
  });
}();

// Without the figures that only say what holds anyway.
Partition plainest_form(Partition partition) {
  if (partition.default_time == partition.max_time.value_or(kUnlimited)) {
    partition.default_time.reset();
  }
  if (partition.min_nodes == 1) partition.min_nodes.reset();
  return partition;
}

std::string truth_text(bool truth) { return truth ? "true" : "false"; }

void compare_figures(const Partition& policy, const Partition& slurm, Differences& found) {
  const Partition our_plainest = plainest_form(policy);
  const Partition their_plainest = plainest_form(slurm);
  for (const auto& [name, member, literal, bearing] : kPartitionFigures) {
    const std::optional<std::int64_t> ours = policy.*member;
    const std::optional<std::int64_t> theirs = slurm.*member;
    if (ours == theirs || our_plainest.*member == their_plainest.*member) continue;
    const bool stricter =
        bearing == Bearing::Least ? ours > theirs : ours && (!theirs || ours < theirs);
    add_changed(found,
                {"limit", policy.name, "", name, ours ? literal(*ours) : "",
                 theirs ? literal(*theirs) : ""},
                bearing == Bearing::Default ? kMisjudges
                : stricter                  ? kRefusesMore
                                            : kAcceptsMore);
  }
  if (policy.whole_nodes != slurm.whole_nodes) {
    add_changed(found,
                {"limit", policy.name, "", "whole_nodes", truth_text(policy.whole_nodes),
                 truth_text(slurm.whole_nodes)},
                kMisjudges);
  }
}

void compare_settings(const Cluster& policy, const Cluster& slurm, Differences& found) {
  const auto compare = [&](const char* name, auto text_of, std::string_view effect) {
    if (text_of(policy) == text_of(slurm)) return;
    add_changed(found, {"cluster", "", "", name, text_of(policy), text_of(slurm)}, effect);
  };
  compare(
      "default_partition",
      [](const Cluster& side) {
        return side.default_partition ? side.partitions[*side.default_partition].name : "";
      },
      "a job that names no partition is not decided for the one that Slurm would give it");
  compare(
      "schedules_memory", [](const Cluster& side) { return truth_text(side.schedules_memory); },
      policy.schedules_memory ? kRefusesMore : kAcceptsMore);
  compare(
      "allocation_unit",
      [](const Cluster& side) {
        return std::string(kAllocationUnits[static_cast<std::size_t>(side.allocation_unit)]);
      },
      kMisjudges);
  const auto has_minimum = [](const Cluster& side) {
    return std::ranges::any_of(side.partitions, [](auto& each) { return each.min_nodes > 1; });
  };
  if (has_minimum(policy) && has_minimum(slurm)) {
    compare(
        "enforces_min_nodes",
        [](const Cluster& side) { return truth_text(side.enforces_min_nodes); },
        policy.enforces_min_nodes ? kRefusesMore : kAcceptsMore);
  }
}

}  // namespace

void compare_partitions(const Cluster& policy, const Cluster& slurm, Differences& found) {
  for (const Partition& theirs : slurm.partitions) {
    if (theirs.nodes.empty()) continue;
    if (const Partition* ours = find_with_nodes(policy, theirs.name)) {
      compare_figures(*ours, theirs, found);
      continue;
    }
    found.push_back({"partition", theirs.name, "", "partition", "", theirs.name,
                     fmt::format("partition {}: it has nodes only in Slurm, so the policy refuses "
                                 "every job for it",
                                 theirs.name)});
  }
  for (const Partition& ours : policy.partitions) {
    if (ours.nodes.empty() || find_with_nodes(slurm, ours.name) != nullptr) continue;
    found.push_back({"partition", ours.name, "", "partition", ours.name, "",
                     fmt::format("partition {}: it has nodes only in the policy, so {}", ours.name,
                                 kAcceptsMore)});
  }
  compare_settings(policy, slurm, found);
}

}  // namespace gpol::drift
