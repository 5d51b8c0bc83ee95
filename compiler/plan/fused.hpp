// The routines that a program's functions are fused into, for the requests of one ir::Form. They
// take a job whose constraint counts no nodes, and give what the functions would give.
#pragma once

#include <array>
#include <cstdint>

#include "schema/frame.hpp"

namespace gpol::ir {

enum class Fused : std::uint8_t {
  Edit,     // the edit function
  Judge,    // place, check and charge, fit or not, where walk_nodes is 0; stores kJudgedSlots
  JudgeOn,  // the same where walk_nodes is not 0
  // Takes a range of node counts in fewest_nodes and most_nodes. Sets `exact` only if the check
  // function emits no denial and no fault on any of them, and none leaves Slurm a choice.
  Survey,
};
inline constexpr std::size_t kFusedCount = 4;

// What deciding needs of placement. The layout and the rest wait until a report asks for them.
inline constexpr std::array kJudgedSlots{
    Placed::fit,          Placed::nodes,        Placed::gpus,        Placed::fewest_nodes,
    Placed::most_nodes,   Placed::never_starts, Placed::nodes_low,   Placed::nodes_high,
    Placed::prefers_most, Placed::needed_cpus,  Placed::needed_gpus, Placed::offered_cpus,
    Placed::offered_gpus, Placed::leaves_choice};

}  // namespace gpol::ir
