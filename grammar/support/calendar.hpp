// Dates, held as minutes since 1970-01-01 so that a time can be added to one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpol {

inline constexpr std::int64_t kMinutesPerDay = 1440;

// Reads YYYY-MM-DD. Empty if it has another form or no such day exists.
std::optional<std::int64_t> parse_date(std::string_view text);

// YYYY-MM-DD, followed by HH:MM unless it is midnight.
std::string format_date(std::int64_t minutes);

// Midnight of the current day in the local time zone.
std::int64_t today();

}  // namespace gpol
