// Memory that deciding works in. Nothing here is part of a result.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/decide/outcome.hpp"
#include "engine/decide/pool.hpp"
#include "interp/interpreter.hpp"

namespace gpol::engine {

// The node counts that a trial could be given, and those around its own that pass.
struct NodeCounts {
  Trial* trial = nullptr;
  std::int64_t fewest = 0;
  std::int64_t most = 0;
  std::int64_t fewest_alone = 0;  // any fewer are a mixture with other classes
  std::int64_t first_passing = 0;
  std::int64_t last_passing = 0;
  std::uint32_t rule_below = kNoRule;  // what the next count on each side breaks
  std::uint32_t rule_above = kNoRule;
};

struct Scratch {
  ir::Machine machine;
  std::uint64_t placements = 0;  // made so far, as a measure of work
  std::vector<NodeCounts> node_counts;
  std::array<std::int64_t, kPlaced.size()> probe_frame{};
  std::vector<std::uint32_t> by_class;
  std::vector<std::uint32_t> routed;  // the partitions of a computed route
  interp::Interpreter interpreter;
  Pool pool;
  std::vector<PoolMember> members;
  Matcher edited_matcher;
};

}  // namespace gpol::engine
