// The four ways in which a request counts GPUs.
#pragma once

#include <algorithm>
#include <array>

#include "request/request.hpp"

namespace gpol::readers::slurm {

struct GpuCount {
  Field total;
  Field by_type = *by_type_of(total);
};

// In the order in which Slurm reads them.
inline constexpr std::array<GpuCount, 4> kGpuCounts{
    {{Field::gpus}, {Field::gpus_per_node}, {Field::gpus_per_socket}, {Field::gpus_per_task}}};

inline bool names_gpus(const Request& request) {
  return std::ranges::any_of(
      kGpuCounts, [&request](const GpuCount& count) { return request.number(count.total) > 0; });
}

// 0 if it is not there.
inline std::int64_t count_of(const std::vector<Counted>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Counted::name);
  return found == items.end() ? 0 : found->count;
}

}  // namespace gpol::readers::slurm
