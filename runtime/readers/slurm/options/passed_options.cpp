#include <fmt/core.h>

#include "readers/slurm/options/client.hpp"
#include "request/problems.hpp"
#include "request/scan.hpp"
#include "request/values.hpp"

namespace gpol::readers::slurm {
namespace {

constexpr auto kMailTypes = std::to_array<std::string_view>(
    {"none", "all", "begin", "end", "fail", "requeue", "invalid_depend", "stage_out", "time_limit",
     "time_limit_90", "time_limit_80", "time_limit_50", "array_tasks"});

constexpr auto kExclusivePairs = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"core-spec", "thread-spec"}, {"bb", "bbf"}, {"quiet", "verbose"}});

// Slurm skips the types that it does not know, as long as it knows one.
bool names_mail_type(std::string_view list) {
  while (!list.empty()) {
    const std::string_view type = take_until(list, ',');
    const auto is_type = [type](std::string_view known) { return same_word(known, type); };
    if (std::ranges::any_of(kMailTypes, is_type)) return true;
  }
  return false;
}

}  // namespace

void pass_on(Request& request, std::string_view name, std::optional<std::string_view> value) {
  std::vector<std::string>& words = request.other_options;
  const auto earlier = std::ranges::find(words, name, option_name);
  if (earlier != words.end() && name == "mail-type") {  // the one option that adds up
    earlier->append(",").append(value.value_or(""));
    return;
  }
  std::string& word = earlier == words.end() ? words.emplace_back() : *earlier;
  word.reserve(name.size() + 3 + value.value_or("").size());
  word.assign("--").append(name);
  if (value) word.append("=").append(*value);
}

std::string_view check_passed_value(std::string_view name, std::string_view value) {
  if (name == "mail-type" && !names_mail_type(value)) {
    return "write BEGIN, END, FAIL, REQUEUE, TIME_LIMIT, ALL or NONE";
  }
  if (name == "tmp" && !parse_memory(value)) return "write a whole number with K, M, G or T";
  if (name == "open-mode" &&
      (value.empty() || (lower(value[0]) != 'a' && lower(value[0]) != 't'))) {
    return "write append or truncate";
  }
  if (name == "kill-on-invalid-dep" && !same_word(value, "yes") && !same_word(value, "no")) {
    return "write yes or no";
  }
  return {};
}

void check_passed_conflicts(Request& request) {
  if (request.other_options.size() < 2) return;
  for (const auto& [one, other] : kExclusivePairs) {
    if (passed_on(request, one) && passed_on(request, other)) {
      refuse(request, rules::kConflict,
             fmt::format("--{} and --{} cannot be used together", one, other), "keep one");
    }
  }
}

}  // namespace gpol::readers::slurm
