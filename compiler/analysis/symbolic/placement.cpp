#include "analysis/symbolic/placement.hpp"

namespace gpol::analysis {
namespace {

// What the fullest node has, and the total.
constexpr std::array kShares{std::pair(Placed::cpus_per_node, Placed::cpus),
                             std::pair(Placed::cores_per_node, Placed::cores),
                             std::pair(Placed::gpus_per_node, Placed::gpus),
                             std::pair(Placed::memory_per_node, Placed::memory)};

}  // namespace

Term load_unplaced(const ScopedCandidate& where, const Frame& edited, const ir::Node& node) {
  if (node.slot.space == ir::Space::Request) return where.scope.slot(where.program(), node);
  if (node.slot.space == ir::Space::Edited) return edited[node.slot.index];
  return where.scope.terms.number(where.candidate().constants[node.slot.index]);
}

Placement::Placement(const ScopedCandidate& where, const Frame& edited, const WalkSlots& walk)
    : where_(where),
      edited_(edited),
      slots_(walk.slots),
      translate_(where.scope.terms, where.program(),
                 [this](const ir::Node& node) { return load(node); }) {}

Term Placement::load(const ir::Node& node) {
  if (node.slot.space == ir::Space::Placed) return (*this)[Placed{node.slot.index}];
  return load_unplaced(where_, edited_, node);
}

Term Placement::operator[](Placed slot) {
  std::optional<Term>& known = slots_.at(index(slot));
  if (known) return *known;
  const ir::Block& place = where_.program().function(ir::Function::Place);
  for (const auto& [target, value] : std::get<ir::Assign>(place.front().node).stores) {
    if (target.index == index(slot)) known = where_.scope.terms.alias(translate_(value));
  }
  for (const auto& [share, total] : kShares) {
    if (slot != share) continue;
    Terms& terms = where_.scope.terms;
    const Term room = terms.op(ir::Op::Mul, known.value(), (*this)[Placed::nodes]);
    terms.relations[{known.value(), (*this)[total]}] = terms.at_most((*this)[total], room);
  }
  return known.value();
}

}  // namespace gpol::analysis
