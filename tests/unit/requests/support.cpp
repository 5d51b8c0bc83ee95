#include "support.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace gpol::readers::test {

Request read_words(const std::vector<std::string>& words, const Extras& extras) {
  const std::vector<std::string_view> argv(words.begin(), words.end());
  const std::vector<std::string> site_options{"gpu_cmode"};
  Request request;
  read({&Dialect::kSlurm,
        argv,
        extras.script,
        extras.environment,
        extras.interactive,
        {site_options}},
       request);
  return request;
}

Request read_line(std::string_view options, const Extras& extras) {
  return read_words(shell_split(options).value(), extras);
}

std::string show(const Request& request) {
  std::string text;
  for (std::uint32_t i = 0; i < kFields.size(); ++i) {
    const Field field{i};
    const bool is_usual = field == Field::array_tasks || field == Field::min_cpus;
    if (field == Field::script || field == Field::env) continue;
    if (!request.has(field) || (is_usual && request.number(field) == 1)) continue;
    text += fmt::format(" {}", info(field).name);
    if (info(field).kind != SlotKind::Flag) text += "=" + option_value(request, field).value();
  }
  for (const std::string& word : request.other_options) text += " " + word;
  for (const auto& [name, value] : request.site_options)
    text += fmt::format(" site.{}={}", name, value);
  for (const auto& [name, value] : request.facts) text += fmt::format(" facts.{}={}", name, value);
  for (const Request& component : request.later_components) text += " : " + show(component);
  return text.erase(0, 1);
}

std::string show_problems(const Request& request) {
  constexpr std::array kKinds{"warn", "refuse", "error"};
  std::string text;
  for (const Problem& problem : request.problems) {
    text += fmt::format("{} {}: {} ({})\n", kKinds.at(static_cast<std::size_t>(problem.kind)),
                        problem.rule, problem.message, problem.hint);
  }
  return text;
}

}  // namespace gpol::readers::test
