// The engine's walk over candidates (docs/decisions.md), as terms: which candidates a job comes to,
// whose edits it has there, and on how many nodes it is tried. Invariants, lints and comparisons
// know the walk from here alone. It may allow more than the engine does, and never less.
#pragma once

#include <optional>
#include <span>

#include "analysis/symbolic/trial.hpp"

namespace gpol::analysis {

// Where a job goes that names no partition, or is rerouted.
class Routing {
 public:
  Routing(Scope& scope, const IndexedProgram& indexed);

  // An expression of a route.
  Term read(ir::Value value) { return translate_(value); }

  Term applies{};    // it is such a job
  Term overrides{};  // any partitions that it names do not count
  Term route{};      // into Program::routes; kUnset for the default partition
  Term fault{};      // into Program::faults, or kUnset

 private:
  Translator translate_;
};

// With the candidate's own edits, which for most updates are none, on the nodes of an idle cluster.
// `left_out` names an edit that is to have no effect.
Trial with_own_edits(const ScopedCandidate& where, std::optional<std::uint32_t> left_out = {});
// With the edits that another candidate has fixed, likewise.
Trial with_edits_of(const Trial& lead, const ScopedCandidate& where);
// With these edits, and whichever GPU type and node count narrowing may then settle on. Under hard
// limits, on any allocation within the bounds.
Trial after_narrowing(const ScopedCandidate& where, Edited edited);
// With anything at all in `fields`: covers every candidate's edits, narrowing, and updates.
Trial with_any_edits(const ScopedCandidate& where, std::span<const Field> fields);

// The job goes to the candidate's partition, and its class matches.
Term is_tried(Trial& trial);
// And it passes there.
Term takes(Trial& trial);
// The engine looks further at the candidate than at its fit.
Term is_pursued(Trial& trial);
// The candidate's own edits may become the job's.
Term may_fix_edits(const Trial& own);
// Whether what they do can show in a decision at all.
Term edits_may_matter(Trial& own);

}  // namespace gpol::analysis
