#include "analysis/symbolic/terms.hpp"

#include <algorithm>

#include "ir/builtins.hpp"

namespace gpol::analysis {
namespace {

constexpr int kDeepestDescent = 4000;
constexpr Work kWorkPerTerm = 4;

}  // namespace

Terms::Descent::Descent(Terms& terms) : terms_(terms) {
  terms.budget.spend(kWorkPerTerm);
  if (terms.depth_ == kDeepestDescent) throw OutOfWork{};
  ++terms.depth_;
}

Terms::Terms(std::span<const ir::Program* const> programs, Budget& work) : budget(work) {
  number(0);  // what a Term holds by default
  store_.symbols.reset(&programs.back()->symbols);
  for (const ir::Program* program : programs) add_samples(*program);
  add_telling_samples(programs);
  tabled_texts_ = store_.symbols.text_count();
}

std::optional<Wide> Terms::known(Term term) const {
  return graph.is_constant(term) ? std::optional(graph[term].range.low) : std::nullopt;
}

Term Terms::all(std::initializer_list<Term> truths) {
  Term result = truth(true);
  for (const Term each : truths) result = op(ir::Op::And, result, each);
  return result;
}

Term Terms::any(std::initializer_list<Term> truths) {
  Term result = truth(false);
  for (const Term each : truths) result = op(ir::Op::Or, result, each);
  return result;
}

Term Terms::fresh(ir::Range range) { return graph.load({ir::Space::Request, unknowns_++}, range); }

Term Terms::unknown(const std::string& name, ir::Range range) {
  const auto [entry, is_new] = by_name_.try_emplace({name, range.low, range.high});
  if (is_new) entry->second = fresh(range);
  return entry->second;
}

Term Terms::alias(Term definition) {
  if (graph[definition].arity == 0) return definition;
  const auto [entry, is_new] = aliases_.try_emplace(definition);
  if (is_new) {
    entry->second = fresh(graph[definition].range);
    definitions_.emplace(entry->second, definition);
  }
  return entry->second;
}

std::optional<Term> Terms::definition(Term alias) const {
  const auto found = definitions_.find(alias);
  return found == definitions_.end() ? std::nullopt : std::optional(found->second);
}

void Terms::note(Term about, Term fact) {
  if (known(about) || known(fact) == 1) return;
  std::vector<Term>& noted = facts_[about];
  if (std::ranges::count(noted, fact) == 0) noted.push_back(fact);
}

std::span<const Term> Terms::facts(Term about) const {
  const auto found = facts_.find(about);
  return found == facts_.end() ? std::span<const Term>() : found->second;
}

Term Terms::opaque(ir::Builtin builtin, const std::vector<Term>& arguments) {
  if (arguments.size() == 1) return graph.call(builtin, {arguments[0]});
  if (arguments.size() == 2) return graph.call(builtin, {arguments[0], arguments[1]});
  return graph.call(builtin, {arguments[0], arguments[1], arguments[2]});
}

Term Terms::loop_index(std::size_t depth) {
  while (indices_.size() <= depth) indices_.push_back(graph.index());
  return indices_[depth];
}

}  // namespace gpol::analysis
