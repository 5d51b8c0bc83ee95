// What the lints share. Most are settled by jobs that the engine has decided; the solver is asked
// only about the rest.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "analysis/lints/lints.hpp"
#include "analysis/solver_context.hpp"

namespace gpol::analysis {

// What has been seen to happen.
struct Evidence {
  // By rule: the rules that fired whenever it did. Empty if it has not been seen to fire.
  std::vector<std::optional<std::set<std::uint32_t>>> fired_with;
  std::vector<bool> passed_on;  // by node class
  std::vector<bool> applied;    // by edit
  std::vector<bool> passed_with;
  std::vector<bool> applied_last;
  std::vector<bool> partition_passed;
};

using Question = std::function<Term(Trial&)>;
using Candidates = std::vector<std::uint32_t>;

class Linter {
 public:
  Linter(const Compilation& compiled, Oracle& engine);

  // Has the engine decide a job, and adds that to the evidence.
  Observation observe(const Job& job);
  // Proved: no request at all makes `question` true on any of the candidates.
  bool never(const Candidates& among, const Question& question);
  // Likewise for new jobs, after each candidate's own edits.
  bool never_after_edits(const Question& question);
  std::optional<Job> example(const Question& question, const Confirm& confirm);

  // Runs one lint on one thing, and counts it as undecided if the work runs out.
  void ask(const std::function<void()>& question);
  void warn(Code code, std::string message, std::vector<Label> labels, std::string help);
  // Whether the site wrote it, and not the standard library.
  [[nodiscard]] bool is_own(Span span) const;

  const Compilation& compilation;
  const ir::Program& program;
  Oracle& oracle;
  SolverContext context;
  Terms& terms;
  Candidates everywhere;
  Evidence seen;
  std::vector<bool> closed;  // by partition: one rule rejects all of its jobs
  Lints result;

 private:
  bool is_ruled_out(Answer answer);

  bool left_open_ = false;
};

// Whether two edits write or unset a field in common.
bool overlap(const ir::Edit& a, const ir::Edit& b);

// In the order in which they run. Each has a file of its name.
void lint_declarations(Linter& linter, std::int64_t today);
void lint_reach(Linter& linter);
void lint_defaults(Linter& linter);
void lint_divisions(Linter& linter);
void lint_edits(Linter& linter);
void lint_rules(Linter& linter);

}  // namespace gpol::analysis
