// What the engine works out once for a policy, so that no decision has to.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/bind/match.hpp"
#include "ir/program.hpp"
#include "jit/jit.hpp"
#include "request/field_set.hpp"

namespace gpol::engine {

// What the walk reads of a candidate, in half a cache line.
struct CandidateRow {
  const std::int64_t* constants = nullptr;
  std::int32_t type = 0;  // the GPU type that a job can name, or kUnset
  std::int32_t count = 0;
  std::uint32_t partition = 0;
  std::uint32_t node = 0;
  std::uint16_t gpu = 0;
  std::uint16_t class_size = 1;  // candidates, one for each GPU type
  bool has_gpus = false;
  bool has_hosts = false;
};

struct PolicyTables {
  explicit PolicyTables(const ir::Program& program);

  // Of the program, but kept together here, as a controller's caches are cold.
  std::uint32_t most_events = 0;  // of one call of any routine
  std::uint32_t frame_size = 0;
  bool has_routes = false;
  bool has_reroutes = false;
  bool has_edits = false;
  bool has_notices = false;
  bool has_charges = false;
  bool has_inputs = false;
  bool reads_dates = false;
  bool reads_passed_fields = false;
  bool rules_read_placement = false;
  bool hard_limits = false;
  bool edits_change_matching = false;
  bool has_several_types = false;  // some class has more than one GPU type
  FieldSet edited;
  FieldSet read;
  std::vector<Field> read_texts, read_lists;
  std::vector<CandidateRow> candidates;
  std::vector<std::string> partition_names;

  // Partition p has the candidates from first_candidate[p] up to first_candidate[p + 1].
  std::vector<std::uint32_t> first_candidate;
  // By route, and last for a job that none takes: its partitions, each once, in the order tried.
  std::vector<std::vector<std::uint32_t>> route_partitions;
  // The most candidates of a job that names no partition.
  std::size_t most_routed = 0;

  jit::NativeCode native;  // empty where the interpreter runs
  NodeIndex nodes;
  std::vector<std::string> host_lists;  // by node class, for those that narrowing may exclude
  std::vector<std::string> site_options;

  [[nodiscard]] std::size_t count_candidates(const std::vector<std::uint32_t>& partitions) const;
};

}  // namespace gpol::engine
