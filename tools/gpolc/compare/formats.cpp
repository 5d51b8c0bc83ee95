#include "compare/formats.hpp"

#include <fmt/core.h>

#include "console.hpp"
#include "engine/report/json_writer.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

struct DisagreementName {
  Disagreement kind;
  std::string_view key;
  std::string_view title;
};

constexpr auto kDisagreementNames = std::to_array<DisagreementName>({
    {Disagreement::OnlyOldRejects, "only_old_rejects", "Only the old filter rejects"},
    {Disagreement::OnlyGpolRejects, "only_gpol_rejects", "Only gpol rejects"},
    {Disagreement::DifferentEdits, "different_edits", "Edited differently"},
});

std::string sbatch_line(std::vector<std::string> argv) {
  argv.insert(argv.begin(), "sbatch");
  return shell_join(argv);
}

// What one filter left of the options that differ.
std::vector<std::string> words_for(const std::vector<std::string>& names, const JobOptions& left) {
  std::vector<std::string> words;
  for (const std::string& name : names) {
    const auto found = left.find(name);
    if (found == left.end()) continue;
    words.push_back(found->second.empty() && name.starts_with("--") ? name
                                                                    : name + "=" + found->second);
  }
  return words;
}

std::string group_text(const DisagreementGroup& group) {
  const LoggedJob& job = group.example;
  std::string text = fmt::format("  {:>5}  {}\n", group.count, printable(group.cause));
  const auto add = [&](std::string_view label, std::string_view value) {
    if (!value.empty()) text += fmt::format("         {:<8}{}\n", label, printable(value));
  };
  add(job.previous ? "update" : "job", sbatch_line(job.argv));
  if (job.previous) add("from", sbatch_line(*job.previous));
  add("user", job.user + (job.interactive ? ", with srun or salloc" : ""));
  if (!job.by_gpol) add("gpol", job.message);
  const auto add_edits = [&](std::string_view label, const std::optional<JobOptions>& left) {
    if (group.options.empty() || !left) return;
    const std::vector<std::string> words = words_for(group.options, *left);
    add(label, words.empty() ? "(none)" : shell_join(words));
  };
  add_edits("gpol", job.by_gpol);
  add_edits("old", job.by_old);
  add("it said", job.old_message);
  return text;
}

}  // namespace

std::string comparison_text(const Disagreements& found, const UncomparedLines& lines) {
  std::string text;
  const std::vector<DisagreementGroup> groups = found.groups();
  for (const auto& [kind, key, title] : kDisagreementNames) {
    if (found.count(kind) == 0) continue;
    text +=
        paint(Style::Bold, fmt::format("{}: {}", title, counted(found.count(kind), "job"))) + "\n";
    for (const DisagreementGroup& group : groups) {
      if (group.kind == kind) text += group_text(group);
    }
    text += "\n";
  }
  text += fmt::format("gpol and the old filter agree on {} of {}.\n", found.agree,
                      counted(found.jobs, "job"));
  if (found.narrowed > 0) {
    text += fmt::format("gpol narrows {} of those, to keep to its rules.\n", found.narrowed);
  }
  if (found.policies.size() > 1) {
    text += fmt::format(
        "The log holds decisions of {} versions of the policy. Move it aside to start afresh.\n",
        found.policies.size());
  }
  if (lines.without_old > 0) {
    text += fmt::format("Passed over {} without a verdict of the old filter.\n",
                        counted(lines.without_old, "line"));
  }
  return text;
}

std::string comparison_json(const Disagreements& found, const UncomparedLines& lines) {
  engine::JsonWriter json;
  json.open('{').key("format").number(1).key("jobs").number(found.jobs);
  json.key("agree").number(found.agree);
  for (const DisagreementName& name : kDisagreementNames) {
    json.key(name.key).number(found.count(name.kind));
  }
  json.key("narrowed").number(found.narrowed).key("not_compared").number(lines.without_old);
  json.key("unreadable").number(lines.unreadable);
  json.key("policies").texts({found.policies.begin(), found.policies.end()});
  json.key("groups").open('[');
  for (const DisagreementGroup& group : found.groups()) {
    const LoggedJob& job = group.example;
    json.open('{').key("kind").text(kDisagreementNames[static_cast<std::size_t>(group.kind)].key);
    json.key("cause").text(group.cause).key("count").number(group.count);
    json.key("sbatch").text(sbatch_line(job.argv)).key("user").text(job.user);
    if (job.previous) json.key("previous").text(sbatch_line(*job.previous));
    if (!job.by_gpol) json.key("message").text(job.message);
    if (job.by_gpol && job.by_old) {
      json.key("gpol").texts(words_for(group.options, *job.by_gpol));
      json.key("old").texts(words_for(group.options, *job.by_old));
    }
    json.close('}');
  }
  return json.close(']').close('}').take() + "\n";
}

}  // namespace gpol::cli
