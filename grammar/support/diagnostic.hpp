// What every stage reports about a policy.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/source.hpp"

namespace gpol {

enum class Severity { Error, Warning };

enum class Code {
#define GPOL_DIAGNOSTIC(code, name) name,
#include "support/diagnostics.def"
#undef GPOL_DIAGNOSTIC
};

// "E0204"
std::string_view spelling(Code code);

struct Label {
  Span span;
  std::string text;
};

struct Diagnostic {
  Code code{};
  std::string message;
  std::vector<Label> labels;  // the first is the place reported; none if no file could be read
  std::string help;           // may be empty, or several lines

  [[nodiscard]] Severity severity() const {
    return spelling(code).starts_with('W') ? Severity::Warning : Severity::Error;
  }
};

using Diagnostics = std::vector<Diagnostic>;

bool has_errors(const Diagnostics& diagnostics);

// The message, the source lines with their labels, and the help. Ends in a newline.
std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour);

}  // namespace gpol
