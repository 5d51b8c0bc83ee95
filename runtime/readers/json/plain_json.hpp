// Takes the tokens of a line of JSON that has nothing to decode. It knows a part of JSON only, and
// says nothing of mistakes: where it gives up, simdjson reads the line.
#pragma once

#include <bit>
#include <cstring>
#include <string_view>
#include <vector>

#include "schema/scan.hpp"

namespace gpol::readers {

class PlainJson {
 public:
  // It is empty unless the line is of printable ASCII without a backslash.
  explicit PlainJson(std::string_view line)
      : at_(line.data()), end_(at_ + (is_plain(line) ? line.size() : 0)) {}

  [[nodiscard]] bool is_empty() const { return at_ == end_; }

  // With the one space that may follow it.
  bool take(char mark) {
    if (at_ == end_ || *at_ != mark) return false;
    ++at_;
    if (at_ != end_ && *at_ == ' ') ++at_;
    return true;
  }

  bool take_string(std::string_view& text) {
    if (at_ == end_ || *at_ != '"') return false;
    const auto* const close = static_cast<const char*>(std::memchr(at_ + 1, '"', end_ - at_ - 1));
    if (close == nullptr) return false;
    text = {at_ + 1, close};
    at_ = close + 1;
    return true;
  }

  bool take_strings(std::vector<std::string_view>& texts) {
    if (!take('[')) return false;
    if (take(']')) return true;
    do {
      if (!take_string(texts.emplace_back())) return false;
    } while (take(','));
    return take(']');
  }

  // A string or a whole number, as it is written.
  bool take_scalar(std::string_view& json) {
    constexpr std::ptrdiff_t kMostDigits = 18;
    const char* const start = at_;
    while (at_ != end_ && slurm::is_digit(*at_)) ++at_;
    const std::ptrdiff_t digits = at_ - start;
    if (digits == 0 ? !take_string(json) : digits > (*start == '0' ? 1 : kMostDigits)) return false;
    json = {start, at_};
    return true;
  }

 private:
  static bool is_plain(std::string_view line) {
    using Bytes [[gnu::vector_size(16)]] = signed char;
    if (line.size() < sizeof(Bytes)) return false;
    Bytes others{};
    for (std::size_t at = 0; at < line.size(); at += sizeof(Bytes)) {
      Bytes bytes;
      std::memcpy(&bytes, &line[std::min(at, line.size() - sizeof(Bytes))], sizeof(Bytes));
      others |= (bytes < ' ') | (bytes == '\\');
    }
    return std::bit_cast<__int128_t>(others) == 0;
  }

  const char* at_;
  const char* end_;
};

}  // namespace gpol::readers
