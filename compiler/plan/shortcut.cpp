#include "plan/shortcut.hpp"

#include <algorithm>
#include <map>

#include "ir/builtins.hpp"
#include "plan/glance.hpp"
#include "plan/specialiser.hpp"
#include "schema/fit.hpp"

namespace gpol::ir {
namespace {

// Runs the functions on expressions in place of numbers.
class Fuser {
 public:
  Fuser(const Program& program, Graph& graph, const Functions& functions, Form form,
        const Candidate* candidate)
      : program_(program),
        graph_(graph),
        functions_(functions),
        form_(form),
        candidate_(candidate) {}

  Steps route() { return {answer(first_route(now(Function::Route)))}; }

  Steps candidate() {
    for (std::uint32_t slot = 0; slot < kPlaced.size(); ++slot) {
      frames_[{Space::Placed, slot}] = graph_.constant(0);
    }
    frames_[{Space::Placed, index(Placed::walk_available)}] = node_count();
    const Value edit_faults = run(functions_[static_cast<std::size_t>(Function::Edit)]);
    run(functions_[static_cast<std::size_t>(Function::Place)]);
    const Steps check = now(Function::Check);
    Steps charge = now(Function::Charge);

    const Value fits = has_fit(Fit::Fits);
    const Value denied = emits(check, EventKind::Deny);
    Value unsure = either(edit_faults, changes_matching());
    unsure = either(unsure, both(fits, emits(check, EventKind::Fault)));
    Value if_passed = flag(emits(charge, EventKind::Fault), glance::kUnsure);
    add(if_passed, flag(either(emits(check, EventKind::Advise), emits(check, EventKind::RuleFault)),
                        glance::kAdvised));
    add(if_passed, graph_.constant(glance::kPasses));
    Value if_failed = graph_.constant(0);
    if (program_.rules_read_placement) {
      // The engine tries a denied job on fewer nodes, and caps an open range.
      const Value could_shrink = less(placed(Placed::fewest_nodes), placed(Placed::nodes));
      if_failed = flag(both(fits, could_shrink), glance::kUnsure);
      add(if_passed,
          flag(less(placed(Placed::nodes_low), placed(Placed::nodes_high)), glance::kOpen));
    }
    if (may_pool()) add(if_failed, flag(has_fit(Fit::TooFewNodes), glance::kTooFewNodes));

    charge.push_back(answer(if_passed));
    const Value passes = both(fits, graph_.negation(denied));
    const Steps fail{answer(if_failed)};
    Steps sure{branch(passes, charge, fail)};
    if (graph_.is_constant(if_failed)) {
      std::array stages{graph_.constant(1), graph_.constant(1)};
      sort_conditions(passes, stages);
      sure = {branch(stages[0], {branch(stages[1], charge, fail)}, fail)};
    }
    return as_they_are({branch(unsure, {answer(graph_.constant(glance::kUnsure))}, sure)});
  }

 private:
  using Frames = std::map<std::pair<Space, std::uint32_t>, Value>;

  Value read(const Node& load) {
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

  Specialiser on_frames() {
    return {program_, graph_, graph_, [this](const Node& load) { return read(load); }};
  }
  Steps now(Function function) {
    return on_frames().rebuild(functions_[static_cast<std::size_t>(function)]);
  }
  // Drops the branches that turned out constant.
  Steps as_they_are(const Steps& steps) {
    const auto same = [&](const Node& load) { return graph_.load(load.slot, load.range); };
    return Specialiser(program_, graph_, graph_, same).rebuild(steps);
  }

  // Gives the condition under which the steps fault.
  Value run(const Steps& steps) {
    Value faults = graph_.constant(0);
    for (const Step& step : steps) {
      if (step.kind == Step::Kind::Store) {
        const Step store = on_frames().rebuild({step}).front();
        for (std::size_t i = 0; i < store.slots.size(); ++i) {
          frames_[{store.slots[i].space, store.slots[i].index}] = store.values[i];
        }
      } else if (step.kind == Step::Kind::Place) {
        run(functions_[static_cast<std::size_t>(Function::Place)]);
      } else if (step.kind == Step::Kind::Branch) {
        faults = either(faults, run_branch(step));
      } else if (static_cast<EventKind>(step.id) == EventKind::Fault) {
        faults = graph_.constant(1);
      }
    }
    return faults;
  }

  Value run_branch(const Step& step) {
    const Value condition = on_frames().rebuild(step.values[0]);
    if (graph_.is_constant(condition)) {
      return run(graph_[condition].range.low != 0 ? step.then : step.otherwise);
    }
    Frames other = frames_;
    const Value then_faults = run(step.then);
    std::swap(other, frames_);
    const Value otherwise_faults = run(step.otherwise);
    for (auto& [slot, value] : frames_) value = graph_.select(condition, other.at(slot), value);
    return graph_.select(condition, then_faults, otherwise_faults);
  }

  // Splits a truth into what needs no division, and so can turn a job away early, and the rest.
  void sort_conditions(Value truth, std::array<Value, 2>& stages, int depth = 16) {
    const Node& node = graph_[truth];
    const bool none_of = node.op == Op::Not && graph_[node.operands[0]].op == Op::Or;
    if (depth > 0 && (node.op == Op::And || none_of)) {
      for (std::size_t i = 0; i < 2; ++i) {
        const Value part =
            none_of ? graph_.negation(graph_[node.operands[0]].operands[i]) : node.operands[i];
        sort_conditions(part, stages, depth - 1);
      }
      return;
    }
    const bool slow = std::ranges::any_of(nodes_of(graph_, std::vector{truth}), [&](Value part) {
      const Op op = graph_[part].op;
      return op == Op::FloorDiv || op == Op::CeilDiv || op == Op::Call;
    });
    stages[slow ? 1 : 0] = both(stages[slow ? 1 : 0], truth);
  }

  // For steps that store nothing.
  Value emits(const Steps& steps, EventKind kind) {
    std::vector<Value> ways;
    for (const Step& step : steps) {
      if (step.kind == Step::Kind::Emit) {
        ways.push_back(graph_.constant(static_cast<EventKind>(step.id) == kind ? 1 : 0));
        continue;
      }
      const Value inner = emits(step.then, kind);
      ways.push_back(step.kind == Step::Kind::Each
                         ? graph_.loop(Op::Greatest, step.values[0], inner, step.values[1])
                         : graph_.select(step.values[0], inner, emits(step.otherwise, kind)));
    }
    return graph_.any_of(ways);
  }

  Value first_route(const Steps& steps) {
    Value first = graph_.constant(glance::kNoRoute);
    for (const Step& step : steps) {
      Value route = step.values[0];
      if (step.kind == Step::Kind::Branch) {
        const Value then = first_route(step.then);
        route = graph_.select(step.values[0], then, first_route(step.otherwise));
      } else if (static_cast<EventKind>(step.id) == EventKind::RouteFault) {
        route = graph_.constant(glance::kRouteFaulted);
      }
      first = graph_.binary(Op::Min, first, route);
    }
    return first;
  }

  // The engine matches these to the candidate itself, both before and after the edits.
  Value changes_matching() {
    Value changes = graph_.constant(0);
    for (const Field field : {Field::gpu_type, Field::constraint}) {
      const auto edited = frames_.find({Space::Edited, index(field)});
      if (edited == frames_.end()) continue;
      const Value sent =
          read({.slot = {Space::Request, index(field)}, .range = {kUnset, kMaxHandle}});
      changes = either(changes, graph_.negation(graph_.binary(Op::Eq, sent, edited->second)));
    }
    return changes;
  }

  Value node_count() {
    std::int64_t most = 0;
    for (const Candidate& one : program_.candidates) {
      most = std::max(most, one.constants[index(Constant::count)]);
    }
    return read({.slot = {Space::Candidate, index(Constant::count)}, .range = {0, most}});
  }

  [[nodiscard]] bool may_pool() const {
    return candidate_ == nullptr || std::ranges::count(program_.candidates, candidate_->partition,
                                                       &Candidate::partition) > 1;
  }

  Value placed(Placed slot) { return frames_.at({Space::Placed, index(slot)}); }
  Value has_fit(Fit fit) {
    return graph_.binary(Op::Eq, placed(Placed::fit), graph_.constant(static_cast<int>(fit)));
  }
  Value less(Value a, Value b) { return graph_.binary(Op::Lt, a, b); }
  Value both(Value a, Value b) { return graph_.binary(Op::And, a, b); }
  Value either(Value a, Value b) { return graph_.binary(Op::Or, a, b); }
  Value flag(Value truth, std::int64_t bit) {
    return graph_.binary(Op::Mul, truth, graph_.constant(bit));
  }
  void add(Value& flags, Value more) { flags = graph_.binary(Op::Add, flags, more); }
  static Step answer(Value value) { return {.values = {value}, .slots = {{Space::Placed, 0}}}; }

  const Program& program_;
  Graph& graph_;
  const Functions& functions_;
  Form form_;
  const Candidate* candidate_;
  Frames frames_;
};

}  // namespace

bool allows_shortcuts(const Graph& graph, const Functions& functions) {
  return std::ranges::all_of(functions, [&](const Steps& steps) {
    return std::ranges::none_of(nodes_of(graph, steps), [&](Value value) {
      return graph[value].op == Op::Call && makes_symbols(static_cast<Builtin>(graph[value].id));
    });
  });
}

Steps candidate_shortcut(const Program& program, Graph& graph, const Functions& functions,
                         Form form, const Candidate* candidate) {
  return Fuser(program, graph, functions, form, candidate).candidate();
}

Steps route_shortcut(const Program& program, Graph& graph, const Functions& functions, Form form) {
  return Fuser(program, graph, functions, form, nullptr).route();
}

}  // namespace gpol::ir
