// Text helpers for messages.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpol {

// The known name that `typed` is most likely a misspelling of, if any is close.
std::optional<std::string> closest(std::string_view typed, const std::vector<std::string>& known);

// `text` with control characters and invalid UTF-8 written as escapes, so that what a user typed
// cannot forge a line or drive a terminal.
std::string printable(std::string_view text);

// One line that a POSIX shell splits back into exactly these words.
std::string shell_join(const std::vector<std::string>& words);

// The words of a command line, with a shell's quoting but no expansion. Empty if a quote is open.
std::optional<std::vector<std::string>> shell_split(std::string_view line);

}  // namespace gpol
