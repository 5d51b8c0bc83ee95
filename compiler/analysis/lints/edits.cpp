// Edits that never apply, and edits that are always overwritten.
#include "analysis/lints/linter.hpp"

namespace gpol::analysis {
namespace {

// False if the edit never applies.
bool lint_idle_edit(Linter& linter, std::uint32_t edit) {
  const auto applies = [&](Trial& trial) {
    return linter.terms.all({trial.edited.applied[edit], is_tried(trial)});
  };
  if (linter.seen.applied[edit] || !linter.never_after_edits(applies)) return true;
  linter.warn(Code::EditNeverApplies, "this edit never applies",
              {{linter.program.edits[edit].span, "it changes no job"}},
              "check its guards and the edits before it, or remove it");
  return false;
}

void lint_overwritten_edit(Linter& linter, std::uint32_t edit) {
  const std::vector<ir::Edit>& edits = linter.program.edits;
  Terms& terms = linter.terms;
  std::vector<std::uint32_t> later;
  linter.context.budget.spend(std::ssize(edits));
  for (std::uint32_t other = edit + 1; other < edits.size(); ++other) {
    if (overlap(edits[edit], edits[other])) later.push_back(other);
  }
  // Its notice is shown all the same.
  if (later.empty() || edits[edit].notice) return;

  const auto comes_last = [&](Trial& trial) {
    std::vector<Term> overwrites;
    overwrites.reserve(later.size());
    for (const std::uint32_t other : later) overwrites.push_back(trial.edited.applied[other]);
    return terms.all(
        {trial.edited.applied[edit], terms.no(terms.any_of(overwrites)), is_tried(trial)});
  };
  // A later edit may have read its value, or kept a part of it.
  const auto leaves_a_trace = [&](Trial& trial) {
    const Edited without = with_own_edits(trial.where, edit).edited;
    std::set<Field> named(edits[edit].cleared.begin(), edits[edit].cleared.end());
    for (const ir::Edit& each : edits) named.insert(each.fields.begin(), each.fields.end());
    std::vector<Term> traces;
    traces.reserve(named.size());
    for (const Field field : named) {
      traces.push_back(
          terms.differ(trial.edited.fields[index(field)], without.fields[index(field)]));
    }
    return terms.all({trial.edited.applied[edit], terms.any_of(traces), is_tried(trial)});
  };
  if (!linter.never_after_edits(comes_last) || !linter.never_after_edits(leaves_a_trace)) return;
  linter.warn(Code::OverwrittenEdit, "this edit is always overwritten",
              {{edits[edit].span, "no job keeps this"},
               {edits[later.front()].span, "a later edit of the field"}},
              "remove it, or move it below the later edit");
}

}  // namespace

void lint_edits(Linter& linter) {
  for (std::uint32_t i = 0; i < linter.program.edits.size(); ++i) {
    if (linter.seen.applied_last[i] || !linter.is_own(linter.program.edits[i].span)) continue;
    linter.ask([&] {
      if (lint_idle_edit(linter, i)) lint_overwritten_edit(linter, i);
    });
  }
}

}  // namespace gpol::analysis
