// Finds the verdict and the charges of an ordinary request with the JIT's shortcuts
// (plan/shortcut.hpp). Wherever pooling, narrowing or a fault could matter, it leaves the request
// to the walk, which also runs later if more than that is asked of the decision.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/machine.hpp"

namespace gpol::engine {

struct Binding;
struct Deliberation;
struct PolicyTables;

// The candidates of a job, in the order tried. Empty where only the walk will do.
struct Itinerary {
  struct Stop {
    ir::EntryPoint glance = nullptr;
    const std::int64_t* constants = nullptr;
    bool ends_round = false;  // the job is accepted if a stop up to here has passed
  };

  std::vector<Stop> stops;
  std::size_t most_events = 0;
};

// For the requests of one ir::Form.
struct Itineraries {
  std::vector<Itinerary> by_partition;
  std::vector<Itinerary> by_route;  // and last, for a job that no route takes
};

// Where a bound request starts: on an itinerary, or else with the routes that choose one.
struct Departure {
  const Itinerary* itinerary = nullptr;
  ir::EntryPoint route = nullptr;
  const std::vector<Itinerary>* by_route = nullptr;
  const std::int64_t* frame = nullptr;  // null if the request has no shortcut
};

// By ir::Form.
std::vector<Itineraries> plan_itineraries(const ir::Program& program, const PolicyTables& tables);
Departure find_departure(const Binding& binding);

// Decides the request, by a shortcut if it can and else by deliberate().
void decide_quickly(Deliberation& state, const Binding& binding);

}  // namespace gpol::engine
