// Why a job does not fit a candidate, in words. These allocate: call them only to render a message.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/symbols.hpp"
#include "request/request.hpp"
#include "schema/candidate.hpp"
#include "schema/fit.hpp"

namespace gpol::engine {

constexpr std::string_view misfit_rule(Fit fit) {
  switch (fit) {
    case Fit::TimeLimit: return "slurm.time_limit";
    case Fit::NodeLimit: return "slurm.node_limit";
    case Fit::MemoryLimit: return "slurm.memory_limit";
    case Fit::Edits:
    case Fit::NodeCount:
    case Fit::TaskCount: return "slurm.conflict";
    default: return "slurm.does_not_fit";
  }
}

// Where no candidate fits, one of those that came nearest is explained.
constexpr int nearness(Fit fit) {
  switch (fit) {
    case Fit::GpuType: return 0;
    case Fit::Gres:
    case Fit::Shape: return 1;
    case Fit::Gpus: return 2;
    case Fit::Cpus:
    case Fit::Memory: return 3;
    case Fit::TooFewNodes:
    case Fit::Binding: return 4;
    default: return 5;
  }
}

struct Misfit {
  const Cluster& cluster;
  const Candidate& candidate;
  std::span<const std::int64_t> fields;  // the edited request: a slot for every Field
  std::span<const std::int64_t> placed;
  const ir::Symbols& symbols;  // for the handles in `fields`
};

// Its rule is misfit_rule() of the frame's fit.
Problem explain_misfit(const Misfit& misfit);

// The warning `slurm.never_starts`, for an accepted job with Placed::never_starts on a candidate.
Problem explain_never_starts(const Misfit& misfit);

}  // namespace gpol::engine
