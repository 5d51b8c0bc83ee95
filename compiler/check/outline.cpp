// Writes imports out in place, giving the statements that act on a job in their order.
#include <fmt/core.h>

#include "check/checker.hpp"
#include "support/input_limits.hpp"

namespace gpol::check {

// `imported` holds the files that already apply wherever these statements do.
std::vector<Item> Checker::outline(const std::vector<StmtId>& statements,
                                   std::set<FileId>& imported) {
  std::vector<Item> items;
  for (const StmtId id : statements) {
    if (++outline_size_ > limits::kInlinedSize || depth_ > limits::kExpressionDepth) {
      if (!std::exchange(too_deep_, true)) {
        error(Code::PolicyLimit,
              fmt::format("with its imports written out, a policy is limited to {} statements in "
                          "{} levels",
                          limits::kInlinedSize, limits::kExpressionDepth),
              {{stmt(id).span, ""}});
      }
      break;
    }
    const auto& node = stmt(id).node;
    Item item{id};
    ++depth_;
    if (const auto* block = std::get_if<ast::When>(&node)) {
      std::set<FileId> inside = imported;
      item.body = outline(block->body, inside);
    } else if (const auto file = result_.modules.imports.find(id);
               file != result_.modules.imports.end() && imported.insert(file->second).second) {
      item.body = outline(out_.files[file->second].statements, imported);
    }
    --depth_;
    if (!item.body.empty() || std::holds_alternative<ast::Route>(node) ||
        std::holds_alternative<ast::Edit>(node) || std::holds_alternative<ast::Rule>(node) ||
        std::holds_alternative<ast::Exempt>(node) || std::holds_alternative<ast::Charge>(node) ||
        std::holds_alternative<ast::Invariant>(node)) {
      items.push_back(std::move(item));
    }
  }
  return items;
}

void Checker::check_routes(const std::vector<Item>& items, std::optional<ExprId> placed_guard) {
  for (const Item& item : items) {
    const ast::Stmt& statement = stmt(item.id);
    const auto* block = std::get_if<ast::When>(&statement.node);
    const bool placed = block != nullptr && (typed(block->guard).reads & kReadsCandidate) != 0;
    check_routes(item.body, placed ? block->guard : placed_guard);
    if (placed_guard && std::holds_alternative<ast::Route>(statement.node)) {
      error(Code::NotKnownHere,
            "a route's guard reads what is known only once the job has a partition",
            {{expr(*placed_guard).span, ""}, {statement.span, "guards this route"}},
            "read `request.*`, `job.wants_gpus` or who the user is; to choose by size, route to "
            "several partitions and give each a rule");
    }
  }
}

}  // namespace gpol::check
