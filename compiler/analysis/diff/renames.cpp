#include "analysis/diff/renames.hpp"

#include <algorithm>
#include <set>
#include <tuple>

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

// Gives each name that is gone the first new one with the same `mark`.
template <typename T, typename Mark>
std::map<std::string, std::string> new_names(const std::vector<T>& before,
                                             const std::vector<T>& after, Mark mark) {
  std::map<std::string, std::string> names;
  std::vector<const T*> added = not_named_in(after, before);
  for (const T* gone : not_named_in(before, after)) {
    const auto heir =
        std::ranges::find_if(added, [&](const T* each) { return mark(*each) == mark(*gone); });
    if (heir == added.end()) continue;
    names[gone->name] = (*heir)->name;
    added.erase(heir);
  }
  return names;
}

}  // namespace

Renames::Renames(const ir::Program& before, const ir::Program& after)
    : classes_(new_names(before.cluster.nodes, after.cluster.nodes,
                         [](const NodeClass& node) {
                           return std::tie(node.host_names, node.count, node.cores, node.memory,
                                           node.gpus);
                         })),
      charges_(new_names(before.charges, after.charges,
                         [](const ir::Charge& charge) { return charge.unit; })) {}

std::string Renames::of_class(const std::string& name) const {
  return classes_.contains(name) ? classes_.at(name) : name;
}

std::string Renames::of_charge(const std::string& name) const {
  return charges_.contains(name) ? charges_.at(name) : name;
}

}  // namespace gpol::analysis
