// Expressions over an unknown request. They share one ir::Graph, so equal ones are one node, even
// where they come from two programs.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/budget.hpp"
#include "ir/program.hpp"

namespace gpol::analysis {

using Term = ir::Value;

// So many entries of a list from the request are followed exactly. Later ones may be anything.
inline constexpr std::size_t kExactEntries = 3;

struct ListParts {
  Term length{};
  std::array<Term, kExactEntries> keys{};
  std::array<Term, kExactEntries> values{};
};

class Terms {
 public:
  // Each program must have been compiled with the symbols of the one before it.
  Terms(std::span<const ir::Program* const> programs, Budget& work);

  [[nodiscard]] const ir::Node& operator[](Term term) const { return graph[term]; }
  [[nodiscard]] std::optional<Wide> known(Term term) const;

  Term number(Wide value) { return graph.constant(value); }
  Term truth(bool holds) { return number(holds ? 1 : 0); }
  Term text(std::string_view value) { return number(store_.symbols.intern(value)); }

  Term op(ir::Op which, Term a, Term b) { return graph.binary(which, a, b); }
  Term no(Term a) { return graph.negation(a); }
  Term choose(Term condition, Term yes, Term other) { return graph.select(condition, yes, other); }
  Term all(std::initializer_list<Term> truths);
  Term any(std::initializer_list<Term> truths);
  Term any_of(std::span<const Term> truths) { return graph.any_of(truths); }
  Term implies(Term a, Term b) { return any({no(a), b}); }
  Term equal(Term a, Term b) { return op(ir::Op::Eq, a, b); }
  Term differ(Term a, Term b) { return no(equal(a, b)); }
  Term less(Term a, Term b) { return op(ir::Op::Lt, a, b); }
  Term at_most(Term a, Term b) { return op(ir::Op::Le, a, b); }
  Term is(Term a, Wide value) { return equal(a, number(value)); }
  Term is_set(Term a) { return at_most(number(0), a); }
  Term positive(Term a) { return less(number(0), a); }

  // The same name and range give the same unknown.
  Term unknown(const std::string& name, ir::Range range);
  Term unknown_list(const std::string& name, Wide longest, ir::Range keys, ir::Range values);
  // Null unless it is an unknown_list().
  [[nodiscard]] const ListParts* parts(Term list) const;

  // An unknown that stands for `definition`. A proof is first tried without looking behind it.
  Term alias(Term definition);
  [[nodiscard]] std::optional<Term> definition(Term alias) const;

  // The solver assumes `fact` wherever `about` occurs.
  void note(Term about, Term fact);
  [[nodiscard]] std::span<const Term> facts(Term about) const;

  // Facts that cost the solver much, and help only in a proof that has both terms.
  struct Relation {
    Term one, other, fact;
    auto operator<=>(const Relation&) const = default;
  };
  std::set<Relation> relations;

  // A builtin of `program`. What cannot be worked out stays a Call, of which nothing is assumed.
  Term call(const ir::Program& program, ir::Builtin builtin, std::vector<Term> arguments);
  Term find(Term list, Term key);
  Term length(Term list);
  Term key_at(Term list, Term position);
  Term with(Term list, Term key, Term value);
  Term without(Term list, Term key);
  // The Index of loops that lie within so many others.
  Term loop_index(std::size_t depth);

  // Tests of text are exact on the handles below this: the policies' own text, and some samples.
  [[nodiscard]] ir::Handle tabled_texts() const { return tabled_texts_; }
  [[nodiscard]] const ir::Symbols& symbols() const { return store_.symbols; }
  // What holds of these opaque calls on one subject, by the meaning of those that test a text.
  Term possible_answers(std::span<const Term> calls);
  // The constraint that a known text is, on a node class: 0 if no node meets it.
  Term may_meet(Term constraint, const Cluster& cluster, const NodeClass& node);

  // Guards a recursion. Throws OutOfWork if that goes too deep, or the budget is spent.
  class Descent {
   public:
    explicit Descent(Terms& terms);
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --terms_.depth_; }

   private:
    Terms& terms_;
  };

  ir::Graph graph;
  Budget& budget;

 private:
  using CallKey = std::pair<ir::Builtin, std::vector<Term>>;

  Term fresh(ir::Range range);
  Term opaque(ir::Builtin builtin, const std::vector<Term>& arguments);
  template <typename Build>
  Term remembered(CallKey key, const Build& build) {
    if (const auto found = calls_.find(key); found != calls_.end()) return found->second;
    const Descent descent(*this);
    const Term result = build();
    calls_.emplace(std::move(key), result);
    return result;
  }

  // In texts.cpp.
  void add_samples(const ir::Program& program);
  void add_telling_samples(std::span<const ir::Program* const> programs);
  const std::optional<std::vector<std::uint32_t>>& untabled_answers(std::span<const Term> tests);
  Term is_tabled(Term text);
  Term text_call(ir::Builtin builtin, const std::vector<Term>& arguments);
  Term tabled_call(ir::Builtin builtin, const std::vector<Term>& arguments, std::size_t varying);
  std::optional<std::int64_t> run(ir::Builtin builtin, const std::array<Wide, 3>& arguments);

  ir::Program store_;  // for its symbols, patterns and dimensions
  ir::Handle tabled_texts_ = 0;
  std::uint32_t unknowns_ = 0;
  int depth_ = 0;
  std::map<std::tuple<std::string, Wide, Wide>, Term> by_name_;
  std::unordered_map<Term, ListParts> lists_;
  std::unordered_map<Term, Term> aliases_;
  std::unordered_map<Term, Term> definitions_;
  std::unordered_map<Term, std::vector<Term>> facts_;
  std::map<CallKey, Term> calls_;
  std::vector<Term> indices_;
  std::map<std::vector<std::string>, std::optional<std::vector<std::uint32_t>>> answers_;
  std::map<std::string, bool> followed_;  // by pattern
  std::map<const Cluster*, std::vector<ir::Handle>> constraints_;
};

}  // namespace gpol::analysis
