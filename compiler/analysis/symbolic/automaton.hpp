// An RE2 pattern as an automaton. RE2 keeps its own to itself.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpol::analysis {

// A letter is an ASCII character, or stands for all other bytes that a pattern written in ASCII
// cannot tell apart.
inline constexpr std::size_t kAsciiLetters = 128;
inline constexpr std::size_t kLetters = kAsciiLetters + 5;
using Letters = std::bitset<kLetters>;

struct Automaton {
  enum class Step { Free, AtStart, AtEnd, Letter };
  struct Edge {
    Step step = Step::Free;
    std::uint32_t to = 0;
    Letters letters;
  };
  static constexpr std::uint32_t kStart = 0;
  static constexpr std::uint32_t kMatched = 1;

  std::vector<std::vector<Edge>> edges{2};  // by the state that they leave
};

// Empty if the pattern is long, or has syntax that is not followed. It must be a valid one.
std::optional<Automaton> automaton_of(const std::string& pattern);

}  // namespace gpol::analysis
