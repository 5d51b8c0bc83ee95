#pragma once

#include "jsv/verifier.hpp"

namespace gpol::jsv {

// Writes an accepted job's edits and narrowing into the ruling's parameters. An edit that Grid
// Engine has no words for becomes a message.
void correct(const Request& asked, const engine::Report& report, Ruling& ruling);

}  // namespace gpol::jsv
