// The ways in which nearly all jobs are asked for: no rare option, no outlandish number, no range
// of nodes, and one way of counting GPUs. Code that can count on a form is a fraction of the
// general code.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/graph.hpp"

namespace gpol::ir {

enum class Form : std::uint8_t {};
// No GPUs, or GPUs per node, in all or per task; each with and without a node count.
inline constexpr std::size_t kFormCount = 8;

// `request` is a Request frame.
std::optional<Form> form_of(const std::int64_t* request);

// The values that a field has in requests of this form, if that says anything about it.
std::optional<Range> range_in(Form form, Field field);

// A field that has the same value in every form; most often itself.
Field twin_of(Field field);

}  // namespace gpol::ir
