#pragma once

#include <array>
#include <string_view>

namespace gpol {

// What a rule's `error` may name: Slurm's ESLURM_ codes, in lower case and without that prefix.
inline constexpr auto kSlurmErrors = std::to_array<std::string_view>({
    "access_denied",
    "accounting_policy",
    "bad_task_count",
    "disabled",
    "invalid_account",
    "invalid_array",
    "invalid_cpu_count",
    "invalid_feature",
    "invalid_gres",
    "invalid_licenses",
    "invalid_node_count",
    "invalid_partition_name",
    "invalid_qos",
    "invalid_task_memory",
    "invalid_time_limit",
    "invalid_wckey",
    "missing_time_limit",
    "not_supported",
    "pathname_too_long",
    "requested_node_config_unavailable",
    "requested_part_config_unavailable",
    "reservation_access",
});

}  // namespace gpol
