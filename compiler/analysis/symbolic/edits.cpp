#include "analysis/symbolic/edits.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace gpol::analysis {
namespace {

class EditRun {
 public:
  EditRun(const ScopedCandidate& where, const WalkSlots& walk,
          std::optional<std::uint32_t> left_out)
      : where_(where),
        terms_(where.scope.terms),
        left_out_(left_out),
        walk_(walk),
        result_{where.scope.request,
                std::vector(where.program().edits.size(), terms_.truth(false))} {}

  Edited run() {
    run(where_.program().function(ir::Function::Edit), terms_.truth(true));
    return std::move(result_);
  }

 private:
  Term read(ir::Value value) {
    if (!translate_) {
      translate_.emplace(terms_, where_.program(), [this](const ir::Node& node) {
        if (node.slot.space != ir::Space::Placed)
          return load_unplaced(where_, result_.fields, node);
        // The lowering places again before it reads a frame that a branch has changed.
        if (!placement_) throw OutOfWork{};
        return placement_->load(node);
      });
    }
    return (*translate_)(value);
  }

  [[nodiscard]] bool is_left_out(const ir::Block& block) const {
    return left_out_ && std::ranges::any_of(block, [&](const ir::Statement& statement) {
             const auto* event = std::get_if<ir::Emit>(&statement.node);
             return event != nullptr && event->kind == ir::EventKind::Edit &&
                    where_.program().graph[event->id].range.low == *left_out_;
           });
  }

  void run(const ir::Block& block, Term reached) {
    if (terms_.known(reached) == 0) return;
    for (const ir::Statement& statement : block) {
      std::visit([&](const auto& node) { run(node, reached); }, statement.node);
    }
  }

  void run(const ir::Assign& assign, Term /*reached*/) {
    Frame next = result_.fields;
    for (const auto& [slot, value] : assign.stores) next[slot.index] = read(value);
    result_.fields = next;
    translate_.reset();
  }

  void run(const ir::Place& /*place*/, Term /*reached*/) {
    placement_ = std::make_shared<Placement>(where_, result_.fields, walk_);
    translate_.reset();
  }

  void run(const ir::Emit& event, Term reached) {
    const Term id = read(event.id);
    if (event.kind == ir::EventKind::Fault) {
      result_.faults.push_back(terms_.choose(reached, id, terms_.number(kUnset)));
      return;
    }
    Term& applied = result_.applied[static_cast<std::size_t>(terms_.known(id).value())];
    applied = terms_.any({applied, reached});
  }

  void run(const ir::If& branch, Term reached) {
    if (is_left_out(branch.then)) return;
    const Term condition = read(branch.condition);
    if (const std::optional<Wide> holds = terms_.known(condition)) {
      run(*holds != 0 ? branch.then : branch.otherwise, reached);
      return;
    }
    const Frame before = result_.fields;
    const std::shared_ptr<Placement> placed_before = placement_;
    run(branch.then, terms_.all({reached, condition}));
    const Frame if_true = std::exchange(result_.fields, before);
    const std::shared_ptr<Placement> placed_if_true = std::exchange(placement_, placed_before);
    translate_.reset();
    run(branch.otherwise, terms_.all({reached, terms_.no(condition)}));
    for (const Field field : where_.program().edited_fields) {
      Term& value = result_.fields[index(field)];
      value = terms_.choose(condition, if_true[index(field)], value);
    }
    if (placement_ != placed_if_true) placement_.reset();
    translate_.reset();
  }

  ScopedCandidate where_;
  Terms& terms_;
  std::optional<std::uint32_t> left_out_;
  const WalkSlots& walk_;
  Edited result_;
  std::shared_ptr<Placement> placement_;
  std::optional<Translator> translate_;  // for the frames as they are now
};

}  // namespace

Edited run_edits(const ScopedCandidate& where, const WalkSlots& walk,
                 std::optional<std::uint32_t> left_out) {
  return EditRun(where, walk, left_out).run();
}

}  // namespace gpol::analysis
