// Rules that never fire, and rules that another implies.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/lints/linter.hpp"

namespace gpol::analysis {
namespace {

// Whether it fires on a job that fits only together with one of `others`.
bool never_fires_without(Linter& linter, std::uint32_t rule,
                         const std::vector<std::uint32_t>& others) {
  return linter.never(linter.everywhere, [&](Trial& trial) {
    const Term fires = trial.fires(rule);
    if (linter.terms.known(fires) == 0) return fires;
    std::vector<Term> company;
    company.reserve(others.size());
    for (const std::uint32_t other : others) company.push_back(trial.fires(other));
    return linter.terms.all({fires, linter.terms.no(linter.terms.any_of(company)), trial.fits()});
  });
}

void lint_implied_rule(Linter& linter, std::uint32_t which, std::vector<bool>& reported) {
  const std::vector<ir::Rule>& rules = linter.program.rules;
  const std::optional<std::set<std::uint32_t>>& seen_with = linter.seen.fired_with[which];
  if (seen_with && seen_with->empty()) return;
  linter.context.budget.spend(std::ssize(rules));
  std::vector<std::uint32_t> suspects;
  for (std::uint32_t other = 0; other < rules.size(); ++other) {
    if (other == which || reported[other] || rules[other].mode != rules[which].mode) continue;
    if (!seen_with || seen_with->contains(other)) suspects.push_back(other);
  }
  if (suspects.empty() || !never_fires_without(linter, which, suspects)) return;
  for (const std::uint32_t other : suspects) {
    if (!never_fires_without(linter, which, {other})) continue;
    linter.warn(
        Code::ImpliedRule,
        fmt::format("rule `{}` is implied by rule `{}`", rules[which].name, rules[other].name),
        {{rules[which].span, "whenever this fires"}, {rules[other].span, "so does this"}},
        "remove it, or check its limit");
    reported[which] = true;
    return;
  }
}

}  // namespace

void lint_rules(Linter& linter) {
  const std::vector<ir::Rule>& rules = linter.program.rules;
  std::vector<bool> reported(rules.size());
  for (std::uint32_t i = 0; i < rules.size(); ++i) {
    if (linter.seen.fired_with[i] || !linter.is_own(rules[i].span)) continue;
    linter.ask([&] {
      if (!never_fires_without(linter, i, {})) return;
      linter.warn(Code::RuleNeverFires, fmt::format("rule `{}` never fires", rules[i].name),
                  {{rules[i].span, "no job that fits breaks it"}},
                  "check its guards and its limit, or remove it");
      reported[i] = true;
    });
  }
  // Beside a rule that closes a partition, any other is implied, which is no news. Of two that
  // imply each other, the later is reported.
  if (std::ranges::count(linter.closed, true) > 0) return;
  for (auto i = static_cast<std::uint32_t>(rules.size()); i-- > 0;) {
    if (reported[i] || !linter.is_own(rules[i].span)) continue;
    linter.ask([&] { lint_implied_rule(linter, i, reported); });
  }
}

}  // namespace gpol::analysis
