#pragma once

namespace gpol::engine {

// From the best to the worst.
enum class Verdict { Accept, Reject, Error };

}  // namespace gpol::engine
