// Compares the rules that the importer writes. Each is known by its name and read by the values in
// it, so a site may reword or reformat one.
#include "import/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "drift/difference.hpp"

namespace gpol::drift {
namespace {

using importer::RuleKind;
using RuleValues = std::set<std::string>;

// A controller shows this whether or not it was set.
constexpr std::string_view kUsualArraySize = "1001";

class RuleReader {
 public:
  explicit RuleReader(const Compilation& compilation)
      : compilation_(compilation), exprs_(compilation.tree.exprs) {}

  // By partition. A rule of the whole cluster has the partition "".
  [[nodiscard]] std::map<std::string, RuleValues> read(const RuleKind& kind) const {
    std::map<std::string, RuleValues> rules;
    for (const ast::Stmt& statement : compilation_.tree.stmts) {
      const auto* rule = std::get_if<ast::Rule>(&statement.node);
      if (rule == nullptr || !rule->name.text.starts_with(kind.name)) continue;
      RuleValues partitions;
      if (!kind.is_of_partition()) {
        if (rule->name.text == kind.name) partitions.emplace();
      } else if (rule->when) {
        gather(*rule->when, false, partitions);
      }
      for (const std::string& name : partitions) rules[name] = values_of(kind, *rule->require);
    }
    if (kind.name == importer::kArrayRule.name) {
      rules.try_emplace("", RuleValues{std::string(kUsualArraySize)});
    }
    return rules;
  }

 private:
  [[nodiscard]] RuleValues values_of(const RuleKind& kind, ast::ExprId requirement) const {
    if (kind.name == importer::kClosedRule.name || kind.name == importer::kDownRule.name) {
      return {"set"};
    }
    // The rest of it lets the administrators in.
    if (kind.name == importer::kGroupsRule.name && exprs_[requirement].op == ast::Op::Or) {
      requirement = exprs_[requirement].operands[0];
    }
    RuleValues values;
    gather(requirement, true, values);
    return values;
  }

  // The literals, but for patterns, separators and what stands for an unset value.
  void gather(ast::ExprId id, bool with_numbers, RuleValues& values) const {
    const ast::Expr& expr = exprs_[id];
    if (expr.kind == ast::ExprKind::String) {
      values.insert(expr.text);
    } else if (expr.kind == ast::ExprKind::Number) {
      const std::string unit = expr.unit.empty() ? "" : " " + expr.unit.front().name.text;
      if (with_numbers) values.insert(expr.text + unit);
    } else if (expr.kind == ast::ExprKind::Map) {
      for (std::size_t i = 0; i < expr.operands.size(); i += 2) {
        values.insert(exprs_[expr.operands[i]].text + ":" + exprs_[expr.operands[i + 1]].text);
      }
    } else if (expr.op == ast::Op::Fallback || expr.kind == ast::ExprKind::Call) {
      if (!expr.operands.empty()) gather(expr.operands[0], with_numbers, values);
    } else {
      for (const ast::ExprId operand : expr.operands) gather(operand, with_numbers, values);
    }
  }

  const Compilation& compilation_;
  const std::vector<ast::Expr>& exprs_;
};

std::string_view effect_of(const RuleKind& kind, const RuleValues& ours, const RuleValues& theirs) {
  if (kind.name == importer::kDownRule.name) {
    return ours.empty() ? "jobs wait with no warning" : "jobs are warned for nothing";
  }
  if (ours.empty()) return kAcceptsMore;
  if (theirs.empty()) return kRefusesMore;
  if (kind.name == importer::kArrayRule.name) {
    const auto size = [](const RuleValues& one) {
      return std::pair(one.begin()->size(), *one.begin());
    };
    return size(ours) > size(theirs) ? kAcceptsMore : kRefusesMore;
  }
  const bool denies = kind.setting.starts_with("Deny");
  if (denies || kind.setting.starts_with("Allow")) {
    if (std::ranges::includes(ours, theirs)) return denies ? kRefusesMore : kAcceptsMore;
    if (std::ranges::includes(theirs, ours)) return denies ? kAcceptsMore : kRefusesMore;
  }
  return "the policy and Slurm refuse different jobs";
}

bool takes_jobs_in(const Compilation& side, const std::string& name) {
  return std::ranges::any_of(side.program->cluster.partitions, [&](const Partition& partition) {
    return partition.name == name && !partition.nodes.empty();
  });
}

}  // namespace

void compare_rules(const Compilation& policy, const Compilation& slurm, Differences& found) {
  for (const RuleKind& kind : importer::kRuleKinds) {
    std::map<std::string, RuleValues> our_rules = RuleReader(policy).read(kind);
    std::map<std::string, RuleValues> their_rules = RuleReader(slurm).read(kind);
    for (const auto& entry : their_rules) our_rules.try_emplace(entry.first);
    for (const auto& [partition, ours] : our_rules) {
      const RuleValues& theirs = their_rules[partition];
      const bool on_both_sides =
          takes_jobs_in(policy, partition) && takes_jobs_in(slurm, partition);
      if (ours == theirs || (kind.is_of_partition() && !on_both_sides)) continue;
      add_changed(found,
                  {"rule", partition, "", std::string(kind.setting),
                   fmt::to_string(fmt::join(ours, ",")), fmt::to_string(fmt::join(theirs, ","))},
                  effect_of(kind, ours, theirs));
    }
  }
}

}  // namespace gpol::drift
