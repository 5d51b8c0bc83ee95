#include "plan/specialiser.hpp"

#include <algorithm>
#include <iterator>

#include "ir/arithmetic.hpp"
#include "ir/builtins.hpp"

namespace gpol::ir {

Value with_operands(const Graph& from, const Node& model, std::span<const Value> operands,
                    Graph& to) {
  switch (model.op) {
    case Op::Not: return to.negation(operands[0]);
    case Op::Select: return to.select(operands[0], operands[1], operands[2]);
    case Op::Lookup: return to.lookup(operands[0], from.table(model.id));
    case Op::Sum:
    case Op::Greatest: return to.loop(model.op, operands[0], operands[1], operands[2]);
    case Op::Call: {
      const auto builtin = static_cast<Builtin>(model.id);
      if (model.arity == 1) return to.call(builtin, {operands[0]});
      if (model.arity == 2) return to.call(builtin, {operands[0], operands[1]});
      return to.call(builtin, {operands[0], operands[1], operands[2]});
    }
    default: return to.binary(model.op, operands[0], operands[1]);
  }
}

Specialiser::Specialiser(const Program& program, const Graph& from, Graph& to, Reader read)
    : program_(program), from_(from), to_(to), read_(std::move(read)) {}

Value Specialiser::rebuild(Value value) {
  if (const auto known = built_.find(value); known != built_.end()) return known->second;
  const Value result = build(value);
  built_.emplace(value, result);
  return result;
}

Value Specialiser::build(Value value) {
  const Node& node = from_[value];
  const bool in_place = &from_ == &to_;
  if (node.op == Op::Load) return read_(node);
  if (node.arity == 0 && in_place) return value;
  if (node.op == Op::Const) return to_.constant(node.range.low);
  if (node.op == Op::Index) return to_.index();

  std::array<Value, 3> operands{rebuild(node.operands[0])};
  if (to_.is_constant(operands[0])) {
    const bool holds = to_[operands[0]].range.low != 0;
    if (node.op == Op::Select) return rebuild(node.operands[holds ? 1 : 2]);
    if (node.op == (holds ? Op::Or : Op::And)) return operands[0];
  }
  for (std::size_t i = 1; i < node.arity; ++i) operands[i] = rebuild(node.operands[i]);
  if (in_place && operands == node.operands) return value;
  if (node.op == Op::Call && to_.is_constant(operands[0])) {
    const auto folded = fold_call(static_cast<Builtin>(node.id), {operands.data(), node.arity});
    if (folded) return *folded;
  }
  return with_operands(from_, node, operands, to_);
}

std::optional<Value> Specialiser::fold_call(Builtin builtin, std::span<const Value> arguments) {
  scratch_.reset(&program_.symbols);
  Machine machine{.symbols = &scratch_, .program = &program_};
  Arguments numbers{};
  std::ranges::transform(arguments, numbers.begin(), [&](Value v) { return to_[v].range.low; });

  if (std::ranges::all_of(arguments, [&](Value v) { return to_.is_constant(v); })) {
    const std::int64_t result = call_builtin(&machine, builtin, &numbers);
    // A handle that the call made would mean nothing at run time.
    const bool made = scratch_.text_count() != program_.symbols.text_count() ||
                      info(builtin).result == BuiltinInfo::Result::List;
    return made || machine.exhausted ? std::nullopt : std::optional(to_.constant(result));
  }
  if (builtin != Builtin::Find && builtin != Builtin::KeyAt) return std::nullopt;
  const auto list = static_cast<Handle>(std::clamp<Wide>(numbers[0], 0, kMaxHandle));
  std::vector<std::pair<std::int64_t, std::int64_t>> pairs;
  for (const Entry& entry : scratch_.entries(list)) {
    if (builtin == Builtin::Find) {
      pairs.emplace_back(entry.key, std::clamp<std::int64_t>(entry.value, 0, kMaxInput));
    } else {
      pairs.emplace_back(std::ssize(pairs), entry.key);
    }
  }
  return to_.lookup(arguments[1], pairs, builtin == Builtin::Find ? kUnset : 0);
}

Steps Specialiser::rebuild(const Steps& steps) {
  Steps result;
  for (const Step& step : steps) {
    Step built{.kind = step.kind, .id = step.id, .slots = step.slots};
    for (const Value value : step.values) built.values.push_back(rebuild(value));
    if (step.kind == Step::Kind::Branch && to_.is_constant(built.values[0])) {
      Steps taken = rebuild(to_[built.values[0]].range.low != 0 ? step.then : step.otherwise);
      std::ranges::move(taken, std::back_inserter(result));
      continue;
    }
    built.then = rebuild(step.then);
    built.otherwise = rebuild(step.otherwise);
    if (step.kind == Step::Kind::Branch && built.then.empty()) {
      built.values[0] = to_.negation(built.values[0]);
      built.then.swap(built.otherwise);
    }
    const bool encloses = step.kind == Step::Kind::Branch || step.kind == Step::Kind::Each;
    if (!encloses || !built.then.empty()) result.push_back(std::move(built));
  }
  return result;
}

}  // namespace gpol::ir
