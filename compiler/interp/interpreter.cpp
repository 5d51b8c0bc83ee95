#include "interp/interpreter.hpp"

#include <algorithm>

#include "ir/arithmetic.hpp"
#include "ir/builtins.hpp"
#include "ir/program.hpp"

namespace gpol::interp {

void Interpreter::start(const ir::Graph& graph, ir::Machine& machine) {
  graph_ = &graph;
  machine_ = &machine;
  if (memos_.size() < graph.size()) memos_.resize(graph.size());
  ++epoch_;
  pending_.clear();
  loops_.clear();
  trail_.clear();
}

void Interpreter::run(ir::Function function, ir::Machine& machine) {
  start(machine.program->graph, machine);
  run(machine.program->function(function));
}

Wide Interpreter::evaluate(ir::Value value, ir::Machine& machine) {
  return evaluate(machine.program->graph, value, machine);
}

Wide Interpreter::evaluate(const ir::Graph& graph, ir::Value value, ir::Machine& machine) {
  start(graph, machine);
  return value_of(value);
}

void Interpreter::run(const ir::Block& block) {
  for (const ir::Statement& statement : block) {
    if (const auto* branch = std::get_if<ir::If>(&statement.node)) {
      run(value_of(branch->condition) != 0 ? branch->then : branch->otherwise);
    } else if (const auto* emit = std::get_if<ir::Emit>(&statement.node)) {
      *machine_->next_event++ = {emit->kind, static_cast<std::uint32_t>(value_of(emit->id)),
                                 value_of(emit->a), value_of(emit->b)};
      if (emit->kind == ir::EventKind::Fault) machine_->faulted = true;
    } else if (const auto* assign = std::get_if<ir::Assign>(&statement.node)) {
      run(*assign);
    } else {
      run(machine_->program->function(ir::Function::Place));
    }
  }
}

void Interpreter::run(const ir::Assign& assign) {
  for (const auto& store : assign.stores) value_of(store.second);
  for (const auto& [slot, value] : assign.stores) {
    std::int64_t* frame = slot.space == ir::Space::Edited ? machine_->edited : machine_->placed;
    frame[slot.index] = static_cast<std::int64_t>(memo(value).value);
  }
  ++epoch_;
}

Wide Interpreter::load(ir::Slot slot) const {
  switch (slot.space) {
    case ir::Space::Request: return machine_->request[slot.index];
    case ir::Space::Edited: return machine_->edited[slot.index];
    case ir::Space::Placed: return machine_->placed[slot.index];
    default: return machine_->candidate[slot.index];
  }
}

Wide Interpreter::value_of(ir::Value root) {
  need(root);
  while (!pending_.empty()) step(pending_.back());
  return memo(root).value;
}

// True if the value is not known yet. It is then the next to be worked on.
bool Interpreter::need(ir::Value value) {
  Memo& known = memo(value);
  if (known.epoch == epoch_) return false;
  const ir::Node& node = (*graph_)[value];
  if (node.arity == 0) {
    known = {node.op == ir::Op::Load ? load(node.slot) : node.range.low, epoch_};
    return false;
  }
  pending_.push_back(value);
  return true;
}

void Interpreter::finish(ir::Value value, Wide result) {
  memo(value) = {result, epoch_};
  if ((*graph_)[value].scope != 0) trail_.push_back(value);
  pending_.pop_back();
}

// Finishes the node, or asks for one operand and is called again when that is known.
void Interpreter::step(ir::Value value) {
  const ir::Node& node = (*graph_)[value];
  if (need(node.operands[0])) return;
  const Wide first = memo(node.operands[0]).value;
  const auto take = [&](ir::Value operand) {
    if (!need(operand)) finish(value, memo(operand).value);
  };
  switch (node.op) {
    case ir::Op::Select: return take(node.operands[first != 0 ? 1 : 2]);
    case ir::Op::And: return take(node.operands[first != 0 ? 1 : 0]);
    case ir::Op::Or: return take(node.operands[first != 0 ? 0 : 1]);
    case ir::Op::Not: return finish(value, first == 0 ? 1 : 0);
    case ir::Op::Lookup: return finish(value, graph_->table(node.id).at(first));
    case ir::Op::Sum:
    case ir::Op::Greatest: return step_loop(value);
    case ir::Op::Call: {
      ir::Arguments arguments{};
      for (std::size_t i = 0; i < node.arity; ++i) {
        if (need(node.operands[i])) return;
        arguments[i] = memo(node.operands[i]).value;
      }
      return finish(value,
                    ir::call_builtin(machine_, static_cast<ir::Builtin>(node.id), &arguments));
    }
    default:
      if (need(node.operands[1])) return;
      return finish(value, ir::apply(node.op, first, memo(node.operands[1]).value));
  }
}

void Interpreter::step_loop(ir::Value value) {
  const ir::Node& node = (*graph_)[value];
  const auto [count, body, index] = node.operands;
  if (loops_.empty() || loops_.back().node != value) {
    loops_.push_back({.node = value, .trail_start = trail_.size()});
  }
  Loop& loop = loops_.back();
  for (; loop.position < memo(count).value; ++loop.position) {
    memo(index) = {loop.position, epoch_};
    if (need(body)) return;
    loop.total =
        ir::apply(node.op == ir::Op::Sum ? ir::Op::Add : ir::Op::Max, loop.total, memo(body).value);
    std::size_t kept = loop.trail_start;
    for (std::size_t i = kept; i < trail_.size(); ++i) {
      if (graph_->varies_with(trail_[i], index)) {
        memo(trail_[i]).epoch = 0;
      } else {
        trail_[kept++] = trail_[i];
      }
    }
    trail_.resize(kept);
  }
  const Wide total = loop.total;
  loops_.pop_back();
  finish(value, total);
}

}  // namespace gpol::interp
