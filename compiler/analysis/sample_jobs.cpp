#include "analysis/sample_jobs.hpp"

#include <algorithm>
#include <set>

#include "analysis/shrink.hpp"

namespace gpol::analysis {
namespace {

// Of each figure, the smallest and the largest that a partition's classes have are enough.
void add_edges(std::set<std::int64_t>& edges, const std::set<std::int64_t>& figures) {
  if (figures.empty()) return;
  edges.insert({*figures.begin(), *figures.begin() + 1, *figures.rbegin()});
  edges.erase(0);
}

}  // namespace

Job job_in(const std::string& partition,
           std::initializer_list<std::pair<Field, std::int64_t>> numbers) {
  Job job{.numbers = {numbers.begin(), numbers.end()}};
  if (!partition.empty()) job.lists[Field::partitions] = {{partition}};
  if (job.numbers.contains(Field::nodes)) job.numbers[Field::max_nodes] = job.numbers[Field::nodes];
  return job;
}

std::vector<Job> plainest_jobs(const Cluster& cluster, const Partition& partition) {
  std::vector<Job> jobs{job_in(partition.name)};
  const auto has_gpus = [&](std::uint32_t node) { return !cluster.nodes[node].gpus.empty(); };
  if (std::ranges::any_of(partition.nodes, has_gpus)) {
    jobs.push_back(job_in(partition.name, {{Field::gpus, 1}}));
  }
  return jobs;
}

std::vector<Job> sample_jobs(const Cluster& cluster, const Partition& partition) {
  std::map<Field, std::set<std::int64_t>> figures;
  std::int64_t nodes = 0;
  for (const std::uint32_t which : partition.nodes) {
    const NodeClass& node = cluster.nodes[which];
    figures[Field::cpus_per_task].insert(node.cpus);
    figures[Field::memory_per_node].insert(node.memory);
    for (const Counted& gpus : node.gpus) figures[Field::gpus_per_node].insert(gpus.count);
    nodes += node.count;
  }
  std::map<Field, std::set<std::int64_t>> values{
      {Field::nodes,
       {2, std::clamp<std::int64_t>(partition.max_nodes.value_or(nodes), 1, nodes + 1)}},
      {Field::tasks, {2}},
      {Field::time, {1, partition.max_time.value_or(kUnlimited)}},
      {Field::exclusive, {1}}};
  for (const auto& [field, sizes] : figures) add_edges(values[field], sizes);
  for (const auto& [field, limit] :
       {std::pair(Field::nodes, partition.min_nodes),
        std::pair(Field::cpus_per_task, partition.max_cpus_per_node),
        std::pair(Field::memory_per_node, partition.max_memory_per_node)}) {
    if (limit && *limit < info(field).largest) add_edges(values[field], {*limit});
  }

  const std::vector<Job> plainest = plainest_jobs(cluster, partition);
  std::vector<Job> jobs = plainest;
  for (const auto& [field, numbers] : values) {
    for (const std::int64_t number : numbers) {
      jobs.push_back(job_in(partition.name, {{field, number}}));
      if (plainest.size() == 1 || field == Field::gpus_per_node) continue;
      jobs.push_back(job_in(partition.name, {{field, number}, {Field::gpus_per_node, 1}}));
    }
  }
  std::ranges::stable_sort(jobs, {}, intricacy);
  return jobs;
}

}  // namespace gpol::analysis
