#include "request/request.hpp"

#include <algorithm>
#include <utility>

namespace gpol::inline internal {

constinit const std::vector<Counted> Request::kNoItems;

Request::Request() : numbers_(kUnsetNumbers) {}

void Request::clear() {
  // Unrolled, this stores constants, where a copy would read a table that may not be in the cache.
#pragma GCC unroll 128
  for (std::size_t i = 0; i < numbers_.size(); ++i) numbers_[i] = kUnsetNumbers[i];
  dialect = &Dialect::kSlurm;
  facts.clear();
  site_options.clear();
  other_options.clear();
  fine_print = {};
  slurm = {};
  problems.clear();
  later_components.clear();
  previous.reset();
  as_it_stands = false;
}

void Request::append_item(Field field, std::string_view name) {
  std::vector<Counted>& list = lists_[kPlaces[index(field)]];
  if (std::exchange(numbers_[index(field)], 1) == kUnset) list.clear();
  list.push_back({std::string(name)});
}

void Request::set_item(Field field, std::string_view name, std::int64_t count) {
  std::vector<Counted>& list = lists_[kPlaces[index(field)]];
  if (std::exchange(numbers_[index(field)], 1) == kUnset) {
    list.resize(1);
    list[0].name = name;
    list[0].count = count;
    return;
  }
  const auto found = std::ranges::find(list, name, &Counted::name);
  if (found != list.end()) {
    found->count = count;
  } else {
    list.push_back({std::string(name), count});
  }
}

void Request::inherit_fields(const Request& earlier) {
  using enum Field;
  for (const Field field : {account, array, clusters, comment, exclude, memory_per_node, name, qos,
                            reservation, time, time_min, wckey, work_dir}) {
    if (has(field) || !earlier.has(field)) continue;
    is_text(info(field).kind) ? set_text(field, earlier.text(field))
                              : set_number(field, earlier.number(field));
  }
}

}  // namespace gpol::inline internal
