// Dates, held as minutes since 1970-01-01 so that a time can be added to one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpol {

inline constexpr std::int64_t kMinutesPerDay = 1440;

// Reads YYYY-MM-DD, perhaps followed by T or a blank, and HH:MM or HH:MM:SS. Seconds are dropped.
// Empty if it has another form or no such moment exists.
std::optional<std::int64_t> parse_date(std::string_view text);

// YYYY-MM-DD, followed by `separator` and HH:MM unless it is midnight.
std::string format_date(std::int64_t minutes, char separator = ' ');

constexpr std::int64_t midnight_of(std::int64_t minutes) {
  return minutes - minutes % kMinutesPerDay;
}

// Between a date in the local time zone, and the seconds since 1970 that the system counts.
std::int64_t to_local_date(std::int64_t seconds);
std::int64_t from_local_date(std::int64_t minutes);

// The present minute, in the local time zone.
std::int64_t local_time();

}  // namespace gpol
