#pragma once

#include <cstdint>

namespace gpol {

enum class Fit : std::int64_t {
#define GPOL_FIT(name, spelling) name,
#include "schema/fit.def"
#undef GPOL_FIT
};

}  // namespace gpol
