#include "review/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analysis/diff/renames.hpp"
#include "decide/decision_text.hpp"
#include "schema/hostlist.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

using analysis::Change;
using engine::FindingMode;

bool refuses(const engine::Finding& finding) {
  return finding.mode == FindingMode::Deny || finding.mode == FindingMode::Error;
}

std::string place_name(const engine::Placement& job) {
  const bool says_more = !job.gpu_type.empty() && job.gpu_type != job.node;
  return fmt::format("{}/{}{}", job.partition, job.node,
                     says_more ? " (" + job.gpu_type + ")" : "");
}

// Empty for the first, or only, component of a job.
std::string in_component(std::uint32_t component) {
  return component == 0 ? "" : fmt::format(" in component {}", component);
}

// Slurm takes the excluded hosts as a set, and narrowing lists them in the order of their classes.
std::vector<std::string> with_sorted_hosts(std::vector<std::string> argv) {
  constexpr std::string_view kExclude = "--exclude=";
  for (std::string& word : argv) {
    if (!word.starts_with(kExclude)) continue;
    Hosts hosts = expand_hosts(word.substr(kExclude.size()));
    std::ranges::sort(hosts.names);
    if (hosts.error.empty()) word = fmt::format("{}{}", kExclude, fmt::join(hosts.names, ","));
  }
  return argv;
}

std::string accepted_where(const engine::Report& report) {
  if (report.verdict == engine::Verdict::Error) return "let through on the verdict `error`";
  std::set<std::string> places;
  for (const engine::Placement& job : report.candidates) {
    places.insert(place_name(job) + in_component(job.component));
  }
  return fmt::format("may run on {}", fmt::join(places, ", "));
}

std::string refused_why(const engine::Finding& finding) {
  return (finding.mode == FindingMode::Error ? "error: " : "rejected: ") + finding.message;
}

class DecisionComparer {
 public:
  DecisionComparer(const Decided& before, const Decided& after) : sides_{before, after} {}

  std::vector<analysis::Difference> run() {
    if (report(0).lets_through != report(1).lets_through) {
      compare_refusal(report(0).lets_through ? 1 : 0);
    } else if (report(0).verdict != report(1).verdict) {
      found_.push_back({Change::Verdict, "the verdict `error`", "", outcome(0), outcome(1)});
    } else if (report(0).verdict == engine::Verdict::Accept) {
      compare_edits();
      compare_placements();
      compare_advice();
      compare_charges();
    }
    return std::move(found_);
  }

 private:
  // For each cause, what the two sides have to say of it.
  using Accounts = std::map<std::string, std::array<std::string, 2>>;

  [[nodiscard]] const engine::Report& report(std::size_t side) const { return sides_[side].report; }

  [[nodiscard]] std::string outcome(std::size_t side) const {
    const auto reason = std::ranges::find_if(report(side).findings, refuses);
    return reason == report(side).findings.end() ? accepted_where(report(side))
                                                 : refused_why(*reason);
  }

  [[nodiscard]] bool declares(std::size_t side, const engine::Finding& finding) const {
    return std::ranges::any_of(sides_[side].policy.program().rules, [&](const ir::Rule& rule) {
      return rule.name == finding.rule && rule.mode != ir::Mode::Deny &&
             (rule.mode == ir::Mode::Warn) == (finding.mode == FindingMode::Warn);
    });
  }

  void add_changed(Change change, const Accounts& accounts, const std::string& if_silent) {
    for (const auto& [cause, texts] : accounts) {
      if (texts[0] == texts[1]) continue;
      found_.push_back({change, cause, "", texts[0].empty() ? if_silent : texts[0],
                        texts[1].empty() ? if_silent : texts[1]});
    }
  }

  void compare_refusal(std::size_t refuser) {
    const engine::Report& accepted = report(1 - refuser);
    for (const engine::Finding& finding : report(refuser).findings) {
      if (!refuses(finding)) continue;
      const bool built_in = finding.rule.find('.') != std::string::npos;
      std::array<std::string, 2> texts;
      texts[refuser] = refused_why(finding);
      texts[1 - refuser] = accepted_where(accepted);
      const bool placed = built_in && !accepted.candidates.empty();
      found_.push_back({refuser == 1 ? Change::Rejected : Change::Accepted, finding.rule,
                        placed ? accepted.candidates[0].partition : "", texts[0], texts[1]});
      // The rules that a job breaks where it does not fit are not why it is refused.
      if (built_in) return;
    }
  }

  void compare_edits() {
    Accounts fields;
    for (const std::size_t side : {0, 1}) {
      for (const engine::FieldEdit& edit : report(side).edits) {
        std::string& account = fields[std::string(info(edit.field).name)][side];
        if (!account.empty()) account += ", ";
        account +=
            (edit.value ? "set to " + *edit.value : "cleared") + in_component(edit.component);
      }
    }
    add_changed(Change::Edited, fields, "left as asked");
  }

  void compare_placements() {
    const std::array places{accepted_where(report(0)), accepted_where(report(1))};
    if (places[0] != places[1]) {
      found_.push_back({Change::Placed, "where it may run", report(1).candidates[0].partition,
                        places[0], places[1]});
    }
    for (const engine::Placement& before : report(0).candidates) {
      const auto after = std::ranges::find_if(report(1).candidates, [&](const auto& job) {
        return job.component == before.component && place_name(job) == place_name(before);
      });
      if (after == report(1).candidates.end()) continue;
      const auto figures = [](const engine::Placement& job, bool with_layout) {
        std::string text = job_summary(job) + " on " + place_name(job);
        if (!with_layout) return text;
        return fmt::format("{}; {} MB, {} cores, {} min, tasks {}", text, job.held.memory_mib,
                           job.held.cores, job.time_min.value_or(kUnlimited),
                           fmt::join(job.tasks_per_node, "+"));
      };
      if (figures(before, true) == figures(*after, true)) continue;
      const bool subtle = figures(before, false) == figures(*after, false);
      found_.push_back({Change::Placed, "what it gets", before.partition, figures(before, subtle),
                        figures(*after, subtle)});
    }
    if (found_.empty() && with_sorted_hosts(report(0).argv) != with_sorted_hosts(report(1).argv)) {
      found_.push_back({Change::Placed, "how it is narrowed", report(1).candidates[0].partition,
                        shell_join(report(0).argv), shell_join(report(1).argv)});
    }
  }

  // Notices, and rules that only one side has, have no name in common, so they are counted.
  void compare_advice() {
    Accounts named;
    std::map<FindingMode, std::array<std::vector<const engine::Finding*>, 2>> unnamed;
    const auto text = [](const engine::Finding& f) {
      return fmt::format("{}: {}", name(f.mode), f.message);
    };
    for (const std::size_t side : {0, 1}) {
      for (const engine::Finding& finding : report(side).findings) {
        if (finding.rule.find('.') != std::string::npos || declares(1 - side, finding)) {
          named[finding.rule][side] = text(finding);
        } else {
          unnamed[finding.mode][side].push_back(&finding);
        }
      }
    }
    std::erase_if(named, [](const auto& entry) {
      return !entry.second[0].empty() && !entry.second[1].empty();
    });
    for (const auto& [mode, findings] : unnamed) {
      if (findings[0].size() == findings[1].size()) continue;
      const std::size_t side = findings[0].size() > findings[1].size() ? 0 : 1;
      for (const engine::Finding* finding : findings[side])
        named[finding->rule][side] = text(*finding);
    }
    add_changed(Change::Warned, named, "nothing is said");
  }

  void compare_charges() {
    Accounts shown;
    Accounts exact;
    for (const std::size_t side : {0, 1}) {
      for (const engine::BillLine& line : report(side).charges) {
        const engine::Quote& quote = line.quote;
        shown[line.name][side] = describe(line);
        exact[line.name][side] =
            quote.kind == engine::Quote::Kind::Amount
                ? fmt::format("{} to {} {}", quote.least.exact(), quote.most.exact(), line.unit)
                : describe(line);
      }
    }
    for (auto& [name, texts] : shown) {
      if (texts[0] == texts[1]) texts = exact[name];
    }
    add_changed(Change::Charged, shown, "not charged");
  }

  std::array<Decided, 2> sides_;
  std::vector<analysis::Difference> found_;
};

}  // namespace

std::vector<analysis::Difference> differences_between(const Decided& before, const Decided& after) {
  const analysis::Renames renames(before.policy.program(), after.policy.program());
  engine::Report renamed = before.report;
  for (engine::Placement& job : renamed.candidates) job.node = renames.of_class(job.node);
  for (engine::BillLine& line : renamed.charges) line.name = renames.of_charge(line.name);
  return DecisionComparer({before.policy, renamed}, after).run();
}

}  // namespace gpol::cli
