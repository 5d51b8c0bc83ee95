// The times that --begin and --deadline take.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gpol::readers::slurm {

// The local date that "2027-06-30T08:00", "4:00 PM" or "now+2hours" means at `clock`. Nothing for a
// value that Slurm refuses.
std::optional<std::int64_t> parse_start_time(std::string_view text, std::int64_t clock);

}  // namespace gpol::readers::slurm
