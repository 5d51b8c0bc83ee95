// Text as terms. A builtin is run on every text that is known. On all other text it is unknown, but
// for how the answers of several tests go together.
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "analysis/symbolic/patterns.hpp"
#include "analysis/symbolic/terms.hpp"
#include "ir/builtins.hpp"
#include "schema/constraint.hpp"

namespace gpol::analysis {
namespace {

constexpr int kLongestSample = 64;
constexpr Wide kLongestLengthSample = 4096;
// So many tests are taken two at a time.
constexpr std::size_t kMostPairedTests = 8;
constexpr Work kWorkToClassify = 5000;

bool tests_part_of_text(ir::Builtin builtin) {
  return builtin == ir::Builtin::StartsWith || builtin == ir::Builtin::EndsWith ||
         builtin == ir::Builtin::Contains;
}

// The pattern that does the same, if the node tests a text against a constant.
std::optional<std::string> pattern_of(const ir::Node& node, const ir::Graph& graph,
                                      const ir::Program& program) {
  if (node.op != ir::Op::Call) return std::nullopt;
  const auto builtin = static_cast<ir::Builtin>(node.id);
  if (builtin != ir::Builtin::Matches && !tests_part_of_text(builtin)) return std::nullopt;
  if (!graph.is_constant(node.operands[1])) return std::nullopt;
  const auto constant = static_cast<ir::Handle>(graph[node.operands[1]].range.low);
  if (builtin == ir::Builtin::Matches) return program.patterns.at(constant)->pattern();
  return (builtin == ir::Builtin::StartsWith ? "^" : "") +
         re2::RE2::QuoteMeta(std::string(program.symbols.text(constant))) +
         (builtin == ir::Builtin::EndsWith ? "$" : "");
}

// Texts that are likely to match. They only help the search, so they need not.
std::vector<std::string> likely_matches(const re2::RE2& pattern) {
  std::string least;
  std::string greatest;
  pattern.PossibleMatchRange(&least, &greatest, kLongestSample);
  std::string letters = pattern.pattern();
  std::erase_if(letters, [](char c) {
    return std::string_view("^$\\.*+?()[]|").find(c) != std::string_view::npos;
  });
  std::ranges::replace_if(least, [](char c) { return c < ' '; }, 'x');
  return {least, letters};
}

bool is_text_length(const ir::Graph& graph, ir::Value value, int depth = 3) {
  const ir::Node& node = graph[value];
  if (node.op == ir::Op::Call) return ir::Builtin(node.id) == ir::Builtin::TextLength;
  return node.op == ir::Op::Select && depth > 0 &&
         (is_text_length(graph, node.operands[1], depth - 1) ||
          is_text_length(graph, node.operands[2], depth - 1));
}

// The constant that the node compares a text's length with.
std::optional<Wide> length_limit(const ir::Graph& graph, const ir::Node& node) {
  if (node.op != ir::Op::Le && node.op != ir::Op::Lt && node.op != ir::Op::Eq) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    const ir::Node& limit = graph[node.operands[side]];
    if (limit.op == ir::Op::Const && limit.range.within(1, kLongestLengthSample) &&
        is_text_length(graph, node.operands[1 - side])) {
      return limit.range.low;
    }
  }
  return std::nullopt;
}

template <typename T, typename Same>
std::size_t place_among(std::vector<T>& all, const T& wanted, Same same) {
  const auto found = std::ranges::find_if(all, [&](const T& each) { return same(each, wanted); });
  if (found != all.end()) return static_cast<std::size_t>(found - all.begin());
  all.push_back(wanted);
  return all.size() - 1;
}

}  // namespace

// An example can use only known text, so each test needs some text on both of its sides.
void Terms::add_samples(const ir::Program& program) {
  ir::Symbols& texts = store_.symbols;
  for (const char* sample : {"ana", "other", "more", "submit", "modify"}) texts.intern(sample);
  for (const NodeClass& node : program.cluster.nodes) {
    if (!node.host_names.empty()) texts.intern(node.host_names.front());
  }
  for (const ir::Input& input : program.inputs) {
    for (const std::string& choice : input.choices) texts.intern(choice);
  }
  for (const auto& pattern : program.patterns) {
    for (const std::string& sample : likely_matches(*pattern)) texts.intern(sample);
  }
  for (std::uint32_t i = 0; i < program.graph.size(); ++i) {
    const ir::Node& node = program.graph[ir::Value{i}];
    if (const std::optional<Wide> limit = length_limit(program.graph, node)) {
      for (const Wide length : {*limit - 1, *limit, *limit + 1}) {
        texts.intern(std::string(static_cast<std::size_t>(length), 'x'));
      }
    }
    if (node.op != ir::Op::Call) continue;
    if (ir::Builtin(node.id) == ir::Builtin::Billionths) {
      for (const char* sample : {"0", "1", "2", "10", "1000000"}) texts.intern(sample);
    }
    if (ir::Builtin(node.id) == ir::Builtin::Capture) {
      const auto which = static_cast<std::size_t>(program.graph[node.operands[1]].range.low);
      const auto classes =
          classify_texts(std::array{program.patterns.at(which)->pattern()}, Alphabet::Plain);
      for (const auto& [answers, alike] : classes.value_or(TextClasses())) {
        for (const std::string& example : alike.examples) texts.intern(example);
      }
    }
    if (ir::Builtin(node.id) == ir::Builtin::TextLength) texts.intern(std::string(300, 'x'));
    if (!tests_part_of_text(ir::Builtin(node.id))) continue;
    const ir::Node& part = program.graph[node.operands[1]];
    if (part.op != ir::Op::Const) continue;
    const std::string word(texts.text(static_cast<ir::Handle>(part.range.low)));
    texts.intern(word + "1");
    texts.intern("x" + word);
  }
}

// Texts that tell two tests apart. The tests that only one program has come first.
void Terms::add_telling_samples(std::span<const ir::Program* const> programs) {
  std::map<std::string, std::set<const ir::Program*>> users;
  for (const ir::Program* program : programs) {
    for (std::uint32_t i = 0; i < program->graph.size(); ++i) {
      const auto pattern = pattern_of(program->graph[ir::Value{i}], program->graph, *program);
      if (pattern) users[*pattern].insert(program);
    }
  }
  std::vector<std::string> patterns;
  for (std::size_t shared = 1; shared <= programs.size(); ++shared) {
    for (const auto& [pattern, by] : users) {
      if (by.size() == shared && patterns.size() < kMostPairedTests) patterns.push_back(pattern);
    }
  }
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    for (std::size_t other = 0; other <= i; ++other) {
      const auto classes =
          classify_texts(std::array{patterns[i], patterns[other]}, Alphabet::Plain);
      for (const auto& [answers, texts] : classes.value_or(TextClasses())) {
        for (const std::string& example : texts.examples) store_.symbols.intern(example);
      }
    }
  }
}

Term Terms::is_tabled(Term text) {
  return all({at_most(number(kUnset), text), less(text, number(tabled_texts_))});
}

// The sets of answers that some text outside the table gets. Empty if that cannot be worked out.
const std::optional<std::vector<std::uint32_t>>& Terms::untabled_answers(
    std::span<const Term> tests) {
  std::vector<std::string> patterns;
  for (const Term test : tests) patterns.push_back(pattern_of(graph[test], graph, store_).value());
  if (const auto found = answers_.find(patterns); found != answers_.end()) return found->second;
  budget.spend(kWorkToClassify);
  std::optional<TextClasses> classes = classify_texts(patterns, Alphabet::Whole);
  if (!classes) return answers_[patterns];
  for (ir::Handle handle = 0; handle < tabled_texts_; ++handle) {
    std::uint32_t answers = 0;
    for (std::size_t i = 0; i < tests.size(); ++i) {
      const ir::Node& test = graph[tests[i]];
      const Wide against = graph[test.operands[1]].range.low;
      if (run(ir::Builtin(test.id), {handle, against, 0}) == 1) answers |= 1U << i;
    }
    // RE2 has the last word on what a pattern means.
    if (!classes->contains(answers)) return answers_[patterns];
    --classes->at(answers).size;
  }
  std::vector<std::uint32_t> left;
  for (const auto& [answers, texts] : *classes) {
    if (texts.size > 0) left.push_back(answers);
  }
  return answers_[patterns] = std::move(left);
}

Term Terms::possible_answers(std::span<const Term> calls) {
  std::vector<Term> tests;
  for (const Term call : calls) {
    const std::optional<std::string> pattern = pattern_of(graph[call], graph, store_);
    if (!pattern || tests.size() == kMostPatterns) continue;
    const auto [entry, is_new] = followed_.try_emplace(*pattern);
    if (is_new) entry->second = is_followed(*pattern);
    if (entry->second) tests.push_back(call);
  }
  if (tests.empty()) return truth(true);
  const auto lemma = [&](std::span<const Term> some) -> std::optional<Term> {
    const std::optional<std::vector<std::uint32_t>>& possible = untabled_answers(some);
    if (!possible) return std::nullopt;
    std::vector<Term> ways{is_tabled(graph[some[0]].operands[0])};
    if (possible->size() == std::size_t{1} << some.size()) return truth(true);
    for (const std::uint32_t answers : *possible) {
      Term& way = ways.emplace_back(truth(true));
      for (std::size_t i = 0; i < some.size(); ++i) {
        way = all({way, (answers >> i & 1U) != 0 ? some[i] : no(some[i])});
      }
    }
    return any_of(ways);
  };
  if (const std::optional<Term> whole = lemma(tests)) return *whole;
  Term pairs = truth(true);
  for (std::size_t i = 0; i < std::min(tests.size(), kMostPairedTests); ++i) {
    for (std::size_t other = 0; other < i; ++other) {
      pairs = all({pairs, lemma(std::array{tests[other], tests[i]}).value_or(truth(true))});
    }
  }
  return pairs;
}

Term Terms::call(const ir::Program& program, ir::Builtin builtin, std::vector<Term> arguments) {
  const auto last = static_cast<std::size_t>(known(arguments.back()).value_or(0));
  switch (builtin) {
    case ir::Builtin::Length: return length(arguments[0]);
    case ir::Builtin::KeyAt: return key_at(arguments[0], arguments[1]);
    case ir::Builtin::Find: return find(arguments[0], arguments[1]);
    case ir::Builtin::With: return with(arguments[0], arguments[1], arguments[2]);
    case ir::Builtin::Without: return without(arguments[0], arguments[1]);
    // Each program numbers its patterns and dimensions in its own way.
    case ir::Builtin::Matches:
    case ir::Builtin::Capture:
      arguments.back() = number(
          place_among(store_.patterns, program.patterns.at(last),
                      [](const auto& a, const auto& b) { return a->pattern() == b->pattern(); }));
      break;
    case ir::Builtin::FormatQuantity:
      arguments.back() =
          number(place_among(store_.dimensions, program.dimensions.at(last), std::equal_to{}));
      break;
    default: break;
  }
  return text_call(builtin, arguments);
}

std::optional<std::int64_t> Terms::run(ir::Builtin builtin, const std::array<Wide, 3>& arguments) {
  budget.spend(1);
  ir::Machine machine{.symbols = &store_.symbols, .program = &store_};
  const std::int64_t result = ir::call_builtin(&machine, builtin, &arguments);
  return machine.exhausted ? std::nullopt : std::optional(result);
}

Term Terms::text_call(ir::Builtin builtin, const std::vector<Term>& arguments) {
  return remembered({builtin, arguments}, [&] {
    std::array<Wide, 3> numbers{};
    std::vector<std::size_t> varying;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      numbers[i] = known(arguments[i]).value_or(0);
      if (!known(arguments[i])) varying.push_back(i);
    }
    if (varying.empty()) {
      const std::optional<std::int64_t> result = run(builtin, numbers);
      return result ? number(*result) : opaque(builtin, arguments);
    }
    const auto on = [&](Term argument) {
      std::vector<Term> changed = arguments;
      changed[varying[0]] = argument;
      return text_call(builtin, changed);
    };
    const ir::Node& first = graph[arguments[varying[0]]];
    if (first.op == ir::Op::Select && (known(first.operands[1]) || known(first.operands[2]))) {
      const Term yes = on(first.operands[1]);
      return choose(first.operands[0], yes, on(first.operands[2]));
    }
    if (varying.size() > 1) return opaque(builtin, arguments);
    const BuiltinInfo::Solver model = info(builtin).solver;
    if (model == BuiltinInfo::Solver::Tabled) return tabled_call(builtin, arguments, varying[0]);
    if (model == BuiltinInfo::Solver::Opaque) return opaque(builtin, arguments);
    const Term if_unset = on(number(kUnset));
    return choose(is(arguments[varying[0]], kUnset), if_unset, opaque(builtin, arguments));
  });
}

Term Terms::tabled_call(ir::Builtin builtin, const std::vector<Term>& arguments,
                        std::size_t varying) {
  std::array<Wide, 3> numbers{};
  for (std::size_t i = 0; i < arguments.size(); ++i) numbers[i] = known(arguments[i]).value_or(0);
  ir::Table table{.first = kUnset};
  for (ir::Handle handle = kUnset; handle < tabled_texts_; ++handle) {
    numbers[varying] = handle;
    const std::optional<std::int64_t> result = run(builtin, numbers);
    if (!result) return opaque(builtin, arguments);
    table.values.push_back(*result);
  }
  const Term subject = arguments[varying];
  const Term tabled = is_tabled(subject);
  const Term exact = graph.lookup(subject, table);
  return choose(tabled, exact, opaque(builtin, arguments));
}

Term Terms::may_meet(Term constraint, const Cluster& cluster, const NodeClass& node) {
  if (known(constraint) == kUnset) return truth(true);
  Constraint parsed;
  const auto [usable, is_new] = constraints_.try_emplace(&cluster);
  if (is_new) {
    std::vector<std::string_view> declared;
    for (const NodeClass& each : cluster.nodes) {
      declared.insert(declared.end(), each.features.begin(), each.features.end());
    }
    std::ranges::sort(declared);
    const auto exists = [&](auto feature) { return std::ranges::binary_search(declared, feature); };
    for (ir::Handle handle = 1; handle < tabled_texts_; ++handle) {
      if (!parsed.parse(symbols().text(handle))) continue;
      if (std::ranges::all_of(parsed.features(), exists)) usable->second.push_back(handle);
    }
  }
  budget.spend(std::ssize(usable->second));
  std::vector<std::pair<std::int64_t, std::int64_t>> met;
  for (const ir::Handle handle : usable->second) {
    parsed.parse(symbols().text(handle));
    for (std::size_t choice = 0; choice < parsed.alternatives(); ++choice) {
      if (parsed.allows(node.features, choice)) met.emplace_back(handle, 1);
    }
  }
  return any({no(positive(constraint)), at_most(number(tabled_texts_), constraint),
              graph.lookup(constraint, met, 0)});
}

}  // namespace gpol::analysis
