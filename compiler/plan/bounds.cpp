#include "plan/bounds.hpp"

#include <optional>
#include <unordered_map>

#include "ir/arithmetic.hpp"

namespace gpol::ir {
namespace {

class BoundsFinder {
 public:
  BoundsFinder(Graph& graph, Value input, Bounds range) : graph_(graph), known_{{input, range}} {}

  Bounds find(Value value) {
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    const Node& node = graph_[value];
    std::array<Bounds, 3> operands{};
    bool varies = false;
    for (std::size_t i = 0; i < node.arity; ++i) {
      operands[i] = find(node.operands[i]);
      varies = varies || !is_fixed(operands[i], node.operands[i]);
    }
    Bounds bounds{value, value};
    if (varies) {
      bounds = {graph_.constant(node.range.low), graph_.constant(node.range.high)};
      // An operation that may wrap keeps no order.
      if (const auto found = node.range == kAnyNumber ? std::nullopt : combine(node, operands)) {
        bounds = {op(Op::Max, found->low, bounds.low), op(Op::Min, found->high, bounds.high)};
      }
    }
    return known_[value] = bounds;
  }

 private:
  static bool is_fixed(Bounds bounds, Value value) {
    return bounds.low == value && bounds.high == value;
  }

  std::optional<Bounds> combine(const Node& node, const std::array<Bounds, 3>& operands) {
    const auto [a, b, c] = operands;
    const auto least = [&](std::size_t i) { return graph_[node.operands[i]].range.low; };
    const auto rising = [&](Bounds x, Bounds y) {
      return Bounds{op(node.op, x.low, y.low), op(node.op, x.high, y.high)};
    };
    switch (node.op) {
      case Op::Add:
      case Op::Min:
      case Op::Max:
      case Op::And:
      case Op::Or: return rising(a, b);
      case Op::Sub: return rising(a, {b.high, b.low});
      case Op::Le: return rising({a.high, a.low}, b);
      case Op::Not: return Bounds{graph_.negation(a.high), graph_.negation(a.low)};
      case Op::Mul: {
        const Bounds along = rising(a, b);
        if (least(0) >= 0 && least(1) >= 0) return along;
        const Bounds across = rising(a, {b.high, b.low});
        return hull(hull(along, {along.high, along.low}), hull(across, {across.high, across.low}));
      }
      case Op::FloorDiv:
      case Op::CeilDiv:
        if (!is_fixed(b, node.operands[1]) && (least(0) < 0 || least(1) <= 0)) return std::nullopt;
        return rising(a, {b.high, b.low});
      case Op::Eq:
        return Bounds{op(Op::And, op(Op::Le, a.high, b.low), op(Op::Le, b.high, a.low)),
                      op(Op::And, op(Op::Le, a.low, b.high), op(Op::Le, b.low, a.high))};
      case Op::Select: {
        const Bounds rest = a.low == a.high ? c : choose(a.high, hull(b, c), c);
        return choose(a.low, b, rest);
      }
      case Op::Sum:
      case Op::Greatest:
        if (!is_fixed(a, node.operands[0])) return std::nullopt;
        return Bounds{graph_.loop(node.op, a.low, b.low, c.low),
                      graph_.loop(node.op, a.low, b.high, c.low)};
      default: return std::nullopt;
    }
  }

  Value op(Op which, Value a, Value b) { return graph_.binary(which, a, b); }
  Bounds hull(Bounds a, Bounds b) {
    return {op(Op::Min, a.low, b.low), op(Op::Max, a.high, b.high)};
  }
  Bounds choose(Value condition, Bounds yes, Bounds no) {
    return {graph_.select(condition, yes.low, no.low), graph_.select(condition, yes.high, no.high)};
  }

  Graph& graph_;
  std::unordered_map<Value, Bounds> known_;
};

}  // namespace

Bounds bounds_of(Graph& graph, Value value, Value input, Bounds range) {
  return BoundsFinder(graph, input, range).find(value);
}

}  // namespace gpol::ir
