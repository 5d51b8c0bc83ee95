// The settings that become rules.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "import/site.hpp"

namespace gpol::importer {

// A kind of generated rule. Sites exempt these by name, and `gpolc drift` finds them by it.
struct RuleKind {
  std::string_view name;  // if it ends in `_of_`, a partition's name follows
  std::string_view setting;

  [[nodiscard]] constexpr bool is_of_partition() const { return name.ends_with("_of_"); }
};

inline constexpr RuleKind kGroupsRule{"groups_of_", "AllowGroups"};
inline constexpr RuleKind kAccountsRule{"accounts_of_", "AllowAccounts"};
inline constexpr RuleKind kDeniedAccountsRule{"denied_accounts_of_", "DenyAccounts"};
inline constexpr RuleKind kQosRule{"qos_of_", "AllowQos"};
inline constexpr RuleKind kDeniedQosRule{"denied_qos_of_", "DenyQos"};
inline constexpr RuleKind kClosedRule{"closure_of_", "State=DRAIN or INACTIVE"};
inline constexpr RuleKind kDownRule{"downtime_of_", "State=DOWN"};
inline constexpr RuleKind kAllLimitsRule{"all_limits_of_", "EnforcePartLimits=ALL"};
inline constexpr RuleKind kLicensesRule{"slurm_licenses", "Licenses"};
inline constexpr RuleKind kArrayRule{"slurm_array_size", "MaxArraySize"};

inline constexpr std::array kRuleKinds{
    kGroupsRule, kAccountsRule, kDeniedAccountsRule, kQosRule,      kDeniedQosRule,
    kClosedRule, kDownRule,     kAllLimitsRule,      kLicensesRule, kArrayRule};

std::string write_rules(const Site& site);

}  // namespace gpol::importer
