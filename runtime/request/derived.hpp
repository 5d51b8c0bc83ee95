#pragma once

#include <optional>

#include "schema/frame.hpp"

namespace gpol {

// The flag which says that the client, and not the user, gave the field.
constexpr std::optional<Field> filled_flag_of(Field field) {
  switch (field) {
    case Field::nodes:
    case Field::max_nodes: return Field::nodes_filled;
    case Field::tasks: return Field::tasks_filled;
    case Field::tasks_per_node: return Field::tasks_per_node_filled;
    case Field::cpus_per_task: return Field::cpus_per_task_filled;
    case Field::min_cpus_per_node: return Field::min_cpus_per_node_filled;
    default: return std::nullopt;
  }
}

}  // namespace gpol
