#include <fmt/core.h>

#include "readers/slurm/options/client.hpp"
#include "request/problems.hpp"
#include "schema/option_values.hpp"
#include "schema/scan.hpp"

namespace gpol::readers::slurm {
namespace {

constexpr auto kExclusivePairs = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"core-spec", "thread-spec"}, {"bb", "bbf"}, {"quiet", "verbose"}});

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
  if (name == "mail-type" && !parse_mail_types(value)) {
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
