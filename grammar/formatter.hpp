#pragma once

#include <optional>
#include <string>

#include "support/diagnostic.hpp"
#include "support/source.hpp"

namespace gpol {

// The file in its canonical layout, with LF line ends and no byte order mark. Comments, blank lines
// and line breaks within expressions are kept. Empty if the file has syntax errors.
std::optional<std::string> format_policy(const Sources& sources, FileId file,
                                         Diagnostics& diagnostics);

}  // namespace gpol
