// How an edited request fares on one candidate, as terms.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "analysis/symbolic/edits.hpp"

namespace gpol::analysis {

class Trial {
 public:
  Trial(const ScopedCandidate& on, Edited edits, const WalkSlots& walk);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  Term read(ir::Value value) { return translate_(value); }
  Term operator[](Placed slot) { return placement_[slot]; }
  // The same job on so many nodes.
  Trial on_nodes(Term nodes);
  Term reaches(const Emission& emission) { return passes_guard(emission.guard); }

  Term fits();
  // It fits, or would with nodes of other classes.
  Term nearly_fits();

  // The rule is broken and nothing exempts the job, whatever the rule's mode.
  Term fires(std::uint32_t rule);
  // A warn or audit rule fires or faults.
  Term advises(std::uint32_t rule);
  Term is_denied();
  // Each indexes Program::faults, or is kUnset. These give the verdict `error` if the job fits.
  std::vector<Term> faults();
  Term has_faulted();
  Term has_faulted_rule();
  Term passes() { return terms.all({fits(), terms.no(is_denied()), terms.no(has_faulted())}); }

  const ScopedCandidate where;
  Terms& terms;
  const Edited edited;
  const Term matches;  // the class has a node that the job may use

 private:
  Term passes_guard(std::uint32_t guard);

  Placement placement_;
  Translator translate_;
  std::unordered_map<std::uint32_t, Term> guards_;
  std::optional<Term> denied_;
  std::optional<Term> faulted_;
};

}  // namespace gpol::analysis
