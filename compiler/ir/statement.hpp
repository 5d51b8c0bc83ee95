// Statements of the IR. Each evaluates its expressions on the frames as they are when it starts.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "ir/graph.hpp"

namespace gpol::ir {

enum class EventKind : std::uint32_t {
  Route,  // Program::routes[id] applies, with the list a if it is computed; the lowest id counts
  RouteFault,  // its guard faulted, at Program::faults[a]
  Edit,        // Program::edits[id] changed the request
  Deny,        // Program::rules[id] is broken, and its mode is deny
  Advise,      // likewise for the modes warn and audit
  RuleFault,   // a warn or audit rule faulted, at Program::faults[a]: only a finding
  Fault,       // Program::faults[id]: the verdict is `error`
  Charge,      // Program::charge_terms[id] comes to a / b of its unit; b is 0 for no amount
};

struct Event {
  EventKind kind = EventKind::Route;
  std::uint32_t id = 0;
  Wide a = 0;  // these two mean something only where the kind says so
  Wide b = 0;
};

struct Statement;
using Block = std::vector<Statement>;

// Every value is worked out before any is stored.
struct Assign {
  std::vector<std::pair<Slot, Value>> stores;
};

struct If {
  Value condition{};
  Block then;
  Block otherwise;
};

struct Emit {
  EventKind kind = EventKind::Route;
  Value id{};
  Value a{};
  Value b{};
};

// Runs the place function.
struct Place {};

struct Statement {
  std::variant<Assign, If, Emit, Place> node;
};

enum class Function : std::uint8_t {
  Route,   // reads Request alone
  Edit,    // fills Edited from Request and applies the edits, in order; may overwrite Placed
  Place,   // fills Placed from the edited request and the walk slots
  Check,   // only emits, so the order of its statements and events means nothing
  Charge,  // likewise
};
inline constexpr std::size_t kFunctionCount = 5;
inline constexpr std::array<const char*, kFunctionCount> kFunctionNames{"route", "edit", "place",
                                                                        "check", "charge"};

}  // namespace gpol::ir
