// The counts that sbatch works out from the others before it sends a job, and the combinations that
// it refuses. This is the only copy: the readers run it on numbers (request/shape.cpp), and the
// edits and the prover on values of the IR (ir/derivation.cpp). So it never branches on a number;
// it picks. It may branch on the release.
//
// A Job has:
//   job[field], job.has(field)    the options that sbatch only reads, as a frame holds them
//   job.hosts()                   how many hosts its nodelist names
//   job.release                   a SlurmRelease
//   job.each(f)                   calls f with the GpuAsk of each GPU type
//   job.greatest(f), least, sum   of what f gives for them, which is from 0 to kMax31
//   job.refuse(condition, kind, first figure, second figure)
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "schema/frame.hpp"
#include "schema/slurm_traits.hpp"

namespace gpol::sbatch {

enum class ConflictKind : std::uint8_t {
#define GPOL_CONFLICT(name, ...) name,
#include "schema/conflicts.def"
#undef GPOL_CONFLICT
};

// Options that sbatch refuses together, whatever their values.
inline constexpr auto kRivals = std::to_array<std::pair<Field, Field>>({
    {Field::memory_per_node, Field::memory_per_cpu},
    {Field::memory_per_node, Field::memory_per_gpu},
    {Field::memory_per_cpu, Field::memory_per_gpu},
    {Field::tasks_per_gpu, Field::gpus_per_task},
    {Field::tasks_per_gpu, Field::gpus_per_socket},
    {Field::tasks_per_gpu, Field::tasks_per_node},
    {Field::cpus_per_gpu, Field::cpus_per_task},
});

// The fields that sbatch may fill in or change.
template <typename Number>
struct Shape {
  using Truth = decltype(std::declval<Number>() < std::declval<Number>());

  Number nodes = kUnset;
  Number max_nodes = kUnset;
  Number tasks = kUnset;
  Number tasks_per_node = kUnset;
  Number tasks_per_socket = kUnset;
  Number cpus_per_task = kUnset;
  Number min_cpus_per_node = kUnset;
  Number min_cpus = kUnset;
  Truth tasks_set = false;  // the descriptor's JOB_NTASKS_SET
  Truth cpus_set = false;   // and JOB_CPUS_SET

  bool operator==(const Shape&) const = default;
};

// The GPUs of one type. 0 is not asked for.
template <typename Number>
struct GpuAsk {
  Number job;
  Number node;
  Number socket;
  Number task;
};

// What a Number needs beside its operators.
constexpr std::int64_t pick(bool condition, std::int64_t yes, std::int64_t no) {
  return condition ? yes : no;
}
constexpr std::int64_t lesser(std::int64_t a, std::int64_t b) { return std::min(a, b); }
constexpr std::int64_t greater(std::int64_t a, std::int64_t b) { return std::max(a, b); }
constexpr std::int64_t quotient(std::int64_t a, std::int64_t b) { return b > 0 ? a / b : 0; }
// Only for skipping work that would change nothing.
constexpr bool never(bool condition) { return !condition; }

template <typename Number>
Number capped(Number count) {
  return lesser(count, kMax31);
}

// What is left of a count in one of the descriptor's 16-bit fields.
template <typename Number>
Number in_16_bits(Number count) {
  const Number low = count - quotient(count, kMax16 + 1) * (kMax16 + 1);
  return pick(count == kUnset || low == kMax16 - 1, kUnset, low);
}

// For counts from 1 up.
template <typename Number>
Number quotient_up(Number a, Number b) {
  return quotient(a - 1, b) - -1;
}

// The shape that a job has, less the values that are marked as filled in.
template <typename Job>
auto own_shape(const Job& job) {
  const auto own = [&](Field field, Field filled) {
    return pick(job.has(filled), kUnset, job[field]);
  };
  // Hosts and tasks fill in no upper bound, so one that stands beside them was put there since.
  auto is_open = job.has(Field::nodelist);
  if (job.release.has(SlurmTrait::nodes_from_tasks)) {
    is_open = is_open || (job.has(Field::tasks) && !job.has(Field::tasks_filled) &&
                          job.has(Field::tasks_per_node) && !job.has(Field::tasks_per_node_filled));
  }
  const auto was_capped = is_open && job.has(Field::max_nodes) &&
                          !(job[Field::gpus] > 0 && job[Field::gpus_per_node] > 0);
  const auto filled = job.has(Field::nodes_filled) && !was_capped;
  const auto has_most = !filled && job.has(Field::max_nodes);
  const auto nodes =
      pick(filled, kUnset, pick(has_most && !job.has(Field::nodes), 1, job[Field::nodes]));
  return Shape<decltype(job[Field::nodes])>{
      .nodes = nodes,
      .max_nodes = pick(has_most, greater(job[Field::max_nodes], nodes), kUnset),
      .tasks = own(Field::tasks, Field::tasks_filled),
      .tasks_per_node = own(Field::tasks_per_node, Field::tasks_per_node_filled),
      .tasks_per_socket = own(Field::tasks_per_socket, Field::tasks_per_socket_filled),
      .cpus_per_task = own(Field::cpus_per_task, Field::cpus_per_task_filled),
      .min_cpus_per_node = own(Field::min_cpus_per_node, Field::min_cpus_per_node_filled)};
}

// The first step, from the shape as typed: tasks against nodes, with no regard for GPUs.
// `has_layout` is for -B.
template <typename Job, typename Number>
void fill_tasks(const Job& job, Shape<Number>& shape, bool has_layout = false) {
  // Later releases choose among a list that is longer than the job.
  const Number hosts = job.hosts();
  const auto takes_all = job.release.has(SlurmTrait::picks_among_hosts)
                             ? shape.nodes == kUnset
                             : shape.max_nodes == kUnset || hosts <= shape.max_nodes;
  shape.nodes = pick(hosts > 0 && takes_all, greater(shape.nodes, hosts), shape.nodes);

  const auto is_typed = shape.tasks != kUnset;
  const auto has_nodes = shape.nodes != kUnset;
  const auto is_fixed = shape.max_nodes == kUnset || shape.max_nodes == shape.nodes;
  const auto by_node = is_fixed && shape.tasks_per_node != kUnset;
  const auto by_layout = is_fixed && (has_nodes || has_layout);
  Number threads = greater(shape.nodes, 1);
  typename Shape<Number>::Truth names_layout = false;
  for (const Field factor :
       {Field::sockets_per_node, Field::cores_per_socket, Field::threads_per_core}) {
    threads = capped(threads * pick(job.has(factor), job[factor], 1));
    names_layout = job.has(factor) || names_layout;
  }
  const Number on_nodes = capped(pick(has_nodes, shape.nodes, 1) * shape.tasks_per_node);
  const Number tasks =
      pick(is_typed, shape.tasks, pick(by_node, on_nodes, pick(by_layout, threads, 1)));

  const auto has_idle_nodes = is_typed && shape.tasks < shape.nodes;
  shape.max_nodes = pick(has_idle_nodes, shape.tasks,
                         pick(is_typed, lesser(shape.max_nodes, shape.tasks), shape.max_nodes));
  shape.nodes = pick(has_idle_nodes, shape.tasks, shape.nodes);
  shape.tasks_set = is_typed || by_node || (by_layout && names_layout);
  if (job.release.has(SlurmTrait::leaves_tasks_open)) {
    shape.tasks_set = is_typed || (shape.tasks_set && !by_node);
  }
  shape.tasks = pick(shape.tasks_set, tasks, kUnset);

  shape.cpus_set = shape.cpus_per_task != kUnset;
  shape.min_cpus = pick(
      job.has(Field::overcommit), greater(shape.nodes, 1),
      pick(shape.cpus_set, capped(tasks * shape.cpus_per_task), pick(shape.nodes == 0, 0, tasks)));
  shape.min_cpus_per_node = greater(shape.min_cpus_per_node, shape.cpus_per_task);
  if (job.release.has(SlurmTrait::nodes_from_tasks)) {
    shape.nodes = pick(!has_nodes && is_typed && shape.tasks_per_node > 0,
                       quotient_up(tasks, shape.tasks_per_node), shape.nodes);
  }
}

template <typename Job, typename Number>
void refuse_rivals(Job& job, const Shape<Number>& shape) {
  const auto is_typed = [&](Field field) {
    if (field == Field::cpus_per_task) return shape.cpus_set;
    return field == Field::tasks_per_node ? shape.tasks_per_node != kUnset : job.has(field);
  };
#pragma GCC unroll 8
  for (const auto& [one, other] : kRivals) {
    job.refuse(is_typed(one) && is_typed(other), ConflictKind::Rivals, index(one), index(other));
  }
}

template <typename Job, typename Number>
void refuse_uneven_gpus(Job& job, const GpuAsk<Number>& ask) {
  const auto must_divide = [&](Number whole, Number part, ConflictKind kind) {
    job.refuse(whole > 0 && part > 0 && quotient(whole, part) * part != whole, kind, whole, part);
  };
  must_divide(ask.job, ask.node, ConflictKind::GpusOverNodes);
  must_divide(ask.job, ask.task, ConflictKind::GpusOverTasks);
  must_divide(ask.node, ask.task, ConflictKind::NodeGpusOverTasks);
  must_divide(ask.node, ask.socket, ConflictKind::NodeGpusOverSockets);
  must_divide(ask.socket, ask.task, ConflictKind::SocketGpusOverTasks);
  job.refuse(ask.job > 0 && ask.socket > ask.job, ConflictKind::GpusBelowSocket, ask.job,
             ask.socket);
  const Number typed = job[Field::sockets_per_node];
  const Number sockets = quotient(ask.node, ask.socket);
  job.refuse(ask.socket > 0 && typed == kUnset, ConflictKind::NoSockets, 0, 0);
  job.refuse(sockets > 0 && sockets != typed, ConflictKind::OtherSockets, sockets, typed);
}

// With --ntasks-per-gpu, GPUs decide the tasks. If none are named, tasks decide the GPUs, which
// this returns.
template <typename Job, typename Number, typename Truth>
Number fill_from_tasks_per_gpu(Job& job, Shape<Number>& shape, Truth names_gpus) {
  const Number each = job[Field::tasks_per_gpu];
  if (never(each > 0)) return 0;
  const Number nodes = pick(shape.nodes == kUnset, 1, shape.nodes);
  const Number gpus = job.sum(
      [&](const GpuAsk<Number>& ask) { return greater(ask.job, capped(ask.node * nodes)); });
  const auto implies = each > 0 && !names_gpus;
  const Number implied = pick(implies, quotient(greater(shape.tasks, 0), each), 0);
  const auto has_resources = implied > 0 || job.has(Field::cpus_per_gpu) ||
                             job[Field::memory_per_gpu] > 0 || job.has(Field::gres);
  job.refuse(implies && shape.tasks <= 0, ConflictKind::TasksPerGpuAlone, 0, 0);
  job.refuse(implies && has_resources && shape.tasks > implied * each, ConflictKind::TasksOverGpus,
             shape.tasks, each);
  shape.tasks = pick(each > 0 && gpus > 0, capped(capped(gpus) * each), shape.tasks);
  return implied;
}

// The counts that two GPU options come to between them.
template <typename Job, typename Number>
void fill_from_ratios(Job& job, Shape<Number>& shape) {
  using Ask = GpuAsk<Number>;
  const Number nodes = job.greatest([](const Ask& ask) { return quotient(ask.job, ask.node); });
  const auto in_range =
      nodes >= greater(shape.nodes, 1) && (shape.max_nodes == kUnset || nodes <= shape.max_nodes);
  shape.nodes = pick(in_range, nodes, shape.nodes);
  shape.max_nodes = pick(in_range, nodes, shape.max_nodes);

  const auto fill = [&](Number& count, Number Ask::* whole) {
    const Number ratio =
        job.greatest([&](const Ask& ask) { return quotient(ask.*whole, ask.task); });
    count = pick(count <= 0 && ratio > 0, ratio, count);
  };
  fill(shape.tasks, &Ask::job);
  fill(shape.tasks_per_node, &Ask::node);
  fill(shape.tasks_per_socket, &Ask::socket);

  job.each([&](const Ask& ask) {
    refuse_uneven_gpus(job, ask);
    const Number own = quotient(ask.job, ask.node);
    job.refuse(own > 0 && (own != nodes || !in_range), ConflictKind::OtherNodes, ask.job, own);
    const auto must_give = [&](Number count, Number whole, ConflictKind kind) {
      const Number ratio = quotient(whole, ask.task);
      job.refuse(ratio > 0 && ratio != count, kind, ratio, count);
    };
    must_give(shape.tasks, ask.job, ConflictKind::OtherTasks);
    job.refuse(ask.task > 0 && shape.tasks == kUnset, ConflictKind::NoTasks, 0, 0);
    must_give(shape.tasks_per_node, ask.node, ConflictKind::OtherNodeTasks);
    must_give(shape.tasks_per_socket, ask.socket, ConflictKind::OtherSocketTasks);
  });
}

// The GPUs that the options come to before any count is derived from them.
template <typename Job, typename Number>
Number stated_gpus(Job& job, const Shape<Number>& shape) {
  const Number nodes = pick(shape.nodes == kUnset, 1, shape.nodes);
  const auto by_tasks = shape.nodes == kUnset && shape.tasks > 0 && shape.tasks_per_socket > 0;
  const Number sockets = pick(by_tasks, quotient_up(shape.tasks, shape.tasks_per_socket),
                              capped(nodes * greater(job[Field::sockets_per_node], 1)));
  return job.sum([&](const GpuAsk<Number>& ask) {
    return capped(greater(greater(ask.job, ask.node * nodes),
                          greater(ask.socket * sockets, ask.task * shape.tasks)));
  });
}

// The counts that follow from a total of GPUs, which is `implied` if no option names it.
template <typename Job, typename Number>
void fill_from_totals(Job& job, Shape<Number>& shape, Number implied) {
  const Number gpus_per_task = job[Field::gpus_per_task];
  fill_from_ratios(job, shape);

  const Number named = job.least([&](const GpuAsk<Number>& ask) {
    return pick(ask.job > 0, ask.job,
                pick(ask.task > 0 && shape.tasks > 0, capped(shape.tasks * ask.task), kMax31));
  });
  const Number total = pick(implied > 0, implied, named);
  job.refuse(total < shape.nodes, ConflictKind::NodeWithoutGpu, shape.nodes, total);
  shape.max_nodes = lesser(shape.max_nodes, greater(total, shape.nodes));

  // sbatch ties --cpus-per-gpu to untyped GPUs only.
  const Number cpus = greater(job[Field::cpus_per_gpu], 0) * greater(gpus_per_task, 0);
  const auto is_untyped = !job.has(Field::gpu_type) && !job.has(Field::several_gpu_types);
  shape.cpus_per_task =
      pick(cpus > 0 && is_untyped && !shape.cpus_set, in_16_bits(cpus), shape.cpus_per_task);
}

// The second step: the GPU counts fill in what is still open. What contradicts them stays as it is.
template <typename Job, typename Number>
void fill_from_gpus(Job& job, Shape<Number>& shape) {
  refuse_rivals(job, shape);
  const SlurmRelease release = job.release;
  const Number tasks_per_gpu = job[Field::tasks_per_gpu];
  const Number cpus_per_gpu = job[Field::cpus_per_gpu];
  const auto has_task_gpus = job.has(Field::gpus_per_task);
  const auto has_sums =
      job[Field::gpus] > 0 || job[Field::gpus_per_task] > 0 || job[Field::gpus_per_socket] > 0;
  const auto names_gpus = has_sums || job[Field::gpus_per_node] > 0;
  const auto lacks_gpus = !names_gpus && tasks_per_gpu <= 0;
  job.refuse(lacks_gpus && job[Field::memory_per_gpu] > 0, ConflictKind::MemoryPerGpuAlone, 0, 0);
  if (release.has(SlurmTrait::checks_more_pairs)) {
    const Number threads = job[Field::threads_per_core];
    job.refuse(lacks_gpus && cpus_per_gpu > 0, ConflictKind::CpusPerGpuAlone, 0, 0);
    job.refuse(threads > 0 && threads < job[Field::tasks_per_core], ConflictKind::TasksOverThreads,
               job[Field::tasks_per_core], threads);
  }

  const auto follows_nodes =
      shape.tasks == kUnset && shape.nodes != kUnset && shape.nodes == shape.max_nodes;
  Number on_each = pick(tasks_per_gpu > 0, tasks_per_gpu,
                        pick(has_task_gpus && shape.cpus_per_task == kUnset, 1, 0));
  if (release.has(SlurmTrait::leaves_tasks_open)) {
    const auto lists_task = release.has(SlurmTrait::lists_cpus_per_task)
                                ? has_task_gpus || shape.cpus_set
                                : has_task_gpus;
    on_each = pick(lists_task && shape.tasks_per_node > 0, shape.tasks_per_node, on_each);
  }
  shape.tasks = pick(follows_nodes && on_each > 0, capped(shape.nodes * on_each), shape.tasks);

  const bool covers_gpus = release.has(SlurmTrait::cpus_cover_gpus) && !never(cpus_per_gpu > 0);
  const Number stated = covers_gpus ? stated_gpus(job, shape) : Number(0);
  Number implied = 0;
  if (!never(has_sums || has_task_gpus || tasks_per_gpu > 0)) {
    implied = fill_from_tasks_per_gpu(job, shape, names_gpus);
    fill_from_totals(job, shape, implied);
  }
  if (covers_gpus) {
    shape.min_cpus = greater(shape.min_cpus, capped(cpus_per_gpu * greater(stated, implied)));
  }
  if (release.has(SlurmTrait::cpus_cover_tasks)) {
    const auto has_gres = names_gpus || implied > 0 || job.has(Field::gres);
    shape.min_cpus =
        pick(has_gres && shape.tasks > 0,
             greater(shape.min_cpus, capped(shape.tasks * shape.cpus_per_task)), shape.min_cpus);
  }
}

}  // namespace gpol::sbatch
