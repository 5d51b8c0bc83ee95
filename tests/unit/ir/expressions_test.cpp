#include <functional>
#include <random>

#include "ir/arithmetic.hpp"
#include "rig.hpp"
#include "support/catch.hpp"

namespace gpol::testing {
namespace {

using ir::Op;

constexpr std::array<ir::Range, 6> kInputRanges{
    {{0, 1}, {-1, 6}, {1, 40}, {-9, 9}, {0, kMaxMemory}, ir::kAny64}};
constexpr std::size_t kSamples = 24;

// A node, with what plain arithmetic gives for it on each sample, before any rewriting.
struct Sampled {
  ir::Value value{};
  std::array<Wide, kSamples> results{};
};

class RandomExpressions {
 public:
  RandomExpressions(Rig& rig, unsigned seed) : graph_(rig.program.graph), random_(seed) {
    for (std::uint32_t slot = 0; slot < kInputRanges.size(); ++slot) {
      const ir::Range range = kInputRanges[slot];
      add(rig.input(slot, range), [&](std::size_t /*sample*/) {
        const std::array<Wide, 4> choices{range.low, range.high, Wide{random_() % 9} - 2,
                                          range.low + random_() % (range.high - range.low)};
        return std::clamp(choices[random_() % 4], range.low, range.high);
      });
    }
    for (const Wide number : {Wide{-1}, Wide{0}, Wide{1}, Wide{2}, Wide{6}, Wide{1} << 100}) {
      add(rig.number(number), [&](std::size_t /*sample*/) { return number; });
    }
    leaves_ = all.size();
    while (all.size() < 60) grow();
  }

  std::vector<Sampled> all;

 private:
  void add(ir::Value value, const std::function<Wide(std::size_t)>& result) {
    Sampled made{value};
    for (std::size_t i = 0; i < kSamples; ++i) made.results[i] = result(i);
    all.push_back(made);
  }

  // Favours leaves and recent nodes, which makes the patterns that rewrites look for.
  Sampled operand() {
    return all[random_() % 2 == 0 ? random_() % leaves_ : all.size() - 1 - random_() % 4];
  }

  void grow() {
    const Sampled a = operand();
    const Sampled b = operand();
    const Sampled c = operand();
    const auto op = static_cast<Op>(static_cast<unsigned>(Op::Add) + random_() % 18);
    if (op == Op::Not) {
      add(graph_.negation(a.value), [&](std::size_t i) { return a.results[i] == 0; });
    } else if (op == Op::Select || op == Op::Call) {
      const auto test = static_cast<Op>(static_cast<unsigned>(Op::Eq) + random_() % 5);
      const Sampled d = random_() % 2 == 0 ? a : operand();
      add(graph_.select(graph_.binary(test, a.value, b.value), c.value, d.value),
          [&](std::size_t i) {
            return ir::apply(test, a.results[i], b.results[i]) != 0 ? c.results[i] : d.results[i];
          });
    } else if (op == Op::Lookup) {
      std::vector<std::pair<std::int64_t, std::int64_t>> pairs(random_() % 12);
      for (auto& pair : pairs) {
        pair = {random_() % 8 == 0 ? kMaxMemory : std::int64_t(random_() % 9) - 2,
                std::int64_t{1} << (random_() % 40)};
      }
      add(graph_.lookup(a.value, pairs, -3), [&](std::size_t i) {
        const auto found = std::ranges::find_if(
            pairs, [&](const auto& pair) { return pair.first == a.results[i]; });
        return found == pairs.end() ? -3 : found->second;
      });
    } else {
      add(graph_.binary(op, a.value, b.value),
          [&](std::size_t i) { return ir::apply(op, a.results[i], b.results[i]); });
    }
  }

  ir::Graph& graph_;
  std::mt19937_64 random_;
  std::size_t leaves_ = 0;
};

// Gives the first node that is wrong or outside its range, or nothing.
std::string first_mistake(unsigned seed, std::optional<ir::OptLevel> effort) {
  Rig rig;
  const std::vector<Sampled> all = RandomExpressions(rig, seed).all;
  // From the last, so that the JIT meets whole expressions and not one new node at a time.
  for (std::size_t i = all.size(); i-- > 0;) {
    rig.body(ir::Function::Charge).push_back(rig.emit(i, all[i].value));
  }
  const jit::NativeCode code = effort ? jit::compile(rig.program, *effort) : jit::NativeCode{};
  if (!code.error.empty()) return code.error;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    for (std::size_t slot = 0; slot < kInputRanges.size(); ++slot) {
      rig.request[slot] = static_cast<std::int64_t>(all[slot].results[sample]);
    }
    const auto seen = rig.run(ir::Function::Charge, effort ? &code : nullptr);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Wide wanted = all[i].results[sample];
      const ir::Range range = rig.program.graph[all[i].value].range;
      const std::string& got = seen[all.size() - 1 - i];
      if (got != std::to_string(i) + "=" + to_string(wanted) || wanted < range.low ||
          wanted > range.high) {
        return got + ", not " + to_string(wanted);
      }
    }
  }
  return "";
}

TEST_CASE("divisions round as they say, and give 0 unless the divisor is positive") {
  const std::vector<std::array<int, 4>> rows{{7, 2, 3, 4},    {-7, 2, -4, -3}, {6, 3, 2, 2},
                                             {-6, 3, -2, -2}, {5, 0, 0, 0},    {5, -1, 0, 0}};
  for (const auto& [a, b, floor, ceiling] : rows) {
    CHECK(static_cast<int>(ir::apply(Op::FloorDiv, a, b)) == floor);
    CHECK(static_cast<int>(ir::apply(Op::CeilDiv, a, b)) == ceiling);
  }
}

TEST_CASE("rewriting keeps every value, and ranges hold") {
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    REQUIRE(first_mistake(seed, std::nullopt).empty());
  }
}

TEST_CASE("compiled expressions give what plain arithmetic gives") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const std::string mistake =
        first_mistake(seed, seed % 2 == 0 ? ir::OptLevel::Full : ir::OptLevel::Quick);
    CAPTURE(mistake);
    REQUIRE(mistake.empty());
  }
}

TEST_CASE("ranges remove the checks that cannot fail") {
  Rig rig;
  ir::Graph& graph = rig.program.graph;
  const ir::Value maybe = rig.input(0, {kUnset, kMax31});
  const ir::Value unset = graph.binary(Op::Eq, maybe, rig.number(kUnset));
  const ir::Value count = graph.select(unset, rig.number(1), maybe);
  CHECK(graph.binary(Op::Lt, count, rig.number(0)) == rig.number(0));
  CHECK(graph.binary(Op::MulOverflows, count, count) == rig.number(0));
  const ir::Value sixfold = graph.binary(Op::Mul, rig.number(6), count);
  CHECK(graph.binary(Op::CeilDiv, sixfold, rig.number(6)) == count);
  const ir::Value fault = graph.select(unset, rig.number(7), rig.number(kUnset));
  CHECK(graph.binary(Op::Eq, fault, rig.number(kUnset)) == graph.negation(unset));
}

TEST_CASE("loops nest, and can share an index") {
  Rig rig;
  ir::Graph& graph = rig.program.graph;
  const ir::Value count = rig.input(0, {-1, 100});
  const ir::Value i = graph.index();
  const ir::Value j = graph.index();
  const ir::Value square = graph.binary(Op::Mul, i, i);
  const ir::Value inner = graph.loop(Op::Sum, i, graph.binary(Op::Add, square, j), j);
  const ir::Value both = graph.binary(Op::Add, graph.loop(Op::Sum, count, inner, i),
                                      graph.loop(Op::Greatest, count, square, i));
  rig.body(ir::Function::Check).push_back(rig.emit(0, both));
  const jit::NativeCode code = jit::compile(rig.program);
  for (const auto& [rounds, wanted] : {std::pair(-1, "0=0"), {1, "0=0"}, {4, "0=49"}}) {
    rig.request[0] = rounds;
    CHECK(rig.run(ir::Function::Check) == std::vector<std::string>{wanted});
    CHECK(rig.run(ir::Function::Check, &code) == std::vector<std::string>{wanted});
  }
}

TEST_CASE("the interpreter runs a graph that is deeper than any stack") {
  Rig rig;
  const ir::Value step = rig.input(0, {0, 9});
  ir::Value total = step;
  for (int i = 0; i < 200'000; ++i) total = rig.program.graph.binary(Op::Add, total, step);
  rig.body(ir::Function::Check).push_back(rig.emit(0, total));
  rig.request[0] = 2;
  CHECK(rig.run(ir::Function::Check) == std::vector<std::string>{"0=400002"});
}

}  // namespace
}  // namespace gpol::testing
