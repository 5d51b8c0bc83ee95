#include "engine/decide/shortcut.hpp"

#include <algorithm>
#include <set>

#include "engine/decide/deliberation.hpp"
#include "engine/policy.hpp"
#include "plan/glance.hpp"
#include "plan/request_forms.hpp"

namespace gpol::engine {
namespace {

// Whether each candidate of these partitions passes or fails by itself, whatever the others do.
bool are_independent(const ir::Program& program, const PolicyTables& tables,
                     std::span<const std::uint32_t> partitions) {
  std::set<std::uint32_t> classes;
  for (const std::uint32_t partition : partitions) {
    const std::uint32_t first = tables.first_candidate[partition];
    const std::uint32_t end = tables.first_candidate[partition + 1];
    for (std::uint32_t i = first; i < end; ++i) {
      const std::uint32_t node = program.candidates[i].node;
      const bool can_be_left_out = end - first == 1 || !program.cluster.nodes[node].hosts.empty();
      if (!classes.insert(node).second || !can_be_left_out) return false;
    }
  }
  return classes.size() == 1 ||
         (!classes.empty() && tables.native.edits_alike && !program.cluster.all_candidates);
}

Itinerary plan_itinerary(const ir::Program& program, const PolicyTables& tables,
                         const jit::Shortcuts& code, std::span<const std::uint32_t> partitions,
                         bool first_wins) {
  Itinerary itinerary;
  const std::size_t step = first_wins ? 1 : partitions.size();
  for (; !partitions.empty(); partitions = partitions.subspan(step)) {
    if (!are_independent(program, tables, partitions.first(step))) return {};
    for (const std::uint32_t partition : partitions.first(step)) {
      for (std::uint32_t i = tables.first_candidate[partition];
           i < tables.first_candidate[partition + 1]; ++i) {
        itinerary.stops.push_back({code.candidates[i], program.candidates[i].constants.data()});
      }
    }
    itinerary.stops.back().ends_round = true;
  }
  itinerary.most_events = itinerary.stops.size() * program.charge_terms.size();
  return itinerary;
}

const Itinerary& routed(const std::vector<Itinerary>& by_route, std::int64_t route) {
  static const Itinerary none;
  if (route == ir::glance::kRouteFaulted) return none;
  return route == ir::glance::kNoRoute ? by_route.back() : by_route[route];
}

bool take_shortcut(Deliberation& state, const Binding& binding) {
  const Departure& departure = binding.departure;
  Glimpse& glimpse = state.glimpse;
  ir::Machine& machine = state.machine;
  machine.request = departure.frame;
  machine.placed = &glimpse.glance;
  // Shortcuts only read it.
  machine.symbols = const_cast<ir::Symbols*>(&binding.symbols);
  machine.program = state.program;
  const Itinerary* itinerary = departure.itinerary;
  if (itinerary == nullptr) {
    departure.route(&machine);
    itinerary = &routed(*departure.by_route, glimpse.glance);
  }
  if (glimpse.room < itinerary->stops.size() + itinerary->most_events) [[unlikely]] {
    const std::size_t room = itinerary->stops.size() + itinerary->most_events;
    glimpse.events.resize(room);
    glimpse.ends.resize(room);
    glimpse.room = room;
  }

  machine.next_event = glimpse.events.data();
  std::size_t passed = 0;
  std::int64_t seen = 0;
  for (const Itinerary::Stop& stop : itinerary->stops) {
    const ir::Event* const charges = machine.next_event;
    machine.candidate = stop.constants;
    stop.glance(&machine);
    const std::int64_t glance = glimpse.glance;
    // Two classes that are short of nodes may pool them, and two open node counts cap each other.
    const bool meet = (glance & seen & ir::glance::kTooFewNodes) != 0;
    seen |= glance;
    if (meet || (glance & ir::glance::kUnsure) != 0) return false;
    if ((glance & ir::glance::kPasses) != 0) {
      if (passed > 0 && (seen & ir::glance::kOpen) != 0) return false;
      if (machine.next_event > charges + 1 && sum_may_overflow({charges, machine.next_event})) {
        return false;
      }
      glimpse.ends[passed++] = machine.next_event;
    }
    if (stop.ends_round && passed > 0) break;
  }
  glimpse.passed = passed;
  glimpse.advised = (seen & ir::glance::kAdvised) != 0;
  state.verdict = passed > 0 ? Verdict::Accept : Verdict::Reject;
  // A pattern that ran out of memory has said that it does not match.
  return !itinerary->stops.empty() && !machine.out_of_memory;
}

}  // namespace

std::vector<Itineraries> plan_itineraries(const ir::Program& program, const PolicyTables& tables) {
  std::vector<Itineraries> forms;
  for (const jit::Shortcuts& code : tables.native.shortcuts) {
    Itineraries& form = forms.emplace_back();
    for (std::uint32_t i = 0; i < program.cluster.partitions.size(); ++i) {
      form.by_partition.push_back(plan_itinerary(program, tables, code, {&i, 1}, false));
    }
    for (std::size_t i = 0; i < program.routes.size(); ++i) {
      form.by_route.push_back(plan_itinerary(program, tables, code, tables.route_partitions[i],
                                             program.routes[i].first));
    }
    const auto& usual = program.cluster.default_partition;
    form.by_route.push_back(usual ? form.by_partition[*usual] : Itinerary{});
  }
  return forms;
}

Departure find_departure(const Binding& binding) {
  const PolicyTables& tables = binding.policy->tables();
  const Component& job = *binding.components[0];
  if (tables.itineraries.empty() || binding.size > 1 || binding.modifies ||
      binding.verdict != Verdict::Accept || job.partitions.size() > 1) {
    return {};
  }
  const std::optional<ir::Form> form = ir::form_of(job.frame.data());
  if (!form) return {};
  const Itineraries& all = tables.itineraries[static_cast<std::size_t>(*form)];
  const jit::Shortcuts& code = tables.native.shortcuts[static_cast<std::size_t>(*form)];
  Departure departure{nullptr, code.route, &all.by_route, job.frame.data()};
  if (!job.partitions.empty()) {
    departure.itinerary = &all.by_partition[job.partitions[0]];
  } else if (code.fixed_route) {
    departure.itinerary = &routed(all.by_route, *code.fixed_route);
  }
  return departure;
}

void decide_quickly(Deliberation& state, const Binding& binding) {
  state.binding = &binding;
  state.program = &binding.policy->program();
  state.walked = false;
  if (binding.departure.frame == nullptr || !take_shortcut(state, binding)) {
    deliberate(state, binding);
  }
}

}  // namespace gpol::engine
