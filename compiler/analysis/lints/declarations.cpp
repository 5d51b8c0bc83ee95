// Expired exemptions and unused declarations.
#include <fmt/core.h>

#include "analysis/lints/linter.hpp"
#include "support/calendar.hpp"

namespace gpol::analysis {

void lint_declarations(Linter& linter, std::int64_t today) {
  std::set<std::pair<FileId, std::uint32_t>> reported;
  for (const ir::Exemption& exemption : linter.program.exemptions) {
    if (exemption.until.value_or(today) >= today) continue;
    if (!reported.emplace(exemption.span.file, exemption.span.begin).second) continue;
    linter.warn(Code::ExpiredExemption, "this exemption has expired",
                {{exemption.span, "its last day was " + format_date(*exemption.until)}},
                "remove it, or give it a later `until`");
  }

  // What an imported file declares may be there for its other importers.
  const std::set<std::string_view> needs_use{"let", "fn", "table", "option", "fact", "unit", "gpu"};
  for (const Definition& definition : linter.compilation.definitions) {
    if (definition.used || definition.span.file != 0 || !needs_use.contains(definition.kind))
      continue;
    linter.warn(Code::UnusedDeclaration,
                fmt::format("{} `{}` is never used", definition.kind, definition.name),
                {{definition.span, ""}}, "remove it");
  }
}

}  // namespace gpol::analysis
