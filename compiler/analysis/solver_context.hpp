// What invariants, lints and comparisons have in common: asking whether some request does a thing,
// and finding one that does.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "analysis/solver/solver.hpp"
#include "analysis/symbolic/walk.hpp"

namespace gpol::analysis {

inline constexpr std::array kTypedBreadths{Breadth::Single, Breadth::Small, Breadth::Common,
                                           Breadth::Unusual};

// Whether the engine bears a job out.
using Confirm = std::function<bool(const Job&)>;

// Anything here may throw OutOfWork, after which the context can still be used.
class SolverContext {
 public:
  // Each program must have been compiled with the symbols of the one before it.
  SolverContext(std::vector<const ir::Program*> programs, Work most_for_a_goal);

  Scope& scope(Breadth breadth, Event event);
  [[nodiscard]] const IndexedProgram& indexed(std::size_t program = 0) const {
    return indexed_[program];
  }

  // Covers every request that can come to a candidate, whichever edits it has been through. With
  // two programs, a field that only one of them edits is left as it was asked for.
  Trial& any_trial(std::uint32_t candidate, std::size_t program = 0);
  // with_own_edits(), made once.
  Trial& own_trial(Scope& within, std::uint32_t candidate, std::size_t program = 0);

  // Whether a request that comes to the trial's candidate meets the goal.
  Answer possible(Trial& trial, Term goal, Depth deepest = Depth::Deep);
  Answer possible(Scope& within, Term goal, Depth deepest = Depth::Deep);
  // With little work, and nothing assumed.
  bool is_plainly_impossible(Term goal);
  // A job that meets the goal and that `confirm` takes.
  std::optional<Job> example(Scope& within, Term goal, const Confirm& confirm);

  // Pays for one decision by the engine.
  void pay_for_decision() { budget.spend(decision_price_); }

  Budget budget;
  Terms terms;
  Work for_one_goal;
  std::int64_t first_date = 0;  // no request is older; set it before asking anything

 private:
  // A trial cannot move, so it is made in its place.
  struct KeptTrial {
    explicit KeptTrial(const std::function<Trial()>& make) : trial(make()) {}
    Trial trial;
  };

  std::vector<const ir::Program*> programs_;
  Work decision_price_ = 0;
  Solver solver_;
  std::deque<IndexedProgram> indexed_;
  std::vector<Field> edited_by_all_;
  std::map<std::pair<Breadth, Event>, Scope> scopes_;
  std::map<std::tuple<const Scope*, std::size_t, std::uint32_t>, KeptTrial> trials_;
};

// Runs `attempt`. False if it ran out of work.
template <typename Attempt>
bool within_budget(const Attempt& attempt) {
  try {
    attempt();
    return true;
  } catch (const OutOfWork&) {
    return false;
  }
}

}  // namespace gpol::analysis
