#include "engine/report/report.hpp"

#include <fmt/format.h>

#include <array>

#include "support/text.hpp"

namespace gpol::engine {

std::string_view name(Verdict verdict) {
  static constexpr std::array kNames{"accept", "reject", "error"};
  return kNames[static_cast<std::size_t>(verdict)];
}

std::string_view name(FindingMode mode) {
  static constexpr std::array kNames{"deny", "warn", "audit", "notice", "error"};
  return kNames[static_cast<std::size_t>(mode)];
}

std::string describe(const Suggestion& suggestion) {
  const auto change = [](const std::string& added, const std::string& removed) {
    if (removed.empty()) return "add " + added;
    return added.empty() ? "leave out " + removed : "use " + added + " in place of " + removed;
  };
  if (!suggestion.own_added.empty() || !suggestion.own_removed.empty()) {
    return change(fmt::to_string(fmt::join(suggestion.own_added, " ")),
                  fmt::to_string(fmt::join(suggestion.own_removed, " ")));
  }
  const std::vector<std::uint32_t>& parts = suggestion.components;
  const std::string where =
      parts.empty()
          ? ""
          : fmt::format("component{} {}: ", parts.size() == 1 ? "" : "s", fmt::join(parts, ", "));
  return where + change(shell_join(suggestion.added), shell_join(suggestion.removed));
}

void append_amount(std::string& text, const Quote& quote, const std::string& unit) {
  if (quote.kind == Quote::Kind::NoAmount) {
    text += "no amount without a time limit";
    return;
  }
  text += quote.least.decimal();
  if (quote.most != quote.least) text += " to " + quote.most.decimal();
  if (!unit.empty()) (text += ' ') += unit;
}

std::string describe(const BillLine& line) {
  std::string text;
  append_amount(text, line.quote, line.unit);
  return text;
}

std::string message_for_user(std::span<const Finding> findings,
                             std::span<const Suggestion> suggestions) {
  std::string message;
  const auto add_line = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) message.append(message.empty() ? "" : "\n").append(label) += printable(text);
  };
  for (const Finding& finding : findings) {
    if (finding.mode == FindingMode::Audit) continue;
    add_line(finding.mode == FindingMode::Warn ? "warning: " : "", finding.message);
    add_line("hint: ", finding.hint);
  }
  if (!suggestions.empty()) add_line("try: ", describe(suggestions[0]));
  return message;
}

}  // namespace gpol::engine
