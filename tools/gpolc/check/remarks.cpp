#include <set>

#include "check/machine_formats.hpp"
#include "support/text.hpp"

namespace gpol::cli {

std::string Remark::full_text() const {
  std::string text = printable(message);
  if (!regions.empty() && !regions[0].label.empty()) text += ": " + printable(regions[0].label);
  for (std::string_view rest = help; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    text += "\n" + printable(line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return text;
}

std::vector<Remark> remarks_of(const Results& results) {
  std::vector<Remark> remarks;
  std::set<std::string> seen;
  for (const FileResult& result : results) {
    const Sources& sources = result.compilation().sources;
    for (const Diagnostic& diagnostic : result.all_diagnostics()) {
      if (!seen.insert(render(diagnostic, sources, false)).second) continue;
      Remark remark{diagnostic.severity() == Severity::Error,
                    std::string(spelling(diagnostic.code)), diagnostic.message, diagnostic.help};
      for (const auto& [span, label] : diagnostic.labels) {
        remark.regions.push_back({sources.name(span.file), sources.position(span.file, span.begin),
                                  sources.position(span.file, span.end), label});
      }
      remarks.push_back(std::move(remark));
    }
  }
  return remarks;
}

}  // namespace gpol::cli
