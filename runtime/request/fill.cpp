// The arithmetic of sbatch 22.05.
#include <fmt/core.h>

#include "request/gpu_counts.hpp"
#include "request/problems.hpp"
#include "request/scan.hpp"
#include "request/shape.hpp"
#include "schema/hostlist.hpp"

namespace gpol::readers::slurm {
namespace {

std::int64_t count_product(std::int64_t a, std::int64_t b) {
  return std::min(product(a, b), kMax31);
}

// The GPUs of one type. 0 is not asked for.
struct GpuAsk {
  std::int64_t job = 0;
  std::int64_t node = 0;
  std::int64_t socket = 0;
  std::int64_t task = 0;
};

std::size_t count_asks(const Request& request) {
  if (request.has(Field::several_gpu_types)) return request.items(Field::gpu_types).size();
  return names_gpus(request) ? 1 : 0;
}

GpuAsk ask_of(const Request& request, std::size_t type) {
  const auto count = [&](const GpuCount& fields) {
    if (!request.has(Field::several_gpu_types)) {
      return std::max<std::int64_t>(request.number(fields.total), 0);
    }
    return count_of(request.items(fields.by_type), request.items(Field::gpu_types)[type].name);
  };
  return {count(kGpuCounts[0]), count(kGpuCounts[1]), count(kGpuCounts[2]), count(kGpuCounts[3])};
}

std::optional<Conflict> check_nesting(const GpuAsk& ask, std::int64_t sockets) {
  struct Level {
    std::int64_t whole;
    std::int64_t part;
    std::string_view message;
  };
  for (const Level& level : {
           Level{ask.job, ask.node, "--gpus={} is not a multiple of the {} GPUs on each node"},
           Level{ask.job, ask.task, "--gpus={} is not a multiple of --gpus-per-task={}"},
           Level{ask.node, ask.task, "{} GPUs on a node are not a multiple of --gpus-per-task={}"},
           Level{ask.node, ask.socket,
                 "{} GPUs on a node are not a multiple of --gpus-per-socket={}"},
           Level{ask.socket, ask.task,
                 "--gpus-per-socket={} is not a multiple of --gpus-per-task={}"},
       }) {
    if (level.whole > 0 && level.part > 0 && level.whole % level.part != 0) {
      return Conflict{level.message, "keep one of the two GPU options", level.whole, level.part};
    }
  }
  if (ask.socket == 0) return std::nullopt;
  if (ask.job > 0 && ask.socket > ask.job) {
    return Conflict{"--gpus={} is less than --gpus-per-socket={}",
                    "keep one of the two GPU options", ask.job, ask.socket};
  }
  if (sockets == kUnset) {
    return Conflict{"--gpus-per-socket needs --sockets-per-node",
                    "add --sockets-per-node, which --hint cancels, or use --gpus-per-node"};
  }
  if (ask.node > 0 && ask.node / ask.socket != sockets) {
    return Conflict{
        "the GPUs per node and per socket come to {} sockets, not --sockets-per-node={}",
        "keep one of the two GPU options", ask.node / ask.socket, sockets};
  }
  return std::nullopt;
}

// Sets `count` to whole / part where both are asked for. False if it already differs.
bool derive(std::int64_t& count, std::int64_t whole, std::int64_t part) {
  if (whole == 0 || part == 0) return true;
  if (count <= 0) count = whole / part;
  return count == whole / part;
}

std::optional<Conflict> fill_tasks_from_gpus(Shape& shape, const GpuAsk& ask) {
  if (!derive(shape.tasks, ask.job, ask.task)) {
    return Conflict{"--gpus and --gpus-per-task come to {} tasks, but the job has {}",
                    "leave out --gpus", ask.job / ask.task, shape.tasks};
  }
  if (ask.task > 0 && shape.tasks == kUnset) {
    return Conflict{"--gpus-per-task needs a task count", "add --ntasks or --gpus"};
  }
  if (!derive(shape.tasks_per_node, ask.node, ask.task)) {
    return Conflict{"the GPUs per node and per task come to {} tasks, not --ntasks-per-node={}",
                    "keep one of the two GPU options", ask.node / ask.task, shape.tasks_per_node};
  }
  if (!derive(shape.tasks_per_socket, ask.socket, ask.task)) {
    return Conflict{"the GPUs per socket and per task come to {} tasks, not --ntasks-per-socket={}",
                    "keep one of the two GPU options", ask.socket / ask.task,
                    shape.tasks_per_socket};
  }
  return std::nullopt;
}

std::optional<Conflict> fill_from_ask(Shape& shape, const GpuAsk& ask, std::int64_t sockets) {
  if (auto conflict = check_nesting(ask, sockets)) return conflict;
  if (ask.job > 0 && ask.node > 0) {
    const std::int64_t nodes = ask.job / ask.node;
    if (nodes < shape.nodes || (shape.max_nodes != kUnset && nodes > shape.max_nodes)) {
      return Conflict{"--gpus={} and the GPUs per node come to {} nodes, which --nodes rules out",
                      "leave out --gpus or --nodes", ask.job, nodes};
    }
    shape.nodes = shape.max_nodes = nodes;
  }
  if (auto conflict = fill_tasks_from_gpus(shape, ask)) return conflict;
  const std::int64_t total = ask.job > 0 || ask.task == 0 ? ask.job : shape.tasks * ask.task;
  if (total == 0) return std::nullopt;
  if (total < shape.nodes) {
    return Conflict{"each of {} nodes needs a GPU, but the job asks for {} in all",
                    "ask for fewer nodes, or use --gpus-per-node", shape.nodes, total};
  }
  shape.max_nodes = std::min(shape.max_nodes, total);
  return std::nullopt;
}

// With --ntasks-per-gpu, GPUs decide the tasks; if none are named, tasks decide `implied`.
std::optional<Conflict> fill_from_tasks_per_gpu(Shape& shape, const Request& request,
                                                GpuAsk& implied) {
  const std::int64_t tasks_per_gpu = request.number(Field::tasks_per_gpu);
  if (const std::size_t asks = count_asks(request); asks > 0) {
    std::int64_t gpus = 0;
    for (std::size_t type = 0; type < asks; ++type) {
      const GpuAsk ask = ask_of(request, type);
      gpus += std::max(ask.job, product(ask.node, shape.nodes == kUnset ? 1 : shape.nodes));
    }
    shape.tasks = count_product(gpus, tasks_per_gpu);
    return std::nullopt;
  }
  if (shape.tasks <= 0) {
    return Conflict{"--ntasks-per-gpu needs a GPU count or a task count", "add --gpus or --ntasks"};
  }
  implied.job = shape.tasks / tasks_per_gpu;
  const bool has_resources = implied.job > 0 || request.has(Field::cpus_per_gpu) ||
                             request.number(Field::memory_per_gpu) > 0 || request.has(Field::gres);
  if (has_resources && shape.tasks % tasks_per_gpu != 0) {
    return Conflict{"{} tasks are not a multiple of --ntasks-per-gpu={}",
                    "change --ntasks, or give --gpus in its place", shape.tasks, tasks_per_gpu};
  }
  return std::nullopt;
}

}  // namespace

Problem Conflict::problem() const {
  return {Problem::Kind::Refusal, std::string(rules::kConflict),
          fmt::format(fmt::runtime(message), first, second), std::string(hint)};
}

std::vector<std::string> required_hosts(const Request& request) {
  std::vector<std::string> names = expand_hosts(request.text(Field::nodelist)).names;
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

void fill_tasks(Shape& shape, const Request& request, bool has_layout) {
  if (request.has(Field::nodelist)) {
    // Later releases choose among a list that is longer than the job.
    const std::int64_t hosts = std::ssize(required_hosts(request));
    if (hosts > 0 && (shape.max_nodes == kUnset || hosts <= shape.max_nodes)) {
      shape.nodes = std::max(shape.nodes, hosts);
    }
  }
  const bool has_nodes = shape.nodes != kUnset;
  const bool is_fixed = shape.max_nodes == kUnset || shape.max_nodes == shape.nodes;
  shape.cpus_set = shape.cpus_per_task != kUnset;
  shape.tasks_set = shape.tasks != kUnset;
  std::int64_t tasks = shape.tasks_set ? shape.tasks : 1;
  if (!shape.tasks_set && is_fixed && shape.tasks_per_node != kUnset) {
    tasks = count_product(has_nodes ? shape.nodes : 1, shape.tasks_per_node);
    shape.tasks_set = true;
  } else if (!shape.tasks_set && is_fixed && (has_nodes || has_layout)) {
    tasks = std::max<std::int64_t>(shape.nodes, 1);
    for (const Field factor :
         {Field::sockets_per_node, Field::cores_per_socket, Field::threads_per_core}) {
      if (!request.has(factor)) continue;
      tasks = count_product(tasks, request.number(factor));
      shape.tasks_set = true;
    }
  } else if (shape.tasks_set) {
    shape.max_nodes = std::min(shape.max_nodes, tasks);
    if (tasks < shape.nodes) shape.nodes = shape.max_nodes = tasks;
  }
  if (shape.tasks_set) shape.tasks = tasks;

  if (request.has(Field::overcommit)) {
    shape.min_cpus = std::max<std::int64_t>(shape.nodes, 1);
  } else if (shape.cpus_set) {
    shape.min_cpus = count_product(tasks, shape.cpus_per_task);
  } else {
    shape.min_cpus = shape.nodes == 0 ? 0 : tasks;
  }
  shape.min_cpus_per_node = in_16_bits(std::max(shape.min_cpus_per_node, shape.cpus_per_task));
  shape.cpus_per_task = in_16_bits(shape.cpus_per_task);
  shape.tasks_per_node = in_16_bits(shape.tasks_per_node);
  shape.tasks_per_socket = in_16_bits(shape.tasks_per_socket);
}

std::optional<Conflict> fill_from_gpus(Shape& shape, const Request& request) {
  const std::int64_t tasks_per_gpu = request.number(Field::tasks_per_gpu);
  const std::int64_t cpus_per_gpu = request.number(Field::cpus_per_gpu);
  if (shape.tasks == kUnset && shape.nodes != kUnset && shape.nodes == shape.max_nodes) {
    if (tasks_per_gpu > 0) {
      shape.tasks = count_product(shape.nodes, tasks_per_gpu);
    } else if (request.has(Field::gpus_per_task) && shape.cpus_per_task == kUnset) {
      shape.tasks = shape.nodes;
    }
  }
  GpuAsk implied;
  if (tasks_per_gpu > 0) {
    if (auto conflict = fill_from_tasks_per_gpu(shape, request, implied)) return conflict;
  }
  const std::size_t asks = count_asks(request);
  if (asks == 0 && implied.job == 0 && request.number(Field::memory_per_gpu) > 0 &&
      tasks_per_gpu <= 0) {
    return Conflict{"--mem-per-gpu is given, but no GPU is asked for",
                    "add --gpus, or use --mem or --mem-per-cpu"};
  }
  if (cpus_per_gpu > 0 && shape.cpus_set) {
    return Conflict{"--cpus-per-gpu and --cpus-per-task cannot be used together", "keep one"};
  }
  const std::int64_t sockets = request.number(Field::sockets_per_node);
  if (implied.job > 0) return fill_from_ask(shape, implied, sockets);
  for (std::size_t type = 0; type < asks; ++type) {
    if (auto conflict = fill_from_ask(shape, ask_of(request, type), sockets)) return conflict;
  }
  // The client ties --cpus-per-gpu to untyped GPUs only.
  const std::int64_t gpus_per_task = request.number(Field::gpus_per_task);
  if (cpus_per_gpu > 0 && gpus_per_task > 0 && !request.has(Field::gpu_type) &&
      !request.has(Field::several_gpu_types)) {
    shape.cpus_per_task = in_16_bits(cpus_per_gpu * gpus_per_task);
  }
  return std::nullopt;
}

}  // namespace gpol::readers::slurm
