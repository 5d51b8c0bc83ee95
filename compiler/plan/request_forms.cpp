#include "plan/request_forms.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace gpol::ir {
namespace {

struct FieldBounds {
  Field field;
  std::int64_t low = kUnset;
  std::int64_t high = kUnset;
};

constexpr std::int64_t kOrdinaryMemory = 1 << 26;

// The greatest values keep every product that placement forms within 31 bits.
constexpr auto kEveryForm = std::to_array<FieldBounds>({
    {Field::tasks, kUnset, 1 << 16},
    {Field::tasks_per_node, kUnset, 511},
    {Field::cpus_per_task, kUnset, 1023},
    {Field::min_cpus, 0, 1 << 24},
    {Field::memory_per_node, kUnset, kOrdinaryMemory},
    {Field::memory_per_cpu, kUnset, kOrdinaryMemory},
    {Field::time, kUnset, 1 << 24},
    {Field::tasks_per_gpu},
    {Field::tasks_per_socket},
    {Field::tasks_per_core},
    {Field::sockets_per_node},
    {Field::cores_per_socket},
    {Field::gpus_per_socket},
    {Field::time_min},
    {Field::nodelist},
    {Field::overcommit, 0, 0},
    {Field::enforce_binding, 0, 0},
    {Field::use_min_nodes, 0, 0},
    {Field::several_gpu_types, 0, 0},
    {Field::gres, 0, 0},
});

constexpr auto kTwins = std::to_array<std::pair<Field, Field>>(
    {{Field::max_nodes, Field::nodes}, {Field::min_cpus_per_node, Field::cpus_per_task}});

constexpr std::array<FieldBounds, 6> own_bounds(Form form) {
  const bool has_nodes = static_cast<std::size_t>(form) % 2 == 1;
  const std::size_t gpus = static_cast<std::size_t>(form) / 2;
  const auto bounds = [](Field field, bool set, std::int64_t low, std::int64_t high) {
    return set ? FieldBounds{field, low, high} : FieldBounds{field};
  };
  return {bounds(Field::nodes, has_nodes, 1, 4095),
          bounds(Field::gpus_per_node, gpus == 1, 1, 63),
          bounds(Field::gpus, gpus == 2, 1, 4095),
          bounds(Field::gpus_per_task, gpus == 3, 1, 63),
          bounds(Field::cpus_per_gpu, gpus == 1 || gpus == 2, kUnset, 255),
          bounds(Field::memory_per_gpu, gpus != 0, kUnset, kOrdinaryMemory)};
}

constexpr auto kOwnBounds = [] {
  std::array<std::array<FieldBounds, 6>, kFormCount> all{};
  for (std::size_t form = 0; form < kFormCount; ++form) all[form] = own_bounds(Form(form));
  return all;
}();

// Without a branch, as every request comes through here.
template <std::size_t count>
bool is_within(const std::int64_t* request, const std::array<FieldBounds, count>& all) {
  std::int64_t signs = 0;
#pragma GCC unroll 32
  for (const FieldBounds& bounds : all) {
    const std::int64_t value = request[index(bounds.field)];
    signs |= (value - bounds.low) | (bounds.high - value);
  }
  return signs >= 0;
}

}  // namespace

std::optional<Form> form_of(const std::int64_t* request) {
  const auto has = [&](Field field) { return request[index(field)] != kUnset; };
  const int gpus = has(Field::gpus_per_node)   ? 1
                   : has(Field::gpus)          ? 2
                   : has(Field::gpus_per_task) ? 3
                                               : 0;
  const auto form = static_cast<Form>(2 * gpus + (has(Field::nodes) ? 1 : 0));
  for (const auto& [field, twin] : kTwins) {
    if (request[index(field)] != request[index(twin)]) return std::nullopt;
  }
  const auto& own = kOwnBounds[static_cast<std::size_t>(form)];
  if (!is_within(request, kEveryForm) || !is_within(request, own)) return std::nullopt;
  return form;
}

std::optional<Range> range_in(Form form, Field field) {
  const auto& own = kOwnBounds[static_cast<std::size_t>(form)];
  for (const auto all :
       {std::span<const FieldBounds>(own), std::span<const FieldBounds>(kEveryForm)}) {
    const auto found = std::ranges::find(all, field, &FieldBounds::field);
    if (found != all.end()) return Range{found->low, found->high};
  }
  return std::nullopt;
}

Field twin_of(Field field) {
  const auto found = std::ranges::find(kTwins, field, &std::pair<Field, Field>::first);
  return found != kTwins.end() ? found->second : field;
}

}  // namespace gpol::ir
