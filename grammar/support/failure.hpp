#pragma once

#include <stdexcept>

namespace gpol {

// Input that cannot be used. The message names the cause, in words for the user.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gpol
