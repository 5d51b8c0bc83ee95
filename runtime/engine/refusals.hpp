// The refusals that the engine words itself. Readers, match.hpp and misfit.hpp have the others.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/program.hpp"
#include "request/request.hpp"
#include "schema/fit.hpp"

namespace gpol::engine {

inline constexpr std::string_view kNoPartitionRule = "slurm.no_partition";
inline constexpr std::string_view kFaultRule = "gpol.fault";
inline constexpr std::string_view kUnboundedRule = "gpol.unbounded";

constexpr std::string_view misfit_rule(Fit fit) {
  switch (fit) {
    case Fit::TimeLimit: return "slurm.time_limit";
    case Fit::NodeMinimum:
    case Fit::NodeLimit: return "slurm.node_limit";
    case Fit::NodeMemory:
    case Fit::MemoryLimit: return "slurm.memory_limit";
    case Fit::Edits:
    case Fit::NodeCount:
    case Fit::TaskCount: return "slurm.conflict";
    default: return "slurm.does_not_fit";
  }
}

Problem refuse_unknown_partition(const Cluster& cluster, std::string_view name);
Problem refuse_no_partition(const Cluster& cluster, const Request& request);
// No class of these partitions that the job may use has the type.
Problem refuse_gpu_type(const Cluster& cluster, std::span<const std::uint32_t> partitions,
                        std::string_view type);
Problem refuse_name_list(Field field);
Problem refuse_unbounded();
Problem refuse_input(const ir::Input& input, std::string_view value);
Problem refuse_unknown_fact(const ir::Program& program, std::string_view name);

// The Slurm error that goes with a built-in rule; empty if none does.
std::string_view slurm_error_of(std::string_view rule);

}  // namespace gpol::engine
