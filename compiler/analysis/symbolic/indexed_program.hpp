// A program under analysis, with the conditions of its events laid out so that one rule can be
// asked about without going through all the others.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/program.hpp"

namespace gpol::analysis {

// One branch of an If. Guard 0 is no condition at all.
struct Guard {
  std::uint32_t outer = 0;
  ir::Value condition{};
  bool holds = true;
};

struct Emission {
  ir::Emit emit;
  std::uint32_t guard = 0;
};

struct IndexedProgram {
  explicit IndexedProgram(const ir::Program& compiled);

  // The number that an event carries, for all kinds but Fault.
  [[nodiscard]] std::uint32_t id_of(const Emission& emission) const;

  const ir::Program& program;
  std::vector<Guard> guards{1};
  std::vector<Emission> routes;              // Route and RouteFault, by falling id
  std::vector<std::vector<Emission>> rules;  // Deny, Advise and RuleFault, by rule
  std::vector<Emission> check_faults;
  std::vector<Emission> charge_faults;
  std::vector<std::vector<Emission>> charges;  // by Program::charges
  std::vector<std::vector<std::uint32_t>> candidates_of_partition;
  // By Cluster::nodes. Two programs share what is unknown of a class if they call it alike here.
  std::vector<std::string> class_names;
  bool pins_types = false;  // some node class has several GPU types
};

}  // namespace gpol::analysis
