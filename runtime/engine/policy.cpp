#include "engine/policy.hpp"

#include <algorithm>
#include <numeric>

#include "engine/policy_tables.hpp"

namespace gpol::engine {

PolicyTables::PolicyTables(const ir::Program& program)
    : nodes(program.cluster),
      first_candidate(program.cluster.partitions.size() + 1),
      has_charges(!program.charge_terms.empty()) {
  for (const Candidate& candidate : program.candidates) {
    ++first_candidate[candidate.partition + 1];
    if (candidate.gpu > 0) has_several_types = true;
  }
  std::partial_sum(first_candidate.begin(), first_candidate.end(), first_candidate.begin());

  if (const auto& usual = program.cluster.default_partition) {
    most_routed = count_candidates({*usual});
  }
  for (const ir::Route& route : program.routes) {
    std::vector<std::uint32_t>& partitions = route_partitions.emplace_back();
    for (const std::uint32_t partition : route.partitions) {
      if (std::ranges::count(partitions, partition) == 0) partitions.push_back(partition);
    }
    if (!route.first) std::ranges::sort(partitions);
    most_routed = std::max(most_routed, count_candidates(partitions));
  }

  for (const Field field : program.edited_fields) is_edited[index(field)] = true;
  for (const ir::Input& input : program.inputs) {
    if (input.kind == ast::InputKind::Option) site_options.push_back(input.name);
  }
}

std::size_t PolicyTables::count_candidates(const std::vector<std::uint32_t>& partitions) const {
  std::size_t count = 0;
  for (const std::uint32_t p : partitions) count += first_candidate[p + 1] - first_candidate[p];
  return count;
}

Policy::Policy(Compilation compilation, Backend wanted)
    : compilation_(std::move(compilation)), backend_(wanted) {
  auto tables = std::make_unique<PolicyTables>(program());
  if (wanted != Backend::Interpreter) {
    tables->native = jit::compile(
        program(), wanted == Backend::QuickJit ? ir::OptLevel::Quick : ir::OptLevel::Full);
    tables->itineraries = plan_itineraries(program(), *tables);
    backend_ = Backend::Jit;
    fallback_reason_ = tables->native.error;
  }
  if (!fallback_reason_.empty()) {
    backend_ = Backend::Interpreter;
    tables->native = {};
  }
  tables_ = std::move(tables);
}

Policy::~Policy() = default;

bool Policy::reads(Field field) const {
  const ir::Graph& graph = program().graph;
  for (std::uint32_t i = 0; i < graph.size(); ++i) {
    const ir::Node& node = graph[ir::Value{i}];
    const bool is_field =
        node.slot.space == ir::Space::Request || node.slot.space == ir::Space::Edited;
    if (node.op == ir::Op::Load && is_field && node.slot.index == index(field)) return true;
  }
  return false;
}

SiteOptions Policy::site_options() const { return {tables_->site_options, cluster().slurm}; }

}  // namespace gpol::engine
