// A picture of a placed job: each node's sockets, with their GPUs and the tasks on their cores.
#pragma once

#include <string>
#include <vector>

#include "engine/decide/trial.hpp"
#include "schema/cluster.hpp"

namespace gpol::cli {

inline constexpr const char* kLayoutKey =
    "[#] is a GPU of the job. A core shows its task's number, - if held and idle, . if free.\n"
    "The figures for each node are the placement's; the sockets that they fall on are a guess.\n";

// A line for each socket. Like nodes are drawn once.
std::vector<std::string> draw_layout(const NodeClass& node, const engine::Trial& trial);

}  // namespace gpol::cli
