// How a job fared on one candidate.
#pragma once

#include <cstdint>

#include "schema/fit.hpp"
#include "schema/frame.hpp"

namespace gpol::engine {

enum class TrialStatus : std::uint8_t {
  // Not placed:
  Unmatched,  // it lacks the GPU type, the constraint's features or the hosts
  Repeated,   // another GPU type of the same class stands for it
  // Placed:
  Misfit,   // it cannot hold the job
  Denied,   // it breaks a rule
  Faulted,  // the policy's code faulted
  Spare,    // it breaks no rule, but has too few nodes to hold the job alone
  Dropped,  // it passed, but narrowing keeps the job off it
  Passed,
};

// A run of a decision's events.
struct EventRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct NodeRange {
  std::int64_t fewest = 0;
  std::int64_t most = 0;
};

struct Trial {
  std::uint32_t component = 0;
  std::uint32_t candidate = 0;  // into Program::candidates
  TrialStatus status = TrialStatus::Unmatched;
  bool pooled = false;  // it holds the job only together with other classes
  // Fused code has placed it: `placed` has ir::kJudgedSlots alone, and the rules have been run.
  bool is_brief = false;
  std::uint32_t denials = 0;
  EventRange edits;
  EventRange events;
  EventRange fused_events;
  NodeRange counts;                // that narrowing leaves it; 0 to 0 where its own is the only one
  std::int64_t* edited = nullptr;  // by Field; holds Program::edited_fields alone
  std::int64_t* placed = nullptr;  // by Placed

  [[nodiscard]] bool is_placed() const { return status >= TrialStatus::Misfit; }
  // Slurm may give the job nodes of its class, if some trial of its partition has passed.
  [[nodiscard]] bool is_usable() const {
    return status == TrialStatus::Passed || status == TrialStatus::Spare;
  }
  [[nodiscard]] std::int64_t operator[](Placed slot) const { return placed[index(slot)]; }
  [[nodiscard]] Fit fit() const { return static_cast<Fit>((*this)[Placed::fit]); }
};

}  // namespace gpol::engine
