#include <random>

#include "plan/plan.hpp"
#include "rig.hpp"
#include "support/catch.hpp"

namespace gpol::testing {
namespace {

// Request slots: an account, a user, a list of groups and an amount.
struct KeyedRules : Rig {
  ir::Graph& graph = program.graph;
  ir::Value account = input(0, {kUnset, ir::kMaxHandle});
  ir::Value user = input(1, {0, ir::kMaxHandle});
  ir::Value groups = input(2, {0, ir::kMaxHandle});
  ir::Value amount = input(3, {0, 100});

  ir::Value is(ir::Value subject, Wide key) {
    return graph.binary(ir::Op::Eq, subject, number(key));
  }
  ir::Value in_group(Wide key) {
    return graph.negation(is(graph.call(ir::Builtin::Find, {groups, number(key)}), kUnset));
  }
  ir::Value over(Wide limit) { return graph.binary(ir::Op::Lt, number(limit), amount); }
  void add(ir::Function function, ir::Value guard, ir::Block then) {
    body(function).push_back({ir::If{guard, std::move(then)}});
  }

  void expect_agreement(ir::Function function, std::mt19937& random) {
    const jit::NativeCode code = jit::compile(program, ir::OptLevel::Quick);
    REQUIRE(code.error.empty());
    std::size_t most_seen = 0;
    for (int i = 0; i < 200; ++i) {
      symbols.reset(&program.symbols);
      std::vector<ir::Entry> list(random() % 5);
      for (ir::Entry& entry : list) entry.key = static_cast<std::int64_t>(random() % 12);
      request = {std::int64_t(random() % 14) - 1, std::int64_t(random() % 12), symbols.intern(list),
                 std::int64_t(random() % 100)};
      const std::vector<std::string> wanted = run(function);
      REQUIRE(run(function, &code) == wanted);
      most_seen = std::max(most_seen, wanted.size());
    }
    CHECK(most_seen > 2);
  }
};

TEST_CASE("indexed rules find what a walk through all of them finds") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    KeyedRules rules;
    for (unsigned id = 0; id < 20 + 30 * seed; ++id) {
      const ir::Value account = rules.is(rules.account, random() % 12);
      const ir::Value user = rules.is(rules.user, random() % 12);
      std::vector<ir::Value> several(1 + random() % 6);
      for (ir::Value& test : several) test = rules.is(rules.account, random() % 12);
      const std::array guards{account,
                              user,
                              rules.in_group(random() % 12),
                              rules.graph.any_of(several),
                              rules.graph.negation(account),
                              rules.graph.binary(ir::Op::And, account, user),
                              rules.graph.binary(ir::Op::Or, account, user)};
      ir::If broken{rules.over(random() % 100), {rules.emit(id, rules.number(random() % 3))}};
      if (random() % 4 == 0) broken.otherwise = {rules.emit(id, rules.amount)};
      rules.add(ir::Function::Check, guards[random() % guards.size()], {{broken}});
    }
    rules.expect_agreement(ir::Function::Check, random);
  }
}

TEST_CASE("indexed edits keep their order, also where one changes what the next tests") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    KeyedRules rules;
    const ir::Slot account{ir::Space::Edited, 0};
    const ir::Value edited = rules.graph.load(account, {kUnset, ir::kMaxHandle});
    rules.body(ir::Function::Edit).push_back({ir::Assign{{{account, rules.account}}}});
    for (unsigned id = 0; id < 100; ++id) {
      std::vector<ir::Value> keys(random() % 8 == 0 ? 3 : 1);
      for (ir::Value& test : keys) test = rules.is(edited, random() % (4 + seed));
      const ir::Slot target{ir::Space::Edited, random() % 25 == 0 ? 0U : 1U};
      rules.add(ir::Function::Edit,
                random() % 25 == 0 ? rules.in_group(random() % 12) : rules.graph.any_of(keys),
                {{ir::Assign{{{target, rules.number(random() % 12)}}}}, rules.emit(id, edited)});
    }
    rules.expect_agreement(ir::Function::Edit, random);
  }
}

TEST_CASE("more rules of one shape make no more code") {
  const auto weight = [](int count) {
    KeyedRules rules;
    for (int id = 0; id < count; ++id) {
      const ir::Value guard = id % 2 == 0 ? rules.is(rules.account, id) : rules.in_group(id);
      rules.add(ir::Function::Check,
                rules.graph.binary(ir::Op::And, guard, rules.over(90 - id % 90)),
                {rules.emit(id, rules.number(0))});
    }
    const ir::Plan plan = ir::make_plan(rules.program, ir::OptLevel::Full);
    std::size_t total = 0;
    for (const ir::Routine& routine : plan.routines) total += weight_of(plan.graph, routine.steps);
    return total;
  };
  CHECK(weight(2000) == weight(20));
}

}  // namespace
}  // namespace gpol::testing
