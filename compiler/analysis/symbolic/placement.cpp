#include "analysis/symbolic/placement.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpol::analysis {

// This mirrors Matcher::start_walk and CandidateEvaluator::place_on in runtime/engine.
Walk::Walk(const Spot& spot, const Frame& fields, const std::string& role, Counts counts) {
  Terms& terms = spot.scope.terms;
  const NodeClass& node = spot.node();
  const Term constraint = fields[index(Field::constraint)];
  const Term nodelist = fields[index(Field::nodelist)];
  const Term exclude = fields[index(Field::exclude)];
  const auto set = [&](Placed slot, Term value) { slots[index(slot)] = value; };
  const auto unknown = [&](std::string_view name, ir::Range range) {
    return terms.unknown(fmt::format("{} {} {} {}", static_cast<int>(spot.scope.breadth), role,
                                     name, static_cast<std::uint32_t>(constraint)),
                         range);
  };
  const Term zero = terms.number(0);
  const Term count = terms.number(node.count);
  matches =
      terms.all({terms.positive(count), terms.may_meet(constraint, spot.program().cluster, node)});

  if (spot.scope.breadth == Breadth::Every) {
    const Term narrowed =
        terms.any({terms.positive(constraint), terms.positive(nodelist), terms.positive(exclude)});
    const Term some = unknown("available", {std::min<Wide>(1, node.count), node.count});
    set(Placed::walk_available, terms.choose(terms.positive(exclude), some, count));
    set(Placed::walk_required, terms.choose(narrowed, unknown("required", {0, kMax31}), zero));
    set(Placed::walk_mixed, terms.all({narrowed, unknown("mixed", {0, 1})}));
    set(Placed::walk_counted, terms.all({terms.positive(constraint), unknown("counted", {0, 1})}));
  } else {
    const Term host = terms.text(node.host_names.empty() ? "" : node.host_names.front());
    const Term available = terms.op(ir::Op::Sub, count, terms.equal(exclude, host));
    const Term named = terms.all({terms.equal(nodelist, host), terms.differ(exclude, host)});
    matches = terms.all(
        {matches, terms.positive(available), terms.implies(terms.is_set(nodelist), named)});
    set(Placed::walk_available, available);
    set(Placed::walk_required, terms.is_set(nodelist));
    set(Placed::walk_mixed, zero);
    set(Placed::walk_counted, zero);
  }

  const bool pools = counts == Counts::AloneOrPooled && spot.partition().nodes.size() > 1;
  Wide most = counts == Counts::Idle ? 0 : node.count;
  if (pools) {
    most = 0;
    for (const std::uint32_t other : spot.partition().nodes) {
      most += spot.program().cluster.nodes[other].count;
    }
  }
  const Term pooled = unknown("pooled", {0, pools ? 1 : 0});
  const Term nodes = unknown("nodes", {0, std::min<Wide>(most, kMax31)});
  set(Placed::walk_pooled, pooled);
  // An example shows the count of an idle cluster, which for one class is left to placement.
  set(Placed::walk_nodes,
      spot.scope.breadth == Breadth::Every ? nodes : terms.choose(pooled, nodes, zero));
}

Term load_unplaced(const Spot& spot, const Frame& edited, const ir::Node& node) {
  if (node.slot.space == ir::Space::Request) return spot.scope.slot(spot.program(), node);
  if (node.slot.space == ir::Space::Edited) return edited[node.slot.index];
  return spot.scope.terms.number(spot.candidate().constants[node.slot.index]);
}

Placement::Placement(const Spot& spot, const Frame& edited, const Walk& walk)
    : spot_(spot),
      edited_(edited),
      slots_(walk.slots),
      translate_(spot.scope.terms, spot.program(),
                 [this](const ir::Node& node) { return load(node); }) {}

Term Placement::load(const ir::Node& node) {
  if (node.slot.space == ir::Space::Placed) return (*this)[Placed{node.slot.index}];
  return load_unplaced(spot_, edited_, node);
}

Term Placement::operator[](Placed slot) {
  std::optional<Term>& known = slots_.at(index(slot));
  if (known) return *known;
  const ir::Block& place = spot_.program().function(ir::Function::Place);
  for (const auto& [target, value] : std::get<ir::Assign>(place.front().node).stores) {
    if (target.index == index(slot)) known = spot_.scope.terms.alias(translate_(value));
  }
  return known.value();
}

}  // namespace gpol::analysis
