// sbatch's derived values (schema/derivation.hpp), as values of a graph.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "ir/graph.hpp"
#include "schema/slurm_release.hpp"

namespace gpol::ir {

// What derive() gives a value for.
inline constexpr std::array kDerivedFields{
    Field::nodes,
    Field::max_nodes,
    Field::tasks,
    Field::tasks_per_node,
    Field::tasks_per_socket,
    Field::cpus_per_task,
    Field::min_cpus_per_node,
    Field::min_cpus,
    Field::nodes_filled,
    Field::tasks_filled,
    Field::tasks_per_node_filled,
    Field::tasks_per_socket_filled,
    Field::cpus_per_task_filled,
    Field::min_cpus_per_node_filled,
};

// How far the GPU counts are followed. The less, the smaller the graph.
enum class GpuCounts {
  AtMostOne,  // the caller knows that the job has no two of them
  Totals,     // several types count as one
  ByType,
};

struct Derived {
  std::map<Field, Value> fields;
  Value conflicts{};
  // sbatch refuses this too: an option for each GPU, where nothing says how many GPUs there are.
  Value lacks_gpus{};
};

// What sbatch would send for the job in a frame, less the values that are marked as filled in.
Derived derive(Graph& graph, const std::function<Value(Field)>& frame, SlurmRelease release,
               GpuCounts counts);

}  // namespace gpol::ir
