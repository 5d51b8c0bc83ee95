// Each error searches the known names for a likely one, so their number is limited.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "support/diagnostic.hpp"
#include "support/input_limits.hpp"

namespace gpol {

// Ends the compilation.
struct TooManyErrors {
  Diagnostic diagnostic;
};

inline void report_error(Diagnostics& diagnostics, Diagnostic error) {
  if (diagnostics.size() >= limits::kErrors) {
    throw TooManyErrors{
        {.code = Code::PolicyLimit,
         .message = fmt::format("more than {} errors; the rest was not checked", limits::kErrors),
         .labels = std::move(error.labels)}};
  }
  diagnostics.push_back(std::move(error));
}

}  // namespace gpol
