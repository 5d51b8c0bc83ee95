#include "analysis/symbolic/placement.hpp"

#include "schema/fit.hpp"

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

// What stdlib/internal/placement.gpol makes true in so many words.
void Placement::relate(Placed slot) {
  Terms& terms = where_.scope.terms;
  Placement& job = *this;
  const auto times_nodes = [&](Term each) {
    return terms.op(ir::Op::Mul, job[Placed::nodes], each);
  };
  for (const auto& [share, total] : kShares) {
    if (slot != share) continue;
    terms.relations.insert(
        {job[share], job[total], terms.at_most(job[total], times_nodes(job[share]))});
  }
  if (slot == Placed::gpus || slot == Placed::held_gpus) {
    const Term installed = terms.number(where_.candidate().constants[index(Constant::gpus)]);
    const Term fits_alone = terms.all({terms.is(job[Placed::fit], static_cast<Wide>(Fit::Fits)),
                                       terms.no(job[Placed::walk_pooled])});
    terms.relations.insert(
        {job[slot], job[Placed::nodes],
         terms.implies(fits_alone, terms.at_most(job[slot], times_nodes(installed)))});
  }
}

Term Placement::operator[](Placed slot) {
  std::optional<Term>& known = slots_.at(index(slot));
  if (known) return *known;
  const ir::Block& place = where_.program().function(ir::Function::Place);
  for (const auto& [target, value] : std::get<ir::Assign>(place.front().node).stores) {
    if (target.index == index(slot)) known = where_.scope.terms.alias(translate_(value));
  }
  relate(slot);
  return known.value();
}

}  // namespace gpol::analysis
