#include "analysis/diff/renames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/symbolic/indexed_program.hpp"

namespace gpol::analysis {
namespace {

template <typename T>
std::vector<const T*> not_named_in(const std::vector<T>& items, const std::vector<T>& others) {
  std::set<std::string_view> names;
  for (const T& other : others) names.insert(other.name);
  std::vector<const T*> left;
  for (const T& item : items) {
    if (!names.contains(item.name)) left.push_back(&item);
  }
  return left;
}

// Gives each name that is gone a new one that is `near`, and if it can, one that is `alike` too.
template <typename T, typename Alike, typename Near>
std::map<std::string, std::string> new_names(const std::vector<T>& before,
                                             const std::vector<T>& after, Alike alike, Near near) {
  std::map<std::string, std::string> names;
  std::vector<const T*> added = not_named_in(after, before);
  const auto pair_up = [&](const auto& match) {
    for (const T* gone : not_named_in(before, after)) {
      if (names.contains(gone->name)) continue;
      const auto heir =
          std::ranges::find_if(added, [&](const T* each) { return match(*gone, *each); });
      if (heir == added.end()) continue;
      names[gone->name] = (*heir)->name;
      added.erase(heir);
    }
  };
  pair_up([&](const T& a, const T& b) { return near(a, b) && alike(a, b); });
  pair_up(near);
  return names;
}

std::set<std::string> partitions_of(const Cluster& cluster, const NodeClass& node) {
  return cluster.partitions_with(static_cast<std::size_t>(&node - cluster.nodes.data()));
}

// A hash of how the charge's amounts are worked out.
std::size_t formula_of(const ir::Program& program, const ir::Charge& charge) {
  std::vector<std::size_t> hashes;
  for (std::uint32_t i = 0; i < program.graph.size(); ++i) {
    const ir::Node& node = program.graph[ir::Value{i}];
    // Added up, since the graph may put the operands of a product in either order.
    std::size_t operands = 0;
    for (const ir::Value operand : std::span(node.operands).first(node.arity))
      operands += hashes[static_cast<std::size_t>(operand)];
    hashes.push_back(std::hash<std::string>{}(fmt::format(
        "{} {} {} {}", static_cast<int>(node.op), node.slot.index, node.range.low, operands)));
  }
  std::size_t formula = 0;
  const IndexedProgram indexed(program);
  for (const Emission& term : indexed.charges[&charge - program.charges.data()])
    formula += hashes[static_cast<std::size_t>(term.emit.a)];
  return formula;
}

}  // namespace

Renames::Renames(const ir::Program& before, const ir::Program& after)
    : classes_(new_names(
          before.cluster.nodes, after.cluster.nodes,
          [&](const NodeClass& a, const NodeClass& b) {
            return a.features == b.features &&
                   partitions_of(before.cluster, a) == partitions_of(after.cluster, b);
          },
          [](const NodeClass& a, const NodeClass& b) {
            return std::tie(a.host_names, a.count, a.cores, a.memory, a.gpus) ==
                   std::tie(b.host_names, b.count, b.cores, b.memory, b.gpus);
          })),
      charges_(new_names(
          before.charges, after.charges,
          [&](const ir::Charge& a, const ir::Charge& b) {
            return formula_of(before, a) == formula_of(after, b);
          },
          [](const ir::Charge& a, const ir::Charge& b) { return a.unit == b.unit; })) {}

std::string Renames::of_class(const std::string& name) const {
  return classes_.contains(name) ? classes_.at(name) : name;
}

std::string Renames::of_charge(const std::string& name) const {
  return charges_.contains(name) ? charges_.at(name) : name;
}

}  // namespace gpol::analysis
