#include "plan/fusing.hpp"

#include <algorithm>

#include "ir/arithmetic.hpp"
#include "plan/bounds.hpp"

namespace gpol::ir {
namespace {

// Working out this many nodes costs about as much as a mispredicted branch.
constexpr std::size_t kHeaviestUnbranched = 60;

bool is_kind(const Step& emit, EventKind kind) { return static_cast<EventKind>(emit.id) == kind; }

}  // namespace

Fuser::Fuser(const Program& program, Graph& graph, const Functions& functions, Form form)
    : program_(program), graph_(graph), functions_(functions), form_(form) {
  for (const NodeClass& node : program.cluster.nodes) node_counts_.high += node.count;
  begin(nullptr, graph_.constant(0));
  edit();
  // An update is not edited, so the frame may also hold the request's own values.
  const auto value_of = [&](Field field) {
    const Value sent = read({.slot = {Space::Request, index(field)},
                             .range = {kUnset, std::max(info(field).largest, kMaxHandle)}});
    const auto stored = frames_.find({Space::Edited, index(field)});
    return std::pair(sent, stored == frames_.end() ? sent : stored->second);
  };
  for (const Field field : program.edited_fields) {
    const auto [sent, written] = value_of(field);
    // The engine itself may pin the GPU type.
    if (!range_in(form, field) || field == Field::gpu_type) continue;
    const Field twin = twin_of(field);
    const bool stays_twin =
        value_of(twin).second == written && std::ranges::count(program.edited_fields, twin) > 0;
    edited_[{Space::Edited, index(field)}] =
        sent == written ? sent
                        : graph_.load({Space::Edited, index(stays_twin ? twin : field)},
                                      hull(graph_[sent].range, graph_[written].range));
  }
}

Steps Fuser::fuse(Fused routine, const Candidate* candidate) {
  const bool counted = routine == Fused::JudgeOn || routine == Fused::Survey;
  const Value nodes = counted
                          ? graph_.load({Space::Placed, index(Placed::walk_nodes)}, node_counts_)
                          : graph_.constant(0);
  begin(candidate, nodes);
  if (routine == Fused::Edit) return edit();
  return routine == Fused::Survey ? survey(nodes) : judge();
}

bool Fuser::leaves_nodes_open() {
  return !range_in(form_, Field::nodes)->within(1, kMax31) ||
         std::ranges::count(program_.edits, std::vector{Field::nodes}, &ir::Edit::fields) > 0;
}

void Fuser::begin(const Candidate* candidate, Value nodes) {
  candidate_ = candidate;
  frames_ = edited_;
  const Value zero = graph_.constant(0);
  for (const Placed slot : {Placed::walk_required, Placed::walk_mixed, Placed::walk_counted,
                            Placed::walk_cores, Placed::walk_gpus}) {
    placed(slot) = zero;
  }
  placed(Placed::walk_available) = graph_.load(
      {Space::Placed, index(Placed::walk_available)},
      {1, candidate != nullptr ? std::max<Wide>(candidate->constants[index(Constant::count)], 1)
                               : node_counts_.high});
  placed(Placed::walk_nodes) = nodes;
  if (nodes == zero) placed(Placed::walk_pooled) = zero;
}

Steps Fuser::edit() {
  Steps steps;
  run(functions_[static_cast<std::size_t>(Function::Edit)], graph_.constant(1), steps);
  Step store;
  for (const auto& [slot, value] : frames_) {
    if (slot.first != Space::Edited) continue;
    store.slots.push_back({slot.first, slot.second});
    store.values.push_back(value);
  }
  steps.push_back(std::move(store));
  return steps;
}

Steps Fuser::judge() {
  place();
  Steps steps;
  append_unbranched(now(Function::Check), graph_.constant(1), steps);
  append_unbranched(now(Function::Charge), graph_.constant(1), steps);
  Step store;
  for (const Placed slot : kJudgedSlots) {
    store.slots.push_back({Space::Placed, index(slot)});
    store.values.push_back(placed(slot));
  }
  steps.push_back(std::move(store));
  return steps;
}

Steps Fuser::survey(Value nodes) {
  place();
  const auto end = [&](Placed slot) {
    return graph_.load({Space::Placed, index(slot)}, node_counts_);
  };
  const Value doubt =
      graph_.binary(Op::Or, may_refuse(now(Function::Check)), placed(Placed::leaves_choice));
  const Bounds refuses =
      bounds_of(graph_, doubt, nodes, {end(Placed::fewest_nodes), end(Placed::most_nodes)});
  return {{.values = {graph_.negation(refuses.high)},
           .slots = {{Space::Placed, index(Placed::exact)}}}};
}

Value Fuser::read(const Node& load) {
  const auto [space, slot] = load.slot;
  if (const auto stored = frames_.find({space, slot}); stored != frames_.end()) {
    return stored->second;
  }
  if (space == Space::Candidate && candidate_ != nullptr) {
    return graph_.constant(candidate_->constants[slot]);
  }
  if (space != Space::Request) return graph_.load(load.slot, load.range);
  const Field field = twin_of(Field{slot});
  return graph_.load({space, index(field)}, range_in(form_, field).value_or(load.range));
}

Specialiser Fuser::on_frames() {
  return {program_, graph_, graph_, [this](const Node& load) { return read(load); }};
}

Steps Fuser::now(Function function) {
  return on_frames().rebuild(functions_[static_cast<std::size_t>(function)]);
}

void Fuser::place() {
  Steps none;
  run(functions_[static_cast<std::size_t>(Function::Place)], graph_.constant(1), none);
}

void Fuser::run(const Steps& steps, Value reached, Steps& emitted) {
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::Store) {
      const Step store = on_frames().rebuild({step}).front();
      for (std::size_t i = 0; i < store.slots.size(); ++i) {
        frames_[{store.slots[i].space, store.slots[i].index}] = store.values[i];
      }
    } else if (step.kind == Step::Kind::Place) {
      place();
    } else if (step.kind == Step::Kind::Emit) {
      append_unbranched(on_frames().rebuild({step}), reached, emitted);
    } else if (const Value test = on_frames().rebuild(step.values[0]); graph_.is_constant(test)) {
      run(graph_[test].range.low != 0 ? step.then : step.otherwise, reached, emitted);
    } else {
      Frames other = frames_;
      run(step.then, graph_.binary(Op::And, reached, test), emitted);
      std::swap(other, frames_);
      run(step.otherwise, graph_.binary(Op::And, reached, graph_.negation(test)), emitted);
      // What only one side has placed is placed again before it is read.
      for (auto& [slot, value] : frames_) {
        if (other.contains(slot)) value = graph_.select(test, other.at(slot), value);
      }
    }
  }
}

// For steps that store nothing. Faults are rare, so a branch costs them nothing.
void Fuser::append_unbranched(const Steps& steps, Value reached, Steps& out) {
  if (reached == graph_.constant(0)) return;
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::Branch) {
      const std::vector<Value> tested = nodes_of(graph_, step.values);
      const std::size_t inner = weight_of(graph_, {step}) - tested.size();
      if (inner <= kHeaviestUnbranched || (step.then.size() == 1 && step.then[0].then.empty()) ||
          step.then.empty()) {
        const Value test = step.values[0];
        append_unbranched(step.then, graph_.binary(Op::And, reached, test), out);
        append_unbranched(step.otherwise, graph_.binary(Op::And, reached, graph_.negation(test)),
                          out);
        continue;
      }
      Step kept = branch(step.values[0], {});
      append_unbranched(step.then, graph_.constant(1), kept.then);
      append_unbranched(step.otherwise, graph_.constant(1), kept.otherwise);
      out.push_back(branch(reached, {std::move(kept)}));
    } else if (step.kind == Step::Kind::Emit && !is_kind(step, EventKind::Fault) &&
               !is_kind(step, EventKind::Charge)) {
      out.push_back(step);
      out.back().values.push_back(reached);
    } else {
      out.push_back(branch(reached, {step}));
    }
  }
}

Value Fuser::may_refuse(const Steps& steps) {
  std::vector<Value> ways;
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::Emit) {
      const bool refuses = is_kind(step, EventKind::Deny) || is_kind(step, EventKind::Fault);
      ways.push_back(graph_.constant(refuses ? 1 : 0));
      continue;
    }
    const Value inner = may_refuse(step.then);
    ways.push_back(step.kind == Step::Kind::Each
                       ? graph_.loop(Op::Greatest, step.values[0], inner, step.values[1])
                       : graph_.select(step.values[0], inner, may_refuse(step.otherwise)));
  }
  return graph_.any_of(ways);
}

}  // namespace gpol::ir
