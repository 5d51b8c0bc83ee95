// What the engine works out once for a policy, so that no decision has to.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/bind/match.hpp"
#include "engine/decide/shortcut.hpp"
#include "ir/program.hpp"
#include "jit/jit.hpp"

namespace gpol::engine {

struct PolicyTables {
  explicit PolicyTables(const ir::Program& program);

  jit::NativeCode native;                // has no candidates where the interpreter runs
  std::vector<Itineraries> itineraries;  // by ir::Form; empty if there are no shortcuts
  NodeIndex nodes;
  std::vector<std::string> site_options;

  // Partition p has the candidates from first_candidate[p] up to first_candidate[p + 1].
  std::vector<std::uint32_t> first_candidate;
  // By route: its partitions, each once, in the order that they are tried.
  std::vector<std::vector<std::uint32_t>> route_partitions;
  // The most candidates of a job that names no partition.
  std::size_t most_routed = 0;

  std::array<bool, kFields.size()> is_edited{};
  bool has_charges = false;
  bool has_several_types = false;  // some class has more than one GPU type

  [[nodiscard]] std::size_t count_candidates(const std::vector<std::uint32_t>& partitions) const;
};

}  // namespace gpol::engine
