#include "support/calendar.hpp"

#include <fmt/core.h>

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
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto part = [&](std::size_t start, std::size_t length) {
    int value = 0;
    const char* end = text.data() + start + length;
    return std::from_chars(text.data() + start, end, value).ptr == end ? value : 0;
  };
  const auto day = std::chrono::year(part(0, 4)) / part(5, 2) / part(8, 2);
  if (!day.ok() || part(0, 4) < 1970) return std::nullopt;
  return midnight(day);
}

std::string format_date(std::int64_t minutes) {
  const std::chrono::sys_time<std::chrono::minutes> moment{std::chrono::minutes(minutes)};
  const auto start = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day day(start);
  std::string text =
      fmt::format("{:04}-{:02}-{:02}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()});
  const auto rest = (moment - start).count();
  return rest == 0 ? text : fmt::format("{} {:02}:{:02}", text, rest / 60, rest % 60);
}

std::int64_t today() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return midnight(std::chrono::year(local.tm_year + 1900) / (local.tm_mon + 1) / local.tm_mday);
}

}  // namespace gpol
