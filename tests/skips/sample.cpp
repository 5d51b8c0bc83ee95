// A case that skips in the way that SKIP_BY names, for test_skips.py.
#include <cstdlib>
#include <string_view>

#include "support/catch.hpp"

namespace {

bool skips_by(std::string_view way) {
  const char* const chosen = std::getenv("SKIP_BY");
  return chosen != nullptr && chosen == way;
}

}  // namespace

TEST_CASE("returns early") {
  if (skips_by("returning")) {
    WARN("the reason");
    return;
  }
  CHECK_FALSE(skips_by("returning"));
}

TEST_CASE("is hidden", "[.]") { CHECK_FALSE(skips_by("hiding")); }
