// Sets of a request's fields.
#pragma once

#include <bitset>

#include "request/request.hpp"

namespace gpol {

using FieldSet = std::bitset<kFields.size()>;

template <std::size_t Size>
[[gnu::always_inline]] inline bool has_any(const FieldSet& set,
                                           const std::array<Field, Size>& fields) {
  FieldSet wanted;
#pragma GCC unroll 32
  for (std::size_t i = 0; i < Size; ++i) wanted[index(fields[i])] = true;
  return (set & wanted).any();
}

inline FieldSet differences(const Request& a, const Request& b) {
  FieldSet different;
  for (std::uint32_t i = 0; i < kFields.size(); ++i) {
    const Field field{i};
    different[i] = is_list(kFields[i].kind)
                       ? a.items(field) != b.items(field)
                       : a.number(field) != b.number(field) ||
                             (is_text(kFields[i].kind) && a.text(field) != b.text(field));
  }
  return different;
}

}  // namespace gpol
