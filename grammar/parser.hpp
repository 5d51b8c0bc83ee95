#pragma once

#include "ast.hpp"
#include "support/diagnostic.hpp"
#include "support/source.hpp"

namespace gpol {

// Appends the file's nodes to `tree`. A statement with a syntax error is reported and left out,
// and parsing goes on after it. No expression is deeper than limits::kExpressionDepth.
ast::File parse(const Sources& sources, FileId file, ast::Ast& tree, Diagnostics& diagnostics);

}  // namespace gpol
