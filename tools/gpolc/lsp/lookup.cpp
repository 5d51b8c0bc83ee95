#include "lsp/lookup.hpp"

#include <filesystem>
#include <variant>

namespace gpol::lsp {
namespace {

bool touches(Span span, FileId file, std::uint32_t offset) {
  return span.file == file && span.begin <= offset && offset <= span.end;
}

std::optional<Span> imported_file(const Sources& sources, const ast::Word& name) {
  const std::filesystem::path importer = sources.name(name.span.file);
  const std::string path = (importer.parent_path() / name.text).lexically_normal();
  for (FileId file = 0; file < sources.size(); ++file) {
    if (sources.name(file) == path) return Span{file, 0, 0};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mention> name_at(const View& view, std::uint32_t offset) {
  std::optional<Mention> best;
  const auto is_better = [&](Span span) {
    return touches(span, view.file, offset) &&
           (!best || span.end - span.begin < best->span.end - best->span.begin);
  };
  for (const Definition& name : view.policy->definitions) {
    if (!is_better(name.span)) continue;
    best = {name.span, name.type.empty() ? std::string(name.kind) : name.type, name.doc, name.span};
  }
  for (const Mention& mention : view.policy->mentions) {
    if (is_better(mention.span)) best = mention;
  }
  return best;
}

std::optional<Span> declaration_at(const View& view, std::uint32_t offset) {
  const Sources& sources = view.policy->sources;
  const std::optional<Mention> name = name_at(view, offset);
  const std::optional<Span> declaration = name ? name->declaration : std::nullopt;
  for (const ast::Stmt& statement : view.policy->tree.stmts) {
    const auto* import = std::get_if<ast::Import>(&statement.node);
    if (import == nullptr || sources.name(statement.span.file).starts_with("std.")) continue;
    if (!import->standard && touches(import->name.span, view.file, offset)) {
      return imported_file(sources, import->name);
    }
    if (import->standard && declaration &&
        sources.name(declaration->file) == "std." + import->name.text) {
      return import->name.span;
    }
  }
  // Generated text is in no file that an editor could open.
  for (const SlurmImport& import : view.policy->slurm_imports) {
    if (declaration && declaration->file == import.generated) return Span{import.conf, 0, 0};
  }
  return declaration;
}

}  // namespace gpol::lsp
