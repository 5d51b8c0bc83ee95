#include "analysis/symbolic/automaton.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

namespace gpol::analysis {
namespace {

constexpr std::size_t kLongestPattern = 400;
constexpr std::size_t kMostAutomatonStates = 2000;
constexpr int kNoMost = -1;

// Any other character; the two that fold to `k` and `s`; a sequence that only some classes take
// for a character; and a byte that none does.
constexpr std::array<std::string_view, kLetters - kAsciiLetters> kOtherLetters{
    "\xc3\xa9", "\xe2\x84\xaa", "\xc5\xbf", "\xe0\x80\x80", "\xff"};

struct NotFollowed {};

// Reads only the structure. What each character or class matches is asked of RE2.
class PatternReader {
 public:
  explicit PatternReader(std::string_view pattern) : rest_(pattern) {}

  Automaton run() {
    if (take("(?i)")) flags_ = "(?i)";
    link(alternatives(Automaton::kStart), Automaton::kMatched);
    if (!rest_.empty()) throw NotFollowed{};
    return std::move(made_);
  }

 private:
  using State = std::uint32_t;
  using Step = Automaton::Step;

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  char take_character() {
    if (rest_.empty()) throw NotFollowed{};
    const char next = rest_.front();
    rest_.remove_prefix(1);
    return next;
  }

  void link(State from, State to) { made_.edges[from].push_back({.to = to}); }

  State add_state() {
    if (made_.edges.size() == kMostAutomatonStates) throw NotFollowed{};
    made_.edges.emplace_back();
    return static_cast<State>(made_.edges.size() - 1);
  }

  State after(State from, Step step, Letters letters = {}) {
    const State to = add_state();
    made_.edges[from].push_back({step, to, letters});
    return to;
  }

  // Each of these returns the state in which its part ends, and adds no edge into `from`.
  State alternatives(State from) {
    const State end = add_state();
    for (bool more = true; more; more = take("|")) {
      State at = from;
      while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') at = repetition(at);
      link(at, end);
    }
    return end;
  }

  State repetition(State from) {
    const std::string_view start = rest_;
    State at = atom(from);
    const auto [least, most] = take_counts();
    if (least == 1 && most == 1) return at;
    const std::string_view finish = rest_;
    const auto again = [&](State state) {
      rest_ = start;
      return atom(state);
    };
    const State end = add_state();
    if (least == 0) link(from, end);
    for (int made = 1; made < std::max(least, most); ++made) {
      if (made >= least) link(at, end);
      at = again(at);
    }
    if (most == kNoMost) {
      at = after(at, Step::Free);
      link(again(at), at);
    }
    if (most != 0) link(at, end);
    rest_ = finish;
    return end;
  }

  std::pair<int, int> take_counts() {
    std::pair counts{1, 1};
    if (take("*")) {
      counts = {0, kNoMost};
    } else if (take("+")) {
      counts = {1, kNoMost};
    } else if (take("?")) {
      counts = {0, 1};
    } else if (take("{")) {
      counts.first = counts.second = take_number();
      if (take(",")) counts.second = rest_.starts_with('}') ? kNoMost : take_number();
      if (!take("}")) throw NotFollowed{};
    } else {
      return counts;
    }
    take("?");  // a lazy one matches the same texts
    return counts;
  }

  int take_number() {
    const std::string digits(rest_.substr(0, rest_.find_first_not_of("0123456789")));
    if (digits.empty() || digits.size() > 3 || (digits.size() > 1 && digits[0] == '0')) {
      throw NotFollowed{};
    }
    rest_.remove_prefix(digits.size());
    return std::stoi(digits);
  }

  State atom(State from) {
    if (take("^") || take("\\A")) return after(from, Step::AtStart);
    if (take("$") || take("\\z")) return after(from, Step::AtEnd);
    if (take("(?:") || take("(")) {
      const State end = alternatives(from);
      if (!take(")")) throw NotFollowed{};
      return end;
    }
    const std::string_view start = rest_;
    if (take("[")) {
      skip_class();
    } else if (std::string_view("*+?{").find(skip_character()) != std::string_view::npos) {
      throw NotFollowed{};
    }
    return after(from, Step::Letter, letters_of(start.substr(0, start.size() - rest_.size())));
  }

  // Returns its first byte.
  char skip_character() {
    const char first = take_character();
    if (first != '\\') return first;
    const char next = take_character();
    const bool is_named = (next >= '0' && next <= '9') || (next >= 'a' && next <= 'z') ||
                          (next >= 'A' && next <= 'Z');
    if (is_named && std::string_view("dDsSwWnrt").find(next) == std::string_view::npos) {
      throw NotFollowed{};
    }
    return first;
  }

  void skip_class() {
    take("^");
    char last = 0;
    for (bool first = true; first || !take("]"); first = false) {
      if (!take("[:")) {
        last = skip_character();
        continue;
      }
      rest_.remove_prefix(std::min(rest_.find_first_of(":]\\"), rest_.size()));
      if (last == '-' || !take(":]")) throw NotFollowed{};
    }
  }

  Letters letters_of(std::string_view single) {
    const auto [entry, is_new] = letters_.try_emplace(single);
    if (!is_new) return entry->second;
    const re2::RE2 pattern(flags_ + std::string(single), re2::RE2::Quiet);
    if (!pattern.ok()) throw NotFollowed{};
    for (std::size_t i = 0; i < kLetters; ++i) {
      const std::string text = i < kAsciiLetters ? std::string(1, static_cast<char>(i))
                                                 : std::string(kOtherLetters[i - kAsciiLetters]);
      entry->second[i] = re2::RE2::FullMatch(text, pattern);
    }
    return entry->second;
  }

  std::string_view rest_;
  std::string flags_;
  std::map<std::string_view, Letters> letters_;
  Automaton made_;
};

}  // namespace

std::optional<Automaton> automaton_of(const std::string& pattern) {
  const auto is_ascii = [](unsigned char c) { return c < kAsciiLetters; };
  if (pattern.size() > kLongestPattern || !std::ranges::all_of(pattern, is_ascii)) return {};
  try {
    return PatternReader(pattern).run();
  } catch (const NotFollowed&) {
    return std::nullopt;
  }
}

}  // namespace gpol::analysis
