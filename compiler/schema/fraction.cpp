#include "schema/fraction.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "support/input_limits.hpp"

namespace gpol {
namespace {

__extension__ using Magnitude = unsigned __int128;

Magnitude magnitude(Wide value) {
  return value < 0 ? -static_cast<Magnitude>(value) : static_cast<Magnitude>(value);
}

// Nearly all amounts are, and 128-bit division is a slow call.
bool is_small(Wide numerator, Wide denominator) { return (numerator | denominator) >> 53 == 0; }

// The floor of a / b and what is left, for a positive b.
std::pair<Wide, Wide> split_whole(Wide a, Wide b) {
  const Wide rest = a % b;
  return rest < 0 ? std::pair{a / b - 1, rest + b} : std::pair{a / b, rest};
}

}  // namespace

Wide gcd(Wide a, Wide b) {
  Magnitude x = magnitude(a);
  Magnitude y = magnitude(b);
  if ((x | y) >> 64 == 0) {
    return std::gcd(static_cast<std::uint64_t>(x), static_cast<std::uint64_t>(y));
  }
  while (y != 0) x = std::exchange(y, x % y);
  return static_cast<Wide>(x);
}

std::string to_string(Wide value) { return fmt::format("{}", value); }

Fraction Fraction::of(Wide numerator, Wide denominator) {
  if (is_small(numerator, denominator)) {
    const auto top = static_cast<std::uint64_t>(numerator);
    const auto bottom = static_cast<std::uint64_t>(denominator);
    const std::uint64_t common = std::gcd(bottom, top % bottom);
    return {top / common, bottom / common};
  }
  const Wide divisor = denominator < 0 ? -gcd(numerator, denominator) : gcd(numerator, denominator);
  return {numerator / divisor, denominator / divisor};
}

std::optional<Fraction> Fraction::parse(std::string_view digits) {
  Wide value = 0;
  Wide scale = 1;
  int count = 0;
  bool after_point = false;
  for (const char digit : digits) {
    if (digit == '.' && !after_point) {
      after_point = true;
    } else if (digit >= '0' && digit <= '9' && ++count <= limits::kDigits) {
      value = value * 10 + (digit - '0');
      if (after_point) scale *= 10;
    } else {
      return std::nullopt;
    }
  }
  if (count == 0) return std::nullopt;
  return of(value, scale);
}

double Fraction::approximate() const {
  const auto real = [](Wide whole) {
    const auto narrow = static_cast<std::int64_t>(whole);
    return narrow == whole ? static_cast<double>(narrow) : static_cast<double>(whole);
  };
  return real(numerator) / real(denominator);
}

std::string Fraction::exact() const {
  return is_whole() ? to_string(numerator) : fmt::format("{}/{}", numerator, denominator);
}

std::string Fraction::decimal() const {
  // The usual case, without the floating-point formatter, whose code is large and cold.
  if (is_small(numerator, denominator) && (10 * numerator >= denominator || is_whole())) {
    const auto bottom = static_cast<std::uint64_t>(denominator);
    const std::uint64_t doubled = 200 * static_cast<std::uint64_t>(numerator) + bottom;
    const std::uint64_t hundredths = doubled / (2 * bottom);
    if (doubled % (2 * bottom) != 0) {
      std::string text = std::to_string(hundredths / 100);
      if (hundredths % 100 != 0) (text += '.') += static_cast<char>('0' + hundredths / 10 % 10);
      if (hundredths % 10 != 0) text += static_cast<char>('0' + hundredths % 10);
      return text;
    }
  }
  if (is_whole()) return to_string(numerator);
  const double value = approximate();
  const int places = std::max(2, 1 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
  std::string text = fmt::format("{:.{}f}", value, places);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::optional<Fraction> add(Fraction a, Fraction b) {
  const Wide common = gcd(a.denominator, b.denominator);
  Wide left = 0;
  Wide right = 0;
  Fraction sum;
  if (__builtin_mul_overflow(a.numerator, b.denominator / common, &left) ||
      __builtin_mul_overflow(b.numerator, a.denominator / common, &right) ||
      __builtin_add_overflow(left, right, &sum.numerator) ||
      __builtin_mul_overflow(a.denominator, b.denominator / common, &sum.denominator)) {
    return std::nullopt;
  }
  return Fraction::of(sum.numerator, sum.denominator);
}

std::optional<Fraction> multiply(Fraction a, Fraction b) {
  const Fraction x = Fraction::of(a.numerator, b.denominator);
  const Fraction y = Fraction::of(b.numerator, a.denominator);
  Fraction product;
  if (__builtin_mul_overflow(x.numerator, y.numerator, &product.numerator) ||
      __builtin_mul_overflow(x.denominator, y.denominator, &product.denominator)) {
    return std::nullopt;
  }
  return product;
}

std::optional<Fraction> divide(Fraction a, Fraction b) {
  if (b.numerator == 0) return std::nullopt;
  return multiply(a, Fraction::of(b.denominator, b.numerator));
}

// Compares continued fractions, since cross products could overflow.
bool operator<(Fraction a, Fraction b) {
  if (is_small(a.numerator | b.numerator, a.denominator | b.denominator)) {
    return a.numerator * b.denominator < b.numerator * a.denominator;
  }
  const auto [a_whole, a_rest] = split_whole(a.numerator, a.denominator);
  const auto [b_whole, b_rest] = split_whole(b.numerator, b.denominator);
  if (a_whole != b_whole) return a_whole < b_whole;
  if (a_rest == 0 || b_rest == 0) return a_rest < b_rest;
  return Fraction{b.denominator, b_rest} < Fraction{a.denominator, a_rest};
}

}  // namespace gpol
