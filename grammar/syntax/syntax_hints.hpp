// The wording of syntax errors: what the author probably meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "keywords.hpp"
#include "support/diagnostic.hpp"
#include "syntax/cursor.hpp"

namespace gpol::syntax {

// The token at `at` as a message names it: "`when`", "a string".
std::string describe(const Cursor& cursor, std::size_t at);

// An error for text at `at` that is wrong wherever it stands, such as `&&` or a curly quote.
std::optional<Diagnostic> syntax_hint(const Cursor& cursor, std::size_t at);

Diagnostic unexpected_token(const Cursor& cursor, std::size_t at, std::string_view wanted);

// Help for a line that should have begun with one of `known`.
std::string keyword_help(std::string_view line, keywords::List known);

// An error if the text is too long or not UTF-8.
std::optional<Diagnostic> check_encoding(const Cursor& cursor);

}  // namespace gpol::syntax
