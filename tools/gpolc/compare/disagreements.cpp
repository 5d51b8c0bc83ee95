#include "compare/disagreements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "compare/edits.hpp"

namespace gpol::cli {
namespace {

constexpr std::string_view kUpdateTrait = "an update";

// Each user fills these in differently, so their values would set any job apart.
bool is_free_text(const std::string& option) {
  constexpr auto kFree = std::to_array<std::string_view>(
      {"--job-name", "--chdir", "--output", "--error", "--input", "--comment", "--mail-user",
       "--dependency", "--begin", "--deadline"});
  return std::ranges::count(kFree, option) > 0;
}

// What a job has, or an update changes, in words that follow "with".
std::set<std::string> traits_of(const LoggedJob& job) {
  const JobOptions options = options_of(job.argv);
  const JobOptions before = job.previous ? options_of(*job.previous) : JobOptions();
  std::set<std::string> traits;
  for (const auto& [name, value] : options) {
    if (const auto old = before.find(name); old != before.end() && old->second == value) continue;
    traits.insert(name);
    if (!value.empty() && !is_free_text(name)) traits.insert(fmt::format("{}={}", name, value));
  }
  if (job.previous) {
    traits.emplace(kUpdateTrait);
    return traits;
  }
  for (const std::string name : {"--account", "--partition", "--time"}) {
    if (!options.contains(name)) traits.insert("no " + name);
  }
  if (job.interactive) traits.emplace("srun or salloc");
  return traits;
}

}  // namespace

void Disagreements::add(LoggedJob job) {
  ++jobs;
  policies.insert(job.policy);
  if (job.by_old) accepted_[job.previous ? 1 : 0].merge(traits_of(job));
  const auto count_in_group = [&](DisagreementGroup& group, Disagreement kind) {
    ++counts_[static_cast<std::size_t>(kind)];
    group.kind = kind;
    if (group.count++ == 0) group.example = std::move(job);
  };
  const auto group_for = [&](Disagreement kind, const std::string& cause) -> DisagreementGroup& {
    DisagreementGroup& group = groups_[{kind, cause}];
    group.cause = cause;
    count_in_group(group, kind);
    return group;
  };
  if (job.by_gpol && !job.by_old) {
    count_in_group(refusals_[traits_of(job)], Disagreement::OnlyOldRejects);
  } else if (job.by_old && !job.by_gpol) {
    group_for(Disagreement::OnlyGpolRejects, "rule " + job.rule);
  } else if (const std::vector<std::string> names = edited_differently(job); !names.empty()) {
    group_for(Disagreement::DifferentEdits, fmt::to_string(fmt::join(names, ", "))).options = names;
  } else {
    ++agree;
    if (job.by_gpol && !job.narrowings.empty()) ++narrowed;
  }
}

void Disagreements::group_refusals(std::vector<DisagreementGroup>& groups) const {
  std::array<std::map<std::string, std::int64_t>, 2> telling;  // how many refusals have each trait
  for (const auto& [traits, refusal] : refusals_) {
    const std::size_t event = refusal.example.previous ? 1 : 0;
    for (const std::string& trait : traits) {
      if (trait != kUpdateTrait && !accepted_[event].contains(trait)) {
        telling[event][trait] += refusal.count;
      }
    }
  }
  std::map<std::string, DisagreementGroup> by_cause;
  for (const auto& [traits, refusal] : refusals_) {
    const bool is_update = refusal.example.previous.has_value();
    // The trait that the most refusals share; of those, an option before one of its values.
    std::pair<std::int64_t, bool> best_rank;
    std::string best;
    for (const std::string& trait : traits) {
      const auto found = telling[is_update ? 1 : 0].find(trait);
      if (found == telling[is_update ? 1 : 0].end()) continue;
      const std::pair rank(found->second, trait.find('=') == std::string::npos);
      if (rank <= best_rank) continue;
      best_rank = rank;
      best = trait;
    }
    const char* const noun = is_update ? "update" : "job";
    const std::string cause = best.empty() ? fmt::format("no one option sets the {} apart", noun)
                                           : fmt::format("it accepted no {} with {}", noun, best);
    const auto [group, is_new] = by_cause.try_emplace(cause, refusal);
    if (!is_new) group->second.count += refusal.count;
    group->second.cause = cause;
  }
  for (auto& entry : by_cause) groups.push_back(std::move(entry.second));
}

std::vector<DisagreementGroup> Disagreements::groups() const {
  std::vector<DisagreementGroup> all;
  group_refusals(all);
  for (const auto& entry : groups_) all.push_back(entry.second);
  std::ranges::stable_sort(
      all, {}, [](const DisagreementGroup& group) { return std::tuple(group.kind, -group.count); });
  return all;
}

}  // namespace gpol::cli
