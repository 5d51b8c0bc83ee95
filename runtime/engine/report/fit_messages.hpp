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

struct Misfit {
  const Cluster& cluster;
  const Candidate& candidate;
  std::span<const std::int64_t> fields;  // the edited request: a slot for every Field
  std::span<const std::int64_t> placed;
  const ir::Symbols& symbols;  // for the handles in `fields`
  const Request& typed;        // as it came, for the names of its options
};

// Its rule is misfit_rule() of the frame's fit.
Problem explain_misfit(const Misfit& misfit);

// The warning `slurm.never_starts`, for an accepted job with Placed::never_starts on a candidate.
Problem explain_never_starts(const Misfit& misfit);

}  // namespace gpol::engine
