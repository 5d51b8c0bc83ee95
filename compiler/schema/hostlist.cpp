#include "schema/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include "support/input_limits.hpp"

namespace gpol {
namespace {

constexpr std::string_view kHostSeparators = ", \t\r\n";
constexpr std::string_view kHostDigits = "0123456789";
constexpr std::size_t kHostNumberDigits = 18;  // so that counting cannot overflow

struct HostRange {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::size_t width = 0;  // Slurm pads every number to the length of the first as written
};

// One bracket and the text that leads up to it.
struct HostBracket {
  std::string_view before;
  std::vector<HostRange> ranges;
};

struct HostPattern {
  std::vector<HostBracket> brackets;
  std::string_view tail;
};

std::optional<std::uint64_t> host_number(std::string_view digits) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || stop != digits.data() + digits.size() ||
      digits.size() > kHostNumberDigits)
    return std::nullopt;
  return value;
}

std::string padded_host_number(std::uint64_t value, std::size_t width) {
  std::string digits = std::to_string(value);
  if (digits.size() < width) digits.insert(0, width - digits.size(), '0');
  return digits;
}

// Reads the whole list, and so learns its size, before any name is made.
class HostListReader {
 public:
  explicit HostListReader(std::string_view list) : rest_(list) {}

  Hosts expand() {
    std::vector<HostPattern> patterns;
    while (error_.empty() && skip_separators()) patterns.push_back(pattern());
    if (!error_.empty()) return {.error = error_};
    Hosts hosts;
    hosts.names.reserve(total_);
    for (const HostPattern& each : patterns) append(each, 0, "", hosts.names);
    return hosts;
  }

 private:
  bool skip_separators() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kHostSeparators), rest_.size()));
    return !rest_.empty();
  }

  HostPattern pattern() {
    HostPattern result;
    std::uint64_t count = 1;
    std::uint64_t longest_range = 0;
    std::size_t length = 0;
    while (error_.empty()) {
      const std::string_view text = rest_.substr(0, rest_.find_first_of(", \t\r\n[]"));
      rest_.remove_prefix(text.size());
      length += text.size();
      if (rest_.starts_with(']')) error_ = "a `]` has no `[` before it";
      if (!rest_.starts_with('[')) {
        result.tail = text;
        break;
      }
      result.brackets.push_back({text, bracket()});
      std::uint64_t numbers = 0;
      std::size_t widest = 0;
      for (const HostRange& range : result.brackets.back().ranges) {
        numbers = capped(numbers + (range.high - range.low + 1));
        longest_range = std::max(longest_range, range.high - range.low + 1);
        widest = std::max(widest, padded_host_number(range.high, range.width).size());
      }
      count = capped(count * numbers);
      length += widest;
    }
    total_ += count;
    if (error_.empty() && total_ > limits::kHosts) {
      error_ = fmt::format("it names more than {} hosts, the limit", limits::kHosts);
    } else if (error_.empty() && longest_range > limits::kHostRange) {
      error_ = fmt::format("a range has more than {} hosts, Slurm's limit", limits::kHostRange);
    } else if (error_.empty() && length > limits::kHostNameBytes) {
      error_ = fmt::format("a name is longer than {} bytes, the limit", limits::kHostNameBytes);
    }
    return result;
  }

  static std::uint64_t capped(std::uint64_t count) {
    return std::min<std::uint64_t>(count, limits::kHosts + 1);
  }

  std::vector<HostRange> bracket() {
    const std::size_t close = rest_.find(']');
    if (close == std::string_view::npos) {
      error_ = "a `[` is never closed";
      return {};
    }
    std::vector<HostRange> ranges;
    for (std::size_t start = 1; start <= close && error_.empty();) {
      const std::size_t end = rest_.find_first_of(",]", start);
      ranges.push_back(range(rest_.substr(start, end - start)));
      start = end + 1;
    }
    rest_.remove_prefix(close + 1);
    return ranges;
  }

  HostRange range(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::string_view first = text.substr(0, text.find('-'));
    const auto low = host_number(first);
    const auto high =
        first.size() + 1 < text.size() ? host_number(text.substr(first.size() + 1)) : low;
    if (!low || !high) {
      error_ = "brackets hold numbers and ranges, as in [1,4-7]";
      return {};
    }
    if (*high < *low) {
      error_ = fmt::format("the range {} runs backwards", text);
      return {};
    }
    return {*low, *high, first.size()};
  }

  static void append(const HostPattern& pattern, std::size_t index, const std::string& start,
                     std::vector<std::string>& names) {
    if (index == pattern.brackets.size()) {
      names.push_back(start + std::string(pattern.tail));
      return;
    }
    const std::string prefix = start + std::string(pattern.brackets[index].before);
    for (const HostRange& range : pattern.brackets[index].ranges) {
      for (std::uint64_t number = range.low; number <= range.high; ++number) {
        append(pattern, index + 1, prefix + padded_host_number(number, range.width), names);
      }
    }
  }

  std::string_view rest_;
  std::string error_;
  std::uint64_t total_ = 0;
};

// A name or pattern cut around the number that could go into a new bracket.
struct NumberedHost {
  std::string_view before;
  std::string_view digits;  // empty if there is no such number
  std::string_view after;
};

// Slurm 22.05 refuses text after the last bracket, so a plain name's number has to end it.
NumberedHost split_host_number(std::string_view pattern) {
  const std::string_view plain = pattern.substr(0, pattern.find('['));
  const std::size_t end = plain.find_last_of(kHostDigits) + 1;
  const std::size_t start = plain.substr(0, end).find_last_not_of(kHostDigits) + 1;
  const std::string_view digits = plain.substr(start, end - start);
  if (!host_number(digits) || (plain == pattern && end != plain.size())) return {pattern, {}, {}};
  return {plain.substr(0, start), digits, pattern.substr(end)};
}

std::string host_ranges(const std::vector<std::string_view>& numbers) {
  std::string text;
  for (std::size_t first = 0; first < numbers.size();) {
    const std::uint64_t low = host_number(numbers[first]).value_or(0);
    std::size_t next = first + 1;
    while (next < numbers.size() && next - first < limits::kHostRange &&
           numbers[next] == padded_host_number(low + (next - first), numbers[first].size())) {
      ++next;
    }
    text.append(first == 0 ? "" : ",").append(numbers[first]);
    if (next - first > 1) text.append("-").append(numbers[next - 1]);
    first = next;
  }
  return text;
}

// Joins neighbours that differ in one number.
std::vector<std::string> fold_hosts(const std::vector<std::string>& patterns) {
  std::vector<std::string> folded;
  for (std::size_t first = 0; first < patterns.size();) {
    const NumberedHost head = split_host_number(patterns[first]);
    std::vector<std::string_view> numbers{head.digits};
    while (!head.digits.empty() && first + numbers.size() < patterns.size()) {
      const NumberedHost next = split_host_number(patterns[first + numbers.size()]);
      if (next.digits.empty() || next.before != head.before || next.after != head.after) break;
      numbers.push_back(next.digits);
    }
    folded.push_back(numbers.size() == 1
                         ? patterns[first]
                         : fmt::format("{}[{}]{}", head.before, host_ranges(numbers), head.after));
    first += numbers.size();
  }
  return folded;
}

}  // namespace

Hosts expand_hosts(std::string_view list) { return HostListReader(list).expand(); }

std::string compress_hosts(const std::vector<std::string>& names) {
  std::vector<std::string> patterns = fold_hosts(names);
  for (std::size_t before = names.size(); patterns.size() < before;) {
    before = patterns.size();
    patterns = fold_hosts(patterns);
  }
  std::string list;
  for (const std::string& pattern : patterns) list.append(list.empty() ? "" : ",").append(pattern);
  return list;
}

}  // namespace gpol
