// Small pieces of text handling that allocate nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpol::readers::slurm {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

// Whether they are equal but for letter case.
constexpr bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// Removes `prefix` if `text` starts with it.
constexpr bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes the text up to the next separator, and the separator; returns that text.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), piece.size() + 1));
  return piece;
}

// The number that `text` is, if it is a few digits and no more, as most values are; otherwise -1.
constexpr std::int64_t plain_number(std::string_view text) {
  if (text.empty() || text.size() > 9) return -1;
  std::int64_t value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return -1;
    value = value * 10 + (c - '0');
  }
  return value;
}

// Larger than any value that a field holds, and safe to multiply by a thousand.
inline constexpr std::int64_t kHuge = std::int64_t{1} << 50;

// Of two values that are not negative; stops at kHuge.
constexpr std::int64_t product(std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) ? kHuge : std::min(result, kHuge);
}

// Removes a number as C's strtol reads it: blanks, a sign, digits. Stops at kHuge.
[[gnu::always_inline]] constexpr std::optional<std::int64_t> take_number(std::string_view& text) {
  std::size_t at = 0;
  bool negative = false;
  if (text.empty() || !is_digit(text[0])) [[unlikely]] {
    while (at < text.size() && is_space(text[at])) ++at;
    negative = at < text.size() && text[at] == '-';
    if (negative || (at < text.size() && text[at] == '+')) ++at;
    if (at == text.size() || !is_digit(text[at])) return std::nullopt;
  }
  std::int64_t value = 0;
  for (; at < text.size() && is_digit(text[at]); ++at) {
    value = std::min(value * 10 + (text[at] - '0'), kHuge);
  }
  text.remove_prefix(at);
  return negative ? -value : value;
}

}  // namespace gpol::readers::slurm
