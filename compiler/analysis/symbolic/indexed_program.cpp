#include "analysis/symbolic/indexed_program.hpp"

#include <algorithm>
#include <functional>

namespace gpol::analysis {
namespace {

void list_emissions(const ir::Block& block, std::uint32_t guard, std::vector<Guard>& guards,
                    std::vector<Emission>& emissions) {
  for (const ir::Statement& statement : block) {
    if (const auto* emit = std::get_if<ir::Emit>(&statement.node))
      emissions.push_back({*emit, guard});
    const auto* branch = std::get_if<ir::If>(&statement.node);
    if (branch == nullptr) continue;
    for (const bool holds : {true, false}) {
      guards.push_back({guard, branch->condition, holds});
      list_emissions(holds ? branch->then : branch->otherwise,
                     static_cast<std::uint32_t>(guards.size() - 1), guards, emissions);
    }
  }
}

}  // namespace

IndexedProgram::IndexedProgram(const ir::Program& compiled)
    : program(compiled),
      rules(program.rules.size()),
      charges(program.charges.size()),
      candidates_of_partition(program.cluster.partitions.size()) {
  const auto emissions_of = [&](ir::Function function) {
    std::vector<Emission> emissions;
    list_emissions(program.function(function), 0, guards, emissions);
    return emissions;
  };
  routes = emissions_of(ir::Function::Route);
  std::ranges::stable_sort(routes, std::greater{}, [&](const Emission& e) { return id_of(e); });
  for (const Emission& emission : emissions_of(ir::Function::Check)) {
    const bool faults = emission.emit.kind == ir::EventKind::Fault;
    (faults ? check_faults : rules[id_of(emission)]).push_back(emission);
  }
  for (const Emission& emission : emissions_of(ir::Function::Charge)) {
    const bool faults = emission.emit.kind == ir::EventKind::Fault;
    (faults ? charge_faults : charges[program.charge_terms[id_of(emission)].charge])
        .push_back(emission);
  }
  for (const NodeClass& node : program.cluster.nodes) class_names.push_back(node.name);
  for (std::uint32_t i = 0; i < program.candidates.size(); ++i) {
    candidates_of_partition[program.candidates[i].partition].push_back(i);
    pins_types = pins_types || program.candidates[i].gpu > 0;
  }
}

std::uint32_t IndexedProgram::id_of(const Emission& emission) const {
  return static_cast<std::uint32_t>(program.graph[emission.emit.id].range.low);
}

}  // namespace gpol::analysis
