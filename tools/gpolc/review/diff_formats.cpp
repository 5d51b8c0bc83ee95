#include "review/diff_formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "console.hpp"
#include "markdown_fence.hpp"
#include "review/example.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

struct ChangeNames {
  std::string_view kind;
  std::string_view title;
};

const ChangeNames& names_of_change(const analysis::Difference& difference) {
  static constexpr auto kNames = std::to_array<ChangeNames>({
      {"newly_rejected", "Newly rejected"},
      {"newly_accepted", "Newly accepted"},
      {"answered_differently", "Answered differently"},
      {"placed_differently", "Placed differently"},
      {"edited_differently", "Edited differently"},
      {"warned_differently", "Warned differently"},
      {"charged_differently", "Charged differently"},
  });
  return kNames[static_cast<std::size_t>(difference.change)];
}

std::string cause_of(const analysis::Difference& difference) {
  const std::string where =
      difference.partition.empty() ? "" : ", in partition " + difference.partition;
  return printable(difference.cause + where);
}

std::string_view result_of(const analysis::Comparison& comparison) {
  if (!comparison.differences.empty()) return "different";
  return comparison.undecided.empty() ? "same" : "undecided";
}

std::string conclusion_of(const analysis::Comparison& comparison) {
  if (!comparison.differences.empty())
    return counted(std::ssize(comparison.differences), "difference");
  return comparison.undecided.empty() ? "no difference, proved for every request"
                                      : "no difference was found, but one could not be ruled out";
}

std::string code_span(const std::string& text) {
  const std::string fence = fence_for(text, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", text);
}

}  // namespace

std::string diff_text(const analysis::Comparison& comparison) {
  std::string out;
  for (const analysis::Difference& difference : comparison.differences) {
    out += fmt::format("{}: {}\n  {}\n  before  {}\n  after   {}\n\n",
                       paint(Style::Bold, names_of_change(difference).title), cause_of(difference),
                       paint(Style::Cyan, Example(difference.job).lines("  ")),
                       printable(difference.before), printable(difference.after));
  }
  for (const std::string& what : comparison.undecided) {
    out += fmt::format("{} {}\n", paint(Style::Yellow, "Could not decide:"), printable(what));
  }
  return out + fmt::format("{}: {}\n", result_of(comparison), conclusion_of(comparison));
}

std::string diff_markdown(const analysis::Comparison& comparison) {
  std::string out = fmt::format("## Policy change: {}\n", conclusion_of(comparison));
  std::string_view title;
  for (const analysis::Difference& difference : comparison.differences) {
    if (title != names_of_change(difference).title) {
      title = names_of_change(difference).title;
      out += fmt::format("\n### {}\n", title);
    }
    const std::string job = Example(difference.job).lines("");
    out += fmt::format("\n{0}\n\n{1}sh\n{2}\n{1}\n\n- Before: {3}\n- After: {4}\n",
                       code_span(cause_of(difference)), fence_for(job, 3), job,
                       code_span(printable(difference.before)),
                       code_span(printable(difference.after)));
  }
  if (!comparison.undecided.empty()) out += "\n### Could not decide\n\n";
  for (const std::string& what : comparison.undecided)
    out += "- " + code_span(printable(what)) + "\n";
  return out;
}

std::string diff_json(const analysis::Comparison& comparison) {
  engine::JsonWriter json;
  json.open('{').key("format").number(1).key("result").text(result_of(comparison));
  json.key("differences").open('[');
  for (const analysis::Difference& difference : comparison.differences) {
    Example(difference.job)
        .write_members(json.open('{').key("kind").text(names_of_change(difference).kind));
    json.key("detail").open('{').key("cause").text(difference.cause);
    if (!difference.partition.empty()) json.key("partition").text(difference.partition);
    json.key("before")
        .text(difference.before)
        .key("after")
        .text(difference.after)
        .close('}')
        .close('}');
  }
  return json.close(']').key("undecided").texts(comparison.undecided).close('}').take() + "\n";
}

}  // namespace gpol::cli
