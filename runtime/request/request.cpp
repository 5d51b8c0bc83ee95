#include "request/request.hpp"

#include <algorithm>

namespace gpol::inline internal {

Request::Request() : numbers_(kUnsetNumbers) {}

void Request::clear() {
  numbers_ = kUnsetNumbers;
  for (std::vector<Counted>& list : lists_) list.clear();
  facts.clear();
  site_options.clear();
  other_options.clear();
  fine_print = {};
  slurm = {};
  problems.clear();
  later_components.clear();
}

void Request::unset(Field field) {
  numbers_[index(field)] = kUnsetNumbers[index(field)];
  if (is_list(info(field).kind)) lists_[kPlaces[index(field)]].clear();
}

void Request::set_text(Field field, std::string_view value) {
  numbers_[index(field)] = 1;
  texts_[kPlaces[index(field)]] = value;
}

void Request::set_item(Field field, std::string_view name, std::int64_t count) {
  std::vector<Counted>& list = lists_[kPlaces[index(field)]];
  const auto found = std::ranges::find(list, name, &Counted::name);
  if (found != list.end()) {
    found->count = count;
  } else {
    list.push_back({std::string(name), count});
  }
}

}  // namespace gpol::inline internal
