#include "analysis/solver/solver.hpp"

#include <algorithm>

#include "analysis/solver/encoding.hpp"
#include "analysis/symbolic/lemmas.hpp"
#include "ir/arithmetic.hpp"

namespace gpol::analysis {
namespace {

constexpr Work kWorkToStart = 2000;
constexpr unsigned kNewArithmetic = 6;
constexpr unsigned kOldArithmetic = 2;

// Z3 counts on from one solver of a context to the next.
std::uint32_t resources_counted(const z3::solver& solver) {
  const z3::stats statistics = solver.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) != "rlimit count") continue;
    if (statistics.is_uint(i)) return statistics.uint_value(i);
    return static_cast<std::uint32_t>(static_cast<Work>(statistics.double_value(i)));
  }
  return 0;
}

}  // namespace

Solver::Solver(Terms& terms) : terms_(terms) {}
Solver::~Solver() = default;

Answer Solver::decide(Term goal, Depth depth, Work most) {
  if (const auto found = answers_.find({goal, depth}); found != answers_.end())
    return found->second;
  const Answer answer = run(with_lemmas(terms_, goal), depth, most);
  if (answer != Answer::Unknown) answers_.emplace(std::pair(goal, depth), answer);
  return answer;
}

Answer Solver::solve(Term goal, Work most) {
  const auto found = answers_.find({goal, Depth::Deep});
  if (found != answers_.end() && found->second == Answer::No) return Answer::No;
  const Answer answer = run(goal, Depth::Deep, most);
  if (answer == Answer::No) answers_.emplace(std::pair(goal, Depth::Deep), answer);
  return answer;
}

Answer Solver::run(Term goal, Depth depth, Work most) {
  solution_.clear();
  if (const std::optional<Wide> holds = terms_.known(goal)) {
    return *holds != 0 ? Answer::Perhaps : Answer::No;
  }
  // Each of Z3's two arithmetic solvers is stuck on some goals that are easy for the other.
  const Answer answer = run_with(kNewArithmetic, goal, depth, most * 2 / 3);
  return answer == Answer::Unknown ? run_with(kOldArithmetic, goal, depth, most / 3) : answer;
}

Answer Solver::run_with(unsigned arithmetic, Term goal, Depth depth, Work most) {
  Budget& budget = terms_.budget;
  budget.spend(kWorkToStart);
  const Work stop = std::max<Work>(budget.left() - most, 0);
  if (!context_) context_ = std::make_unique<z3::context>();
  z3::solver solver(*context_, z3::solver::simple());
  solver.set("arith.solver", arithmetic);
  solver.set("arith.propagate_eqs", false);
  if (arithmetic == kOldArithmetic) solver.set("relevancy", 0U);
  // The old one takes about this many steps in the time of the new one's one.
  const Work steps_per_unit = arithmetic == kOldArithmetic ? 3 : 1;
  Encoding encoding(terms_, goal, depth, solver);
  while (budget.left() > stop) {
    solver.set("rlimit", static_cast<unsigned>((budget.left() - stop) * steps_per_unit));
    const z3::check_result result = solver.check();
    const std::uint32_t counted = resources_counted(solver);
    budget.charge(kWorkToStart + (static_cast<Work>(counted - counted_) / steps_per_unit));
    counted_ = counted;
    if (result == z3::unsat) return Answer::No;
    if (result == z3::unknown) break;
    if (encoding.accept(solver.get_model())) {
      solution_ = encoding.solution();
      return Answer::Perhaps;
    }
  }
  return Answer::Unknown;
}

std::optional<Wide> Solver::value(Term term) const {
  const auto found = solution_.find(term);
  if (found != solution_.end()) return found->second;
  // A comparison may have been rewritten to read through a constant factor.
  const ir::Node& node = terms_[term];
  if (node.op != ir::Op::Mul || !terms_.known(node.operands[1])) return terms_.known(term);
  const std::optional<Wide> factor = value(node.operands[0]);
  return factor ? std::optional(ir::apply(node.op, *factor, *value(node.operands[1]))) : factor;
}

}  // namespace gpol::analysis
