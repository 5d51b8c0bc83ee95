// Runs the patterns' automata side by side on every text.
#include "analysis/symbolic/patterns.hpp"

#include <algorithm>
#include <set>
#include <string_view>

#include "analysis/symbolic/automaton.hpp"

namespace gpol::analysis {
namespace {

constexpr std::size_t kMostPositions = 600;
// The first may be one of the policy's own strings, which it treats in another way.
constexpr std::size_t kExamplesOfAClass = 2;
constexpr std::string_view kPlainLetters =
    "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_-.:/@+=%";

using States = std::set<std::uint32_t>;

// With the states that need no further letter. A match may begin anywhere, and is never undone.
States settled(const Automaton& automaton, States states, bool at_start, bool at_end) {
  states.insert(Automaton::kStart);
  for (std::vector pending(states.begin(), states.end()); !pending.empty();) {
    const std::uint32_t state = pending.back();
    pending.pop_back();
    for (const Automaton::Edge& edge : automaton.edges[state]) {
      const bool is_open = edge.step == Automaton::Step::Free ||
                           (edge.step == Automaton::Step::AtStart && at_start) ||
                           (edge.step == Automaton::Step::AtEnd && at_end);
      if (is_open && states.insert(edge.to).second) pending.push_back(edge.to);
    }
  }
  return states.contains(Automaton::kMatched) ? States{Automaton::kMatched} : states;
}

States after_letter(const Automaton& automaton, const States& states, std::size_t letter) {
  if (states.contains(Automaton::kMatched)) return states;
  States next;
  for (const std::uint32_t state : states) {
    for (const Automaton::Edge& edge : automaton.edges[state]) {
      if (edge.letters[letter]) next.insert(edge.to);
    }
  }
  return settled(automaton, std::move(next), false, false);
}

class TextClassifier {
 public:
  TextClassifier(std::vector<Automaton> automata, Alphabet alphabet)
      : automata_(std::move(automata)) {
    if (alphabet == Alphabet::Plain) {
      for (const unsigned char letter : kPlainLetters) add_letter(letter);
    } else {
      for (std::size_t letter = 0; letter < kLetters; ++letter) add_letter(letter);
    }
  }

  std::optional<TextClasses> run() {
    std::vector<States> start;
    start.reserve(automata_.size());
    for (const Automaton& each : automata_) start.push_back(settled(each, {}, true, false));
    add_position(std::move(start), "");
    for (std::size_t at = 0; at < positions_.size(); ++at) {
      if (positions_.size() > kMostPositions) return std::nullopt;
      for (const Kind& kind : kinds_) follow(at, kind.letter);
    }
    count_texts();
    return std::move(classes_);
  }

 private:
  // Letters that no edge tells apart.
  struct Kind {
    std::size_t letter = 0;
    std::int64_t size = 0;
  };
  // Where the automata are after some text.
  struct Position {
    std::vector<States> states;
    std::string text;
    std::uint32_t answers = 0;
    std::vector<std::size_t> next;  // by kind
    std::size_t ways_in = 0;
    std::int64_t texts = 0;
  };

  void add_letter(std::size_t letter) {
    std::vector<bool> taken;
    for (const Automaton& automaton : automata_) {
      for (const auto& edges : automaton.edges) {
        for (const Automaton::Edge& edge : edges) taken.push_back(edge.letters[letter]);
      }
    }
    const auto [entry, is_new] = kind_of_.try_emplace(std::move(taken), kinds_.size());
    if (is_new) kinds_.push_back({letter});
    kinds_[entry->second].size += letter < kAsciiLetters ? 1 : kCountless;
  }

  void add_position(std::vector<States> states, std::string text) {
    std::uint32_t answers = 0;
    for (std::size_t i = 0; i < automata_.size(); ++i) {
      const States last = settled(automata_[i], states[i], text.empty(), true);
      if (last.contains(Automaton::kMatched)) answers |= 1U << i;
    }
    positions_.push_back({std::move(states), std::move(text), answers});
  }

  void follow(std::size_t from, std::size_t letter) {
    std::vector<States> states = positions_[from].states;
    for (std::size_t i = 0; i < states.size(); ++i) {
      states[i] = after_letter(automata_[i], states[i], letter);
    }
    const std::string text = positions_[from].text + static_cast<char>(letter);
    const auto [entry, is_new] = position_of_.try_emplace(states, positions_.size());
    if (is_new) add_position(std::move(states), text);
    positions_[from].next.push_back(entry->second);
    Position& reached = positions_[entry->second];
    ++reached.ways_in;
    std::vector<std::string>& examples = classes_[reached.answers].examples;
    if (examples.size() < kExamplesOfAClass) examples.push_back(text);
  }

  // A position whose ways in are never all counted lies on a loop, or after one.
  void count_texts() {
    positions_[0].texts = 1;
    for (std::vector<std::size_t> pending{0}; !pending.empty();) {
      const Position& from = positions_[pending.back()];
      pending.pop_back();
      for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
        Position& to = positions_[from.next[kind]];
        const std::int64_t size = kinds_[kind].size;
        to.texts = from.texts > kCountless / size
                       ? kCountless
                       : std::min(to.texts + (from.texts * size), kCountless);
        if (--to.ways_in == 0) pending.push_back(from.next[kind]);
      }
    }
    for (const Position& position : positions_) {
      std::int64_t& size = classes_[position.answers].size;
      size = position.ways_in > 0 ? kCountless : std::min(size + position.texts, kCountless);
    }
  }

  std::vector<Automaton> automata_;
  std::vector<Kind> kinds_;
  std::map<std::vector<bool>, std::size_t> kind_of_;
  std::vector<Position> positions_;  // the first is that of the empty text alone
  std::map<std::vector<States>, std::size_t> position_of_;
  TextClasses classes_;
};

}  // namespace

bool is_followed(const std::string& pattern) { return automaton_of(pattern).has_value(); }

std::optional<TextClasses> classify_texts(std::span<const std::string> patterns,
                                          Alphabet alphabet) {
  if (patterns.size() > kMostPatterns) return std::nullopt;
  std::vector<Automaton> automata;
  for (const std::string& pattern : patterns) {
    std::optional<Automaton> automaton = automaton_of(pattern);
    if (!automaton) return std::nullopt;
    automata.push_back(std::move(*automaton));
  }
  return TextClassifier(std::move(automata), alphabet).run();
}

}  // namespace gpol::analysis
