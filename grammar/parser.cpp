#include "parser.hpp"

#include <algorithm>
#include <utility>

#include "syntax/statement_rules.hpp"
#include "syntax/syntax_hints.hpp"

namespace gpol {

ast::File syntax::run_grammar(StatementBuilder& builder) {
  if (auto error = check_encoding(builder)) {
    builder.report(std::move(*error));
    return builder.take_file();
  }
  Input input(builder.text().data(), builder.text().size(), "");
  try {
    tao::pegtl::parse<File, Action>(input, builder);
  } catch (const FileAbandoned&) {  // NOLINT(bugprone-empty-catch): already reported
  }
  return builder.take_file();
}

ast::File parse(const Sources& sources, FileId file, ast::Ast& tree, Diagnostics& diagnostics) {
  // Moving the nodes as their list grows would take half of the time for a large file.
  constexpr std::size_t kBytesPerExpression = 8;
  constexpr std::size_t kMostReserved = 250'000;
  const std::size_t expected =
      std::min(sources.text(file).size() / kBytesPerExpression, kMostReserved);
  if (expected > tree.exprs.capacity()) tree.exprs.reserve(tree.exprs.size() + expected);

  syntax::StatementBuilder builder(sources, file, tree, diagnostics);
  return syntax::run_grammar(builder);
}

}  // namespace gpol
