#include "decide/decision_text.hpp"

#include <fmt/format.h>

#include <array>

#include "schema/quantity.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

using engine::FindingMode;

std::string label_margin(std::string_view label, Style style) {
  return "  " + paint(style, fmt::format("{:<9}", label));
}

std::string footnote(std::string_view text) {
  return label_margin("", Style::Faint) + paint(Style::Faint, printable(text)) + "\n";
}

std::string bill_line(const engine::BillLine& line) {
  return fmt::format("{}: {}", line.name, describe(line));
}

// Empty where there is no bound above the estimate.
std::string bound_summary(const engine::Placement& job) {
  if (!job.bound || (job.bound->nodes == job.nodes && job.bound->held == job.held)) return "";
  const engine::Holding& most = job.bound->held;
  return fmt::format("{}, {}, {}{}", counted(job.bound->nodes, "node"), counted(most.cpus, "CPU"),
                     most.gpus > 0 ? counted(most.gpus, "GPU") + ", " : "",
                     format_quantity({most.memory_mib, 1}, dimension_of("memory")));
}

class DecisionText {
 public:
  explicit DecisionText(const engine::Report& report) : report_(report) {}

  std::string write(bool with_audits) {
    static constexpr std::array kHeadings{std::pair{Style::Green, "accepted"},
                                          std::pair{Style::Red, "rejected"},
                                          std::pair{Style::Red, "error"}};
    const auto& [style, heading] = kHeadings[static_cast<std::size_t>(report_.verdict)];
    text_ = paint(style, heading) + "\n";
    if (report_.verdict == engine::Verdict::Accept) add_job();
    for (const engine::Finding& finding : report_.findings) {
      if (with_audits || finding.mode != FindingMode::Audit) add_finding(finding);
    }
    const std::int64_t tasks = report_.request.number(Field::array_tasks);
    for (const engine::BillLine& line : report_.charges) {
      add("bill",
          bill_line(line) + (tasks > 1 ? fmt::format(", for each of {} array tasks", tasks) : ""),
          Style::Cyan);
    }
    for (const engine::Suggestion& suggestion : report_.suggestions) {
      std::string line = describe(suggestion);
      for (const engine::BillLine& charge : suggestion.charges) {
        line += fmt::format(" ({})", bill_line(charge));
      }
      add("try", line, Style::Green);
    }
    return text_;
  }

 private:
  // A label is not repeated on the next line.
  void add(std::string_view label, std::string_view text, Style style = Style::Faint) {
    text_ += labelled(label == last_label_ ? "" : label, text, style);
    last_label_ = label;
  }

  [[nodiscard]] std::string component(std::uint32_t position) const {
    return report_.request.later_components.empty() ? "" : fmt::format("component {}: ", position);
  }

  void add_job() {
    const Request& request = report_.request;
    if (const std::string options = options_line(request); !options.empty())
      add(request.dialect->command, options);
    for (const engine::Placement& job : report_.candidates) {
      const std::string node = job.node == job.partition ? "" : fmt::format(" ({})", job.node);
      add("runs on", fmt::format("{}{}{}: {}{}", component(job.component), job.partition, node,
                                 job_summary(job), job.exact ? "" : " (estimate)"));
      if (const std::string most = bound_summary(job); !most.empty()) add("at most", most);
    }
    for (const engine::FieldEdit& edit : report_.edits) {
      // sbatch's options are named much as the fields are.
      const std::string option =
          request.dialect == &Dialect::kSlurm ? "" : option_for(request, edit.field);
      add("edited", fmt::format("{}{} {}{}", component(edit.component), info(edit.field).name,
                                edit.value ? "= " + *edit.value : "cleared",
                                option.empty() ? "" : " (" + option + ")"));
    }
    for (const engine::Narrowing& narrowing : report_.narrowings) {
      add("narrowed", component(narrowing.component) + narrowing.message);
    }
  }

  void add_finding(const engine::Finding& finding) {
    static constexpr std::array kLabels{
        std::pair{Style::Red, "denied"}, std::pair{Style::Yellow, "warning"},
        std::pair{Style::Yellow, "audit"}, std::pair{Style::Cyan, "notice"},
        std::pair{Style::Red, "cause"}};
    const auto& [style, label] = kLabels[static_cast<std::size_t>(finding.mode)];
    last_label_ = {};
    add(label, component(finding.component) + finding.message, style);
    if (!finding.hint.empty()) add("", "hint: " + finding.hint);
    if (finding.mode == FindingMode::Notice) return;
    std::string source = "rule " + finding.rule;
    if (!finding.partition.empty()) source += " on " + finding.partition;
    if (!finding.at.empty()) source += ", at " + finding.at;
    text_ += footnote(source);
  }

  const engine::Report& report_;
  std::string text_;
  std::string_view last_label_;
};

}  // namespace

std::string labelled(std::string_view label, std::string_view text, Style style) {
  return label_margin(label, style) + printable(text) + "\n";
}

std::string options_line(const Request& request) {
  const Dialect::Options options = request.dialect->write(request).value_or(Dialect::Options());
  return fmt::to_string(fmt::join(options, " "));
}

std::string job_summary(const engine::Placement& job) {
  const auto with_held = [](std::int64_t asked, std::int64_t held, const std::string& noun) {
    return counted(asked, noun) + (held == asked ? "" : fmt::format(" (holds {})", held));
  };
  std::vector<std::string> parts{counted(job.nodes, "node"), counted(job.tasks, "task"),
                                 with_held(job.asked.cpus, job.held.cpus, "CPU")};
  if (job.held.gpus > 0) {
    parts.push_back(with_held(job.asked.gpus, job.held.gpus,
                              job.gpu_type.empty() ? "GPU" : job.gpu_type + " GPU"));
  }
  parts.push_back(format_quantity({job.held.memory_mib, 1}, dimension_of("memory")));
  parts.push_back(job.time_min ? format_quantity({*job.time_min, 1}, dimension_of("time"))
                               : "no time limit");
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string decision_text(const engine::Report& report, bool with_audits) {
  return DecisionText(report).write(with_audits);
}

}  // namespace gpol::cli
