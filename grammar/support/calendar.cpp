#include "support/calendar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <ctime>

namespace gpol {
namespace {

std::int64_t midnight(std::chrono::year_month_day day) {
  return std::chrono::sys_days(day).time_since_epoch().count() * kMinutesPerDay;
}

}  // namespace

std::optional<std::int64_t> parse_date(std::string_view text) {
  constexpr std::string_view kForm = "0000-00-00T00:00:00";
  const auto fits = [](char c, char form) {
    return form == '0' ? c >= '0' && c <= '9' : c == form || (form == 'T' && c == ' ');
  };
  if ((text.size() != 10 && text.size() != 16 && text.size() != 19) ||
      !std::ranges::equal(text, kForm.substr(0, text.size()), fits)) {
    return std::nullopt;
  }
  const auto part = [&](std::size_t start, std::size_t length) {
    int value = 0;
    if (start < text.size()) std::from_chars(&text[start], &text[start] + length, value);
    return value;
  };
  const auto day = std::chrono::year(part(0, 4)) / part(5, 2) / part(8, 2);
  if (!day.ok() || part(0, 4) < 1970 || part(11, 2) > 23 || part(14, 2) > 59 || part(17, 2) > 59) {
    return std::nullopt;
  }
  return midnight(day) + std::int64_t{part(11, 2)} * 60 + part(14, 2);
}

std::string format_date(std::int64_t minutes, char separator) {
  const std::chrono::sys_time<std::chrono::minutes> moment{std::chrono::minutes(minutes)};
  const auto start = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day day(start);
  std::string text =
      fmt::format("{:04}-{:02}-{:02}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()});
  const auto rest = (moment - start).count();
  return rest == 0 ? text : fmt::format("{}{}{:02}:{:02}", text, separator, rest / 60, rest % 60);
}

std::int64_t to_local_date(std::int64_t seconds) {
  const std::time_t moment = seconds;
  std::tm local{};
  localtime_r(&moment, &local);
  return (seconds + local.tm_gmtoff) / 60;
}

std::int64_t from_local_date(std::int64_t minutes) {
  const std::time_t moment = minutes * 60;
  std::tm local{};
  gmtime_r(&moment, &local);
  local.tm_isdst = -1;
  return std::mktime(&local);
}

std::int64_t local_time() { return to_local_date(std::time(nullptr)); }

}  // namespace gpol
