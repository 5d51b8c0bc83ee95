#include "page/outline.hpp"

#include <algorithm>
#include <filesystem>

namespace gpol::page {

Outline::Outline(const Compilation& compilation) : compilation_(compilation) {
  const Sources& sources = compilation.sources;
  std::map<std::filesystem::path, FileId> files;
  for (FileId file = 1; file < sources.size(); ++file) {
    files.emplace(std::filesystem::path(sources.name(file)).lexically_normal(), file);
  }
  const auto note_guard = [&](ast::ExprId guard) {
    const Span span = compilation.tree.exprs[guard].span;
    guards_[{span.file, span.begin}] = guard;
  };
  for (ast::StmtId id = 0; id < compilation.tree.stmts.size(); ++id) {
    const ast::Stmt& stmt = compilation.tree.stmts[id];
    starts_[{stmt.span.file, stmt.span.begin}] = id;
    if (const auto* when = std::get_if<ast::When>(&stmt.node)) {
      note_guard(when->guard);
      for (const ast::StmtId child : when->body) parents_[child] = id;
    } else if (const auto* rule = std::get_if<ast::Rule>(&stmt.node)) {
      if (rule->when) note_guard(*rule->when);
    } else if (const auto* import = std::get_if<ast::Import>(&stmt.node);
               import && !import->slurm) {
      std::filesystem::path path = "std." + import->name.text;
      if (!import->standard) {
        path =
            std::filesystem::path(sources.name(stmt.span.file)).parent_path() / import->name.text;
      }
      const auto file = files.find(path.lexically_normal());
      if (file != files.end()) importers_[file->second].push_back(id);
    }
  }
  for (const SlurmImport& import : compilation.slurm_imports) {
    importers_[import.generated].push_back(import.statement);
  }
}

ast::StmtId Outline::statement_at(Span span) const {
  return std::prev(starts_.upper_bound({span.file, span.begin}))->second;
}

const ast::Stmt& Outline::statement(Span span) const {
  return compilation_.tree.stmts[statement_at(span)];
}

std::vector<Span> Outline::guards(Span span) const {
  const ast::Ast& tree = compilation_.tree;
  std::vector<Span> found;
  // An import cycle does not compile, so this reaches the policy's own file.
  for (ast::StmtId id = statement_at(span);;) {
    if (const auto parent = parents_.find(id); parent != parents_.end()) {
      id = parent->second;
      found.insert(found.begin(), tree.exprs[std::get<ast::When>(tree.stmts[id].node).guard].span);
      continue;
    }
    const auto importers = importers_.find(tree.stmts[id].span.file);
    if (importers == importers_.end() || importers->second.size() != 1) return found;
    id = importers->second.front();
  }
}

std::string Outline::comment(Span span) const {
  const ast::StmtId id = statement_at(span);
  const std::string& own = compilation_.tree.stmts[id].doc;
  const auto parent = parents_.find(id);
  if (!own.empty() || parent == parents_.end()) return own;
  const ast::Stmt& block = compilation_.tree.stmts[parent->second];
  return std::get<ast::When>(block.node).body.size() == 1 ? block.doc : "";
}

// For `partition == "a"` and `partition in ["a", "b"]`.
std::vector<std::string> Outline::partitions_named(Span guard) const {
  const auto found = guards_.find({guard.file, guard.begin});
  if (found == guards_.end()) return {};
  const std::vector<ast::Expr>& exprs = compilation_.tree.exprs;
  const ast::Expr& test = exprs[found->second];
  if (test.op != ast::Op::Equal && test.op != ast::Op::In) return {};
  const std::string_view subject = compilation_.sources.text(exprs[test.operands[0]].span);
  if (subject != "partition" && subject != "partition.name") return {};
  const ast::Expr& right = exprs[test.operands[1]];
  if (right.kind == ast::ExprKind::String) return {right.text};
  if (right.kind != ast::ExprKind::List) return {};
  std::vector<std::string> names;
  for (const ast::ExprId element : right.operands) {
    if (exprs[element].kind != ast::ExprKind::String) return {};
    names.push_back(exprs[element].text);
  }
  return names;
}

Text Outline::describe(const std::string& comment, const Text& fallback,
                       const std::vector<Span>& guards) const {
  Text places;
  Text conditions;
  for (const Span guard : guards) {
    const std::vector<std::string> partitions = partitions_named(guard);
    if (partitions.empty()) {
      conditions.append(excerpt(compilation_.sources.text(guard)), " and ");
    } else {
      places = "On " + code_list(partitions) + ": ";
    }
  }
  if (!comment.empty()) return places + prose(comment);
  return places + fallback + (conditions.empty() ? Text() : ", when " + conditions) + ".";
}

}  // namespace gpol::page
