// What a shortcut (plan/shortcut.hpp) says of a request on one candidate. It leaves this in the
// first slot of Machine::placed.
#pragma once

#include <cstdint>

namespace gpol::ir::glance {

inline constexpr std::int64_t kPasses = 1;       // it fits and breaks no deny rule
inline constexpr std::int64_t kTooFewNodes = 2;  // other classes of the partition might make it up
inline constexpr std::int64_t kOpen = 4;         // it passes, but its node count is open
inline constexpr std::int64_t kAdvised = 8;      // it passes, with a warn or audit finding
inline constexpr std::int64_t kUnsure = 16;      // only the five functions can tell

// A route's shortcut gives an index into Program::routes, or one of these.
inline constexpr std::int64_t kRouteFaulted = -1;
inline constexpr std::int64_t kNoRoute = 0x7fffffff;

}  // namespace gpol::ir::glance
