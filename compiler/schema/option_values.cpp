#include "schema/option_values.hpp"

#include <array>
#include <bitset>
#include <vector>

#include "schema/frame.hpp"
#include "schema/scan.hpp"
#include "support/input_limits.hpp"

namespace gpol::readers::slurm {
namespace {

// The highest MaxArraySize that a site can configure, less one.
constexpr std::int64_t kLastArrayIndex = 4'000'000;

std::optional<std::int64_t> parse_node_count(std::string_view text) {
  std::optional<std::int64_t> count = take_number(text);
  if (!count || *count < 0) return std::nullopt;
  if (take(text, "k") || take(text, "K")) count = product(*count, 1 << 10);
  if (take(text, "m") || take(text, "M")) count = product(*count, 1 << 20);
  return trim(text).empty() && *count <= kMax31 ? count : std::nullopt;
}

constexpr std::int64_t kListedNodeCounts = 16384;  // Slurm's bound on the counts of a list

struct IndexRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t step = 1;
};

std::optional<IndexRange> parse_index_range(std::string_view text) {
  const auto take_index = [&text] {
    const std::int64_t value = take_number(text).value_or(0);
    take(text, "]");
    return value;
  };
  take(text, "[");
  IndexRange range;
  range.first = range.last = take_index();
  if (take(text, "-")) {
    range.last = take_index();
    if (take(text, ":")) range.step = take_index();
  }
  const bool ends_well = text.empty() || text.starts_with('%');
  if (!ends_well || range.first < 0 || range.last < range.first || range.last > kLastArrayIndex ||
      range.step <= 0) {
    return std::nullopt;
  }
  return range;
}

// For a list that is known to be well formed.
std::int64_t count_distinct_indices(std::string_view text, std::int64_t highest) {
  std::vector<bool> seen(static_cast<std::size_t>(highest) + 1);
  while (!text.empty()) {
    const std::string_view piece = take_until(text, ',');
    if (piece.empty()) continue;
    const IndexRange range = *parse_index_range(piece);
    for (std::int64_t i = range.first; i <= range.last; i += range.step) {
      seen[static_cast<std::size_t>(i)] = true;
    }
  }
  return std::count(seen.begin(), seen.end(), true);
}

}  // namespace

std::optional<std::int64_t> parse_count(std::string_view text) {
  const std::optional<std::int64_t> count = take_number(text);
  return count && text.empty() && *count > 0 && *count <= kMax31 ? count : std::nullopt;
}

std::optional<std::int64_t> parse_memory(std::string_view text) {
  const std::optional<std::int64_t> size = take_number(text);
  if (!size || *size < 0) return std::nullopt;
  if (text.empty()) return size;
  if (text.size() > 1 && !same_word(text.substr(1), "b")) return std::nullopt;
  switch (lower(text[0])) {
    case 'k': return (*size + 1023) / 1024;
    case 'm': return size;
    case 'g': return product(*size, 1 << 10);
    case 't': return product(*size, 1 << 20);
    default: return std::nullopt;
  }
}

std::string format_memory(std::int64_t mebibytes) {
  if (mebibytes == 0) return "0";
  if (mebibytes % (1 << 20) == 0) return std::to_string(mebibytes >> 20) + 'T';
  if (mebibytes % (1 << 10) == 0) return std::to_string(mebibytes >> 10) + 'G';
  return std::to_string(mebibytes) + 'M';
}

std::optional<std::int64_t> parse_time(std::string_view text) {
  if (text == "-1" || same_word(text, "unlimited") || same_word(text, "infinite")) {
    return kUnlimited;
  }
  std::array<std::int64_t, 4> parts{};
  std::size_t count = 0;
  bool has_days = false;
  while (true) {
    if (text.empty() || !is_digit(text[0]) || count == (has_days ? 4 : 3)) return std::nullopt;
    parts[count++] = std::min(*take_number(text), kUnlimited * 60);
    if (count == 1 && take(text, "-")) {
      has_days = true;
      if (text.empty()) break;
    } else if (text.empty()) {
      break;
    } else if (!take(text, ":")) {
      return std::nullopt;
    }
  }
  // Without days, the forms are minutes, minutes:seconds and hours:minutes:seconds.
  constexpr std::array<std::int64_t, 4> kSeconds{86400, 3600, 60, 1};
  const std::size_t first = has_days ? 0 : count == 3 ? 1 : 2;
  std::int64_t seconds = 0;
  for (std::size_t i = 0; i < count; ++i) seconds += parts[i] * kSeconds[first + i];
  // Slurm's marker for an unset limit lies just below kUnlimited.
  return seconds == 0 ? kUnlimited : std::min((seconds + 59) / 60, kUnlimited - 2);
}

std::string format_time(std::int64_t minutes) {
  if (minutes == kUnlimited) return "UNLIMITED";
  const auto two_digits = [](std::int64_t part) { return std::to_string(100 + part).substr(1); };
  const std::string clock = two_digits(minutes / 60 % 24) + ':' + two_digits(minutes % 60) + ":00";
  return minutes < 1440 ? clock : std::to_string(minutes / 1440) + '-' + clock;
}

std::optional<NodeRange> parse_node_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos) {
    const std::optional<std::int64_t> count = parse_node_count(text);
    return count ? std::optional(NodeRange{*count, *count}) : std::nullopt;
  }
  std::string_view rest = text.substr(dash + 1);
  const bool has_step = rest.find(':') != std::string_view::npos;
  const auto least = dash == 0 ? 1 : parse_node_count(text.substr(0, dash));
  const auto most = parse_node_count(take_until(rest, ':'));
  const auto step = has_step ? parse_count(rest) : 1;
  if (!least || !most || !step) return std::nullopt;
  if (*most == 0 && !has_step) return NodeRange{*least, 0};
  if (*most < *least) return std::nullopt;
  return NodeRange{*least, *most - (*most - *least) % *step, has_step ? *step : 0};
}

std::vector<std::int64_t> parse_node_counts(std::string_view text) {
  const std::size_t colon = text.find(':');
  const bool has_step = colon != std::string_view::npos;
  const std::optional<std::int64_t> step = has_step ? parse_count(text.substr(colon + 1)) : 1;
  if (!step || (has_step && text.find(',') != std::string_view::npos)) return {};
  text = text.substr(0, colon);
  std::bitset<kListedNodeCounts> listed;
  std::int64_t steps = 0;
  do {
    const std::optional<NodeRange> range = parse_node_range(take_until(text, ','));
    if (!range || range->most < range->least || range->most >= kListedNodeCounts) return {};
    const std::int64_t end = has_step ? range->most : range->most + 1;
    for (std::int64_t count = range->least; count < end; count += *step) {
      if (++steps > 4 * kListedNodeCounts) return {};
      listed.set(static_cast<std::size_t>(count));
    }
  } while (!text.empty());
  std::vector<std::int64_t> counts;
  for (std::int64_t count = 0; count < kListedNodeCounts; ++count) {
    if (listed[static_cast<std::size_t>(count)]) counts.push_back(count);
  }
  return counts;
}

std::optional<std::int64_t> parse_resource_count(std::string_view text) {
  // Slurm takes a suffix without digits for zero, so "gpu:k" asks for nothing.
  std::int64_t count = take_number(text).value_or(0);
  if (count < 0) return std::nullopt;
  if (text.empty()) return count;
  const std::size_t power = std::string_view("kmgtp").find(lower(text[0]));
  text.remove_prefix(1);
  const bool decimal = same_word(text, "b");
  if (power == std::string_view::npos || !(text.empty() || decimal || same_word(text, "ib"))) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i <= power; ++i) count = product(count, decimal ? 1000 : 1024);
  return count;
}

std::optional<unsigned> parse_mail_types(std::string_view list) {
  unsigned types = 0;
  while (!list.empty()) {
    const std::string_view word = take_until(list, ',');
    if (same_word(word, "NONE")) return 0;
    const bool all = same_word(word, "ALL");
    for (std::size_t i = 0; i < kMailTypes.size(); ++i) {
      const bool is_rare = kMailTypes[i].starts_with("TIME") || kMailTypes[i] == "ARRAY_TASKS";
      if (all ? !is_rare : same_word(word, kMailTypes[i])) types |= 1U << i;
    }
  }
  return types != 0 ? std::optional(types) : std::nullopt;
}

std::optional<std::int64_t> count_array_tasks(std::string_view text) {
  std::int64_t total = 0;
  std::int64_t highest = -1;
  bool ascending = true;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view piece = take_until(rest, ',');
    if (piece.empty()) continue;
    const std::optional<IndexRange> range = parse_index_range(piece);
    if (!range) return std::nullopt;
    total += (range->last - range->first) / range->step + 1;
    ascending = ascending && range->first > highest;
    highest = std::max(highest, range->last);
  }
  if (total == 0) return std::nullopt;
  if (ascending || total > static_cast<std::int64_t>(limits::kArrayIndices)) return total;
  return count_distinct_indices(text, highest);
}

}  // namespace gpol::readers::slurm
