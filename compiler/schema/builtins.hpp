// The built-in functions, from builtins.def. ir/builtins.hpp runs them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/input_limits.hpp"

namespace gpol {

enum class Builtin : std::uint8_t {
#define GPOL_BUILTIN(identifier, ...) identifier,
#include "schema/builtins.def"
#undef GPOL_BUILTIN
};

struct BuiltinInfo {
  enum class Result : std::uint8_t {
    Inline,  // it is lowered to other operations, and never called
    Truth,
    Count,
    Text,
    MaybeText,  // or kUnset
    List,
    Key,    // any 64-bit number
    Entry,  // the value of a key, or kUnset
  };
  // What the solver knows of a call with one argument that varies.
  enum class Solver : std::uint8_t {
    Exact,    // it has a model of its own
    Tabled,   // the result for each text that the policy mentions
    IfUnset,  // the result where that argument is unset
    Opaque,   // only that equal arguments give equal results
  };

  std::string_view name;
  std::size_t fewest;
  std::size_t most;
  Result result;
  Solver solver;
  std::string_view usage;  // empty if a policy cannot call it
};

inline constexpr auto kBuiltins = [] {
  constexpr std::size_t kMany = limits::kExpressionDepth;
  return std::to_array<BuiltinInfo>({
#define GPOL_BUILTIN(identifier, name, fewest, most, result, solver, usage) \
  {name, fewest, most, BuiltinInfo::Result::result, BuiltinInfo::Solver::solver, usage},
#include "schema/builtins.def"
#undef GPOL_BUILTIN
  });
}();

// From Monday, as `weekday` gives them.
inline constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});

inline constexpr std::int64_t kBillion = 1'000'000'000;

// Whether its second argument is a pattern.
constexpr bool takes_pattern(Builtin builtin) {
  return builtin == Builtin::Matches || builtin == Builtin::Capture;
}

constexpr const BuiltinInfo& info(Builtin builtin) {
  return kBuiltins[static_cast<std::size_t>(builtin)];
}

}  // namespace gpol
