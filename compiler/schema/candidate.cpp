#include "schema/candidate.hpp"

#include <algorithm>
#include <numeric>

namespace gpol {
namespace {

class CandidateWriter {
 public:
  CandidateWriter(const Cluster& cluster, ir::Symbols& symbols)
      : cluster_(cluster), symbols_(symbols) {
    set(Constant::schedules_memory, cluster.schedules_memory ? 1 : 0);
    set(Constant::enforces_min_nodes, cluster.enforces_min_nodes ? 1 : kUnset);
    set(Constant::by_cpu, cluster.allocation_unit == AllocationUnit::Cpu ? 1 : kUnset);
    set(Constant::by_socket, cluster.allocation_unit == AllocationUnit::Socket ? 1 : kUnset);
  }

  void write_partition(std::uint32_t which) {
    const Partition& partition = cluster_.partitions[which];
    std::vector<Counted> classes;
    classes.reserve(partition.nodes.size());
    for (const std::uint32_t node : partition.nodes) classes.push_back({cluster_.nodes[node].name});

    current.partition = which;
    set_text(Constant::partition, partition.name);
    set_map(Constant::partition_nodes, classes);
    set(Constant::max_time, partition.max_time.value_or(kUnlimited));
    set(Constant::default_time, partition.default_time);
    set(Constant::min_nodes, partition.min_nodes);
    set(Constant::max_nodes, partition.max_nodes);
    set(Constant::max_cpus_per_node, partition.max_cpus_per_node);
    set(Constant::max_memory_per_node, partition.max_memory_per_node);
    set(Constant::default_memory_per_cpu, partition.default_memory_per_cpu);
    set(Constant::default_memory_per_gpu, partition.default_memory_per_gpu);
    set(Constant::default_memory_per_node, partition.default_memory_per_node);
    set(Constant::max_memory_per_cpu, partition.max_memory_per_cpu);
    set(Constant::default_cpus_per_gpu, partition.default_cpus_per_gpu);
    set(Constant::whole_nodes, partition.whole_nodes ? 1 : 0);
  }

  void write_node(std::uint32_t which) {
    const NodeClass& node = cluster_.nodes[which];
    const std::int64_t cores = std::max<std::int64_t>(node.cores - node.reserved_cores, 0);
    std::vector<Counted> features;
    features.reserve(node.features.size());
    for (const std::string& feature : node.features) features.push_back({feature});

    current.node = which;
    set_text(Constant::node, node.name);
    set(Constant::count, node.count);
    set(Constant::sockets, node.sockets);
    set(Constant::cores, cores);
    set(Constant::cpus, node.cpus > node.cores ? cores * node.threads_per_core : cores);
    set(Constant::cores_per_socket, node.cores / std::max<std::int64_t>(node.sockets, 1));
    set(Constant::threads_per_core, node.threads_per_core);
    set(Constant::memory, node.memory);
    set_map(Constant::features, features);
    set_map(Constant::gres, node.gres);
    write_node_gpus(node);
  }

  void write_gpu(std::uint32_t which, const Counted& installed) {
    static const GpuType unknown;
    const auto found = std::ranges::find(cluster_.gpus, installed.name, &GpuType::name);
    const GpuType& type = found == cluster_.gpus.end() ? unknown : *found;

    current.gpu = which;
    set(Constant::gpus_of_type, installed.count);
    set(Constant::gpu_type, installed.name.empty() ? kUnset : symbols_.intern(installed.name));
    set_text(Constant::gpu_model, type.model);
    set_text(Constant::gpu_generation, type.generation);
    set_text(Constant::gpu_slice_of, type.slice_of);
    set(Constant::gpu_memory, type.memory);
    set(Constant::gpu_fp64, type.fp64);
    const Fraction fraction = type.fraction.value_or(Fraction{kUnset, 1});
    set(Constant::gpu_fraction, static_cast<std::int64_t>(fraction.numerator));
    set(Constant::gpu_fraction_denominator, static_cast<std::int64_t>(fraction.denominator));
  }

  Candidate current;

 private:
  void write_node_gpus(const NodeClass& node) {
    const bool typed = node.typed_gpus && !node.gpus.empty() && !node.gpus.front().name.empty();
    const std::vector<std::int64_t>& wiring = node.gpus_per_socket;
    set(Constant::gpus,
        std::accumulate(node.gpus.begin(), node.gpus.end(), std::int64_t{0},
                        [](std::int64_t sum, const Counted& gpus) { return sum + gpus.count; }));
    set(Constant::typed_gpus, typed ? 1 : 0);
    set_map(Constant::gpus_by_type, typed ? node.gpus : std::vector<Counted>{});
    set(Constant::gpu_sockets, std::ranges::count_if(wiring, [](auto gpus) { return gpus > 0; }));
    set(Constant::gpus_on_socket, wiring.empty() ? 0 : std::ranges::max(wiring));
  }

  void set(Constant slot, std::optional<std::int64_t> value) {
    current.constants[index(slot)] = value.value_or(kUnset);
  }

  void set_text(Constant slot, const std::optional<std::string>& text) {
    set(slot, text ? symbols_.intern(*text) : kUnset);
  }

  void set_map(Constant slot, const std::vector<Counted>& items) {
    std::vector<ir::Entry> entries;
    entries.reserve(items.size());
    for (const Counted& item : items) entries.push_back({symbols_.intern(item.name), item.count});
    set(slot, symbols_.intern(entries));
  }

  const Cluster& cluster_;
  ir::Symbols& symbols_;
};

}  // namespace

std::vector<Candidate> list_candidates(const Cluster& cluster, ir::Symbols& symbols) {
  std::vector<Candidate> candidates;
  CandidateWriter writer(cluster, symbols);
  for (std::uint32_t partition = 0; partition < cluster.partitions.size(); ++partition) {
    writer.write_partition(partition);
    for (const std::uint32_t node : cluster.partitions[partition].nodes) {
      writer.write_node(node);
      const std::vector<Counted>& gpus = cluster.nodes[node].gpus;
      for (std::uint32_t gpu = 0; gpu < std::max<std::size_t>(gpus.size(), 1); ++gpu) {
        writer.write_gpu(gpu, gpus.empty() ? Counted{"", 0} : gpus[gpu]);
        candidates.push_back(writer.current);
      }
    }
  }
  return candidates;
}

}  // namespace gpol
