// What patterns mean: which answers several of them can give to one text.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpol::analysis {

inline constexpr std::size_t kMostPatterns = 16;
inline constexpr std::int64_t kCountless = std::int64_t{1} << 40;

// The texts that get one set of answers.
struct TextClass {
  std::int64_t size = 0;              // or kCountless, where it may be more
  std::vector<std::string> examples;  // a few short ones, none of them empty
};

// Bit i of a key says whether pattern i matches.
using TextClasses = std::map<std::uint32_t, TextClass>;

enum class Alphabet { Whole, Plain };  // Plain needs no quotes in a shell

// Whether the pattern keeps to the part of RE2's syntax that is followed.
bool is_followed(const std::string& pattern);

// Empty if a pattern is not followed, or if they are too many or too intricate.
std::optional<TextClasses> classify_texts(std::span<const std::string> patterns, Alphabet alphabet);

}  // namespace gpol::analysis
