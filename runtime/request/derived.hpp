// The values that sbatch derives, for those who change a request.
#pragma once

#include <cstdint>
#include <optional>

#include "request/request.hpp"

namespace gpol::sbatch {
enum class ConflictKind : std::uint8_t;  // in schema/derivation.hpp
}

namespace gpol::readers {

// Why sbatch refuses a combination of options. Most are never shown, so it holds no text.
struct Conflict {
  sbatch::ConflictKind kind{};
  std::int64_t first = 0;
  std::int64_t second = 0;

  [[nodiscard]] Problem problem() const;
};

// Works out again what sbatch fills in (min_cpus and the fields marked as filled), as it would for
// to_argv(request). For one component, after its numbers were changed. Where sbatch would refuse
// the options, it changes nothing. It allocates only if the nodelist is new, for which
// listed_hosts must have been unset.
std::optional<Conflict> rederive(Request& request);

// Cuts the node range of a job that has been checked, and keeps the tasks that it was checked with,
// where sbatch would fill in others for the new range. A list keeps its counts within the range.
void set_node_range(Request& request, std::int64_t least, std::int64_t most);

}  // namespace gpol::readers
