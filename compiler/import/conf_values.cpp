#include "import/conf_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "schema/fraction.hpp"
#include "schema/frame.hpp"
#include "schema/hostlist.hpp"
#include "schema/option_values.hpp"
#include "support/input_limits.hpp"
#include "support/text.hpp"

namespace gpol::importer {
namespace {

// Reads the digits at the start of `text`, and moves past them.
std::optional<std::int64_t> take_digits(std::string_view& text) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || text.starts_with('-')) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  return value;
}

}  // namespace

std::optional<std::int64_t> conf_number(const Entry* entry, std::int64_t largest) {
  if (entry == nullptr) return std::nullopt;
  const std::string value = lower_case(entry->value);
  if (value == "unlimited" || value == "infinite") return std::nullopt;
  // As in Slurm, a leading 0 makes it octal, and k is the only suffix.
  char* end = nullptr;
  Wide number = std::strtoll(value.c_str(), &end, 0);
  const std::string_view suffix = end;
  if (suffix.size() == value.size() || (!suffix.empty() && suffix != "k")) {
    entry->fail(entry->key.find("mem") == std::string::npos
                    ? "expected a whole number"
                    : "expected a whole number of megabytes, without a unit");
  }
  if (suffix == "k") number *= 1024;
  if (number < 0) entry->fail("it cannot be negative");
  if (number > largest) entry->fail(fmt::format("it cannot be more than {}", largest));
  return static_cast<std::int64_t>(number);
}

std::optional<std::int64_t> conf_amount(const Entry* entry, std::int64_t largest) {
  const auto number = conf_number(entry, largest);
  return number == 0 ? std::nullopt : number;
}

bool conf_flag(const Entry* entry) {
  if (entry == nullptr) return false;
  const std::string value = lower_case(entry->value);
  if (value == "yes" || value == "up" || value == "true" || value == "1") return true;
  if (value == "no" || value == "down" || value == "false" || value == "0") return false;
  entry->fail("expected YES or NO");
}

std::optional<std::int64_t> conf_minutes(const Entry* entry) {
  if (entry == nullptr) return std::nullopt;
  const auto minutes = readers::slurm::parse_time(entry->value);
  if (!minutes) entry->fail("expected a time such as 30, 12:00:00, 2-00:00:00 or UNLIMITED");
  if (minutes != kUnlimited && minutes > kMax31) entry->fail("it is too long; write UNLIMITED");
  // For a job, though not here, 0 means no limit.
  return entry->value.find_first_not_of("0:-") == std::string::npos ? 0 : minutes;
}

std::int64_t conf_count(const Entry& entry, std::string_view text) {
  const auto count = readers::slurm::parse_resource_count(text);
  if (!count || !take_digits(text)) entry.fail("expected a count such as 4 or 24G");
  if (*count > kMaxMemory) entry.fail(fmt::format("a count cannot be more than {}", kMaxMemory));
  return *count;
}

std::vector<IndexRange> conf_ranges(const Entry& entry) {
  std::vector<IndexRange> ranges;
  for (const std::string& part : split_list(entry.value, ",[] ")) {
    std::string_view text = part;
    const auto first = take_digits(text);
    auto last = first;
    if (text.starts_with('-')) {
      text.remove_prefix(1);
      last = take_digits(text);
    }
    if (!first || !last || *last < *first || !text.empty()) {
      entry.fail("expected numbers and ranges, as in 0-3,8");
    }
    ranges.push_back({*first, *last});
  }
  return ranges;
}

const std::string& conf_text(const Entry& entry) {
  std::string text = entry.value;
  std::ranges::replace(text, '\t', ' ');
  if (printable(text) != text) entry.fail("it holds a control character, or is not UTF-8");
  if (text.size() > limits::kStringBytes) {
    entry.fail(fmt::format("it is longer than {} bytes, the limit", limits::kStringBytes));
  }
  return entry.value;
}

std::vector<std::string> conf_hosts(const Entry& entry, std::string_view list) {
  Hosts hosts = expand_hosts(list);
  if (!hosts.error.empty()) entry.fail(hosts.error);
  return std::move(hosts.names);
}

}  // namespace gpol::importer
