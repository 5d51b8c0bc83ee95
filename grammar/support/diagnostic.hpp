// What every stage reports about a policy. Each code has an entry in docs/diagnostics/ and a file
// test: E01 syntax, E02 types, E03 declarations, E04 tests and invariants, W05 lints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/source.hpp"

namespace gpol {

enum class Severity { Error, Warning };

struct Label {
  Span span;
  std::string text;
};

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string_view code;  // a literal such as "E0204"
  std::string message;
  std::vector<Label> labels;  // the first is the place reported; none if no file could be read
  std::string help;           // may be empty, or several lines
};

using Diagnostics = std::vector<Diagnostic>;

bool has_errors(const Diagnostics& diagnostics);

// The message, the source lines with their labels, and the help. Ends in a newline.
std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour);

}  // namespace gpol
