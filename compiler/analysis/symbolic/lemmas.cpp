#include "analysis/symbolic/lemmas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "plan/specialiser.hpp"

namespace gpol::analysis {
namespace {

// Each loop and search is tried at the positions of all the others, so the lemmas grow as a square.
constexpr std::size_t kMostWitnesses = 32;

// What the solver sees of a goal without looking behind an alias, in ascending order.
std::vector<Term> visible_terms(const Terms& terms, Term goal) {
  std::vector<Term> found{goal};
  std::unordered_set<Term> seen{goal};
  for (std::size_t i = 0; i < found.size(); ++i) {
    const ir::Node& node = terms[found[i]];
    if (node.op == ir::Op::Greatest || node.op == ir::Op::Sum) continue;
    for (const Term operand : std::span(node.operands).first(node.arity)) {
      if (seen.insert(operand).second) found.push_back(operand);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Term> opaque_terms(const Terms& terms, Term goal) {
  std::vector<Term> found = visible_terms(terms, goal);
  std::erase_if(found, [&](Term term) {
    return terms[term].op != ir::Op::Call && terms[term].op != ir::Op::Greatest;
  });
  return found;
}

// The body of a loop in one of its rounds.
class Round {
 public:
  Round(Terms& terms, const ir::Node& loop, Term position)
      : terms_(terms), index_(loop.operands[2]), made_{{index_, position}} {}

  Term operator()(Term term) {
    if (const auto found = made_.find(term); found != made_.end()) return found->second;
    if (!terms_.graph.varies_with(term, index_)) return term;
    const Terms::Descent descent(terms_);
    const ir::Node& node = terms_[term];
    std::array<Term, 3> operands{};
    for (std::size_t i = 0; i < node.arity; ++i) operands[i] = (*this)(node.operands[i]);
    return made_[term] = ir::with_operands(terms_.graph, node, operands, terms_.graph);
  }

 private:
  Terms& terms_;
  Term index_;
  std::unordered_map<Term, Term> made_;
};

// A loop's greatest value is that of some round, and a key that is found is at some position. No
// round has more, and the key at any position is found.
Term list_lemmas(Terms& terms, std::vector<Term> opaque) {
  const auto is_loop = [&](Term term) { return terms[term].op == ir::Op::Greatest; };
  std::erase_if(opaque, [&](Term term) {
    const ir::Node& node = terms[term];
    return !is_loop(term) &&
           (ir::Builtin(node.id) != ir::Builtin::Find || terms.parts(node.operands[0]) == nullptr);
  });
  Term lemmas = terms.truth(true);
  if (std::ranges::none_of(opaque, is_loop)) return lemmas;
  opaque.resize(std::min(opaque.size(), kMostWitnesses));

  std::vector<Term> positions;
  positions.reserve(opaque.size() + kExactEntries);
  for (const Term term : opaque) {
    const std::string name = fmt::format("witness {}", static_cast<std::uint32_t>(term));
    positions.push_back(terms.unknown(name, {0, kMax31}));
  }
  for (std::size_t i = 0; i < kExactEntries; ++i) positions.push_back(terms.number(i));

  const auto add = [&](Term given, Term follows) {
    lemmas = terms.all({lemmas, terms.implies(given, follows)});
  };
  for (std::size_t i = 0; i < opaque.size(); ++i) {
    const Term term = opaque[i];
    const ir::Node& node = terms[term];
    const auto [first, second, unused] = node.operands;
    for (const Term position : positions) {
      const bool is_witness = position == positions[i];
      if (is_loop(term)) {
        const Term within = terms.less(position, first);
        const Term body = Round(terms, node, position)(second);
        add(within, terms.at_most(body, term));
        if (is_witness) add(terms.positive(term), terms.all({within, terms.equal(body, term)}));
      } else {
        const Term within = terms.less(position, terms.length(first));
        const Term here = terms.all({within, terms.equal(terms.key_at(first, position), second)});
        add(here, terms.is_set(term));
        if (is_witness) add(terms.is_set(term), here);
      }
    }
  }
  return lemmas;
}

}  // namespace

Term with_lemmas(Terms& terms, Term goal) {
  const std::vector<Term> visible = visible_terms(terms, goal);
  for (const auto& [one, other, fact] : terms.relations) {
    if (std::ranges::binary_search(visible, one) && std::ranges::binary_search(visible, other)) {
      goal = terms.all({goal, fact});
    }
  }
  std::vector<Term> opaque = opaque_terms(terms, goal);
  if (const Term lemmas = list_lemmas(terms, opaque); !terms.known(lemmas)) {
    goal = terms.all({goal, lemmas});
    opaque = opaque_terms(terms, goal);
  }
  std::map<Term, std::vector<Term>> by_subject;
  for (const Term term : opaque) {
    if (terms[term].op == ir::Op::Call) by_subject[terms[term].operands[0]].push_back(term);
  }
  for (const auto& [subject, calls] : by_subject) {
    goal = terms.all({goal, terms.possible_answers(calls)});
  }
  return goal;
}

}  // namespace gpol::analysis
