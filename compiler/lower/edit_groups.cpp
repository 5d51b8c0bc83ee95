#include "lower/edit_groups.hpp"

#include <set>

#include "schema/derivation.hpp"

namespace gpol::lower {

std::vector<Field> group_of(Field field) {
  if (field == Field::gpu_type) return {field, Field::several_gpu_types};
  if (field == Field::oversubscribe) return {field, Field::exclusive};
  if (info(field).group == EditGroup::Alone) return {field};
  std::vector<Field> group;
  for (std::uint32_t i = 0; i < kFields.size(); ++i) {
    if (kFields[i].group == info(field).group) group.push_back(Field{i});
  }
  return group;
}

std::vector<Field> rivals_of(ast::EditKind kind, Field field) {
  const EditGroup group = info(field).group;
  const bool clamps = kind == ast::EditKind::ClampMax || kind == ast::EditKind::ClampMin;
  if (!clamps && kind != ast::EditKind::Set) return {};
  std::set<Field> rivals;
  for (const auto& [one, other] : sbatch::kRivals) {
    if (field == other) rivals.insert(one);
    // GPUs for each socket come to no total that the job could keep in their place.
    if (field == one && other != Field::gpus_per_socket) rivals.insert(other);
  }
  // Another count of the group would undo a clamp.
  if (clamps && (group == EditGroup::Gpus || group == EditGroup::Tasks)) {
    for (const Field other : group_of(field)) rivals.insert(other);
  }
  rivals.erase(field);
  return {rivals.begin(), rivals.end()};
}

std::vector<Field> companions_of(ast::EditKind kind, Field field) {
  const bool clears = kind == ast::EditKind::Clear;
  std::vector<Field> companions;
  if (const auto filled = filled_flag_of(field)) companions.push_back(*filled);
  if (const auto by_type = by_type_of(field)) companions.push_back(*by_type);
  if (field == Field::threads_per_core && !clears) companions.push_back(Field::multithread_hint);
  // One number cannot be shared out among several types.
  if (field == Field::gpu_type || (info(field).group == EditGroup::Gpus && !clears)) {
    companions = {Field::several_gpu_types,     Field::gpu_types,
                  Field::gpus_by_type,          Field::gpus_per_node_by_type,
                  Field::gpus_per_task_by_type, Field::gpus_per_socket_by_type};
  }
  return companions;
}

bool shapes_job(Field field) {
  const EditGroup group = info(field).group;
  return field == Field::nodes || field == Field::gpu_type || group == EditGroup::Cpus ||
         group == EditGroup::Gpus || group == EditGroup::Tasks || group == EditGroup::Threads;
}

}  // namespace gpol::lower
