// policy.gpol in C++, for the options that workload.py uses. Each node class is a template
// argument, so its figures are constants, and the cheapest tests come first.
// Usage: bench_by_hand JOBS [details]. Without `details`, it gives the verdict and the charge
// alone.
#include <bit>

#include "job.hpp"

namespace {

using bench::Details;
using bench::Job;
using bench::kRejected;

struct NodeClass {
  std::uint32_t count, cores, memory, gpus, gpu_type, gpu_rate;
};

constexpr NodeClass kCpu{100, 64, 256 * 1024, 0, 0, 0};
constexpr NodeClass kA100{16, 64, 512 * 1024, 4, 1, 16};
constexpr NodeClass kV100{8, 24, 192 * 1024, 2, 2, 6};

constexpr std::uint32_t divide_up(std::uint32_t a, std::uint32_t b) { return (a + b - 1) / b; }

// With `detailed`, it sets a bit of `broken` for each rule that a job which fits breaks, and fills
// in `details` for one that is accepted.
template <NodeClass node, bool detailed>
double charge_on(const Job& job, bool wants_gpus, Details& details, unsigned& broken) {
  const std::uint32_t minutes = job.minutes != 0 ? job.minutes : 120;
  if (minutes > 7 * 1440 || (wants_gpus && node.gpus == 0)) return kRejected;
  const unsigned early = node.gpus > 0 ? (wants_gpus ? 0 : 1) | (minutes > 3 * 1440 ? 8 : 0) : 0;
  if (!detailed && early != 0) return kRejected;
  const bool has_type = job.gpu_type == node.gpu_type;
  if (job.gpu_type != 0 && !has_type) return kRejected;
  if (job.memory_per_node > node.memory) return kRejected;

  const bool names_memory = (job.memory_per_node | job.memory_per_cpu | job.memory_per_gpu) != 0;
  const std::uint32_t cpu_memory = names_memory ? job.memory_per_cpu : node.memory / node.cores;
  const std::uint32_t task_cpus = std::max(job.cpus_per_task, 1U);
  const std::uint32_t least_nodes = std::max(job.nodes, 1U);
  const std::uint32_t tasks =
      job.tasks_per_node != 0 ? least_nodes * job.tasks_per_node : job.tasks;
  const std::uint32_t cpus = std::max(tasks, least_nodes) * task_cpus;
  const std::uint32_t job_gpus = job.gpus + job.gpus_per_task * tasks;

  // What one node can give.
  std::uint32_t node_cpus = node.cores;
  if (cpu_memory > node.memory / node.cores) {
    if (job.exclusive != 0) return kRejected;
    node_cpus = node.memory / cpu_memory;
  }
  if (std::max(job.tasks_per_node, 1U) * task_cpus > node_cpus) return kRejected;
  std::uint32_t node_tasks = job.tasks_per_node != 0 ? job.tasks_per_node : node_cpus / task_cpus;

  std::uint32_t nodes = least_nodes;
  if constexpr (node.gpus > 0) {
    std::uint32_t node_gpus = node.gpus;
    if (job.memory_per_gpu > node.memory / node.gpus) {
      if (job.exclusive != 0) return kRejected;
      node_gpus = node.memory / job.memory_per_gpu;
    }
    if (job.cpus_per_gpu != 0) node_gpus = std::min(node_gpus, node_cpus / job.cpus_per_gpu);
    if (std::max({job.gpus_per_node, job.gpus_per_task, 1U}) > node_gpus) return kRejected;
    if (job.gpus_per_task != 0) node_tasks = std::min(node_tasks, node_gpus / job.gpus_per_task);
    if (job.gpus > node_gpus) nodes = divide_up(job.gpus, node_gpus);
  }
  if (tasks > nodes * node_tasks) nodes = divide_up(tasks, node_tasks);
  const std::uint32_t most_nodes = job.nodes != 0 ? job.nodes : std::max({tasks, job.gpus, 1U});
  if (nodes > std::min(most_nodes, node.count)) return kRejected;

  std::uint32_t gpus = 0;
  std::uint32_t cores = 0;
  const auto rules_broken_on = [&](std::uint32_t count) -> unsigned {
    gpus = job_gpus + count * job.gpus_per_node;
    cores = std::max({cpus, count * task_cpus, gpus * job.cpus_per_gpu});
    if (job.exclusive != 0) {
      gpus = count * node.gpus;
      cores = count * node.cores;
    }
    if (node.gpus == 0) return 0;
    const std::uint64_t memory = std::uint64_t{cores} * cpu_memory +
                                 std::uint64_t{gpus} * job.memory_per_gpu +
                                 std::uint64_t{count} * job.memory_per_node;
    return (cores * node.gpus > node.cores * gpus ? 2 : 0) |
           (memory * node.gpus > std::uint64_t{node.memory} * gpus ? 4 : 0);
  };
  broken = early | rules_broken_on(nodes);
  if (broken != 0) return kRejected;
  const double charge =
      static_cast<double>(std::int64_t{cores + node.gpu_rate * gpus} * minutes) / 60;
  if constexpr (detailed) {
    details = {.route = job.partition == 0 && wants_gpus ? "av"[node.gpu_type == 2] : '\0',
               .minutes = minutes,
               .memory_per_cpu = cpu_memory,
               .max_nodes = job.nodes};
    for (; node.gpus > 0 && nodes < std::min(most_nodes, node.count); ++nodes) {
      if (rules_broken_on(nodes + 1) == 0) continue;
      details.max_nodes = nodes;
      break;
    }
  }
  return charge;
}

template <bool detailed>
double route(const Job& job, Details& details, unsigned& broken) {
  const bool wants_gpus = (job.gpus | job.gpus_per_node | job.gpus_per_task) != 0;
  switch (job.partition) {
    case 1: return charge_on<kCpu, detailed>(job, wants_gpus, details, broken);
    case 2: return charge_on<kA100, detailed>(job, wants_gpus, details, broken);
    case 3: return charge_on<kV100, detailed>(job, wants_gpus, details, broken);
    default: break;
  }
  if (!wants_gpus) return charge_on<kCpu, detailed>(job, false, details, broken);
  double charge = charge_on<kV100, detailed>(job, true, details, broken);
  if (charge != kRejected) return charge;
  unsigned later = 0;
  charge = charge_on<kA100, detailed>(job, true, details, later);
  if (later != 0 && (broken == 0 || std::popcount(later) < std::popcount(broken))) broken = later;
  return charge;
}

// A hook is called; it is not inlined into its host's loop.
template <bool detailed>
[[gnu::noinline, gnu::flatten]] double decide(const Job& job) {
  Details details;
  unsigned broken = 0;
  details.charge = route<detailed>(job, details, broken);
  if (!detailed) return details.charge;
  if (broken != 0) details.first_rule = std::countr_zero(broken) + 1;
  return details.digest();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  std::array<Job, bench::kBatch> jobs{};
  const auto prepare = [&](std::size_t slot, const bench::Line& line) { jobs[slot] = line.job; };
  if (argc > 2) {
    return bench::time_decisions(argv[1], prepare,
                                 [&](std::size_t slot) { return decide<true>(jobs[slot]); });
  }
  return bench::time_decisions(argv[1], prepare,
                               [&](std::size_t slot) { return decide<false>(jobs[slot]); });
}
