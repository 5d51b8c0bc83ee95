#include "ir/print.hpp"

#include <fmt/core.h>

#include <set>

#include "ir/builtins.hpp"

namespace gpol::ir {
namespace {

constexpr auto kOpNames = std::to_array<std::string_view>({"const",
                                                           "load",
                                                           "index",
                                                           "add",
                                                           "sub",
                                                           "mul",
                                                           "floor_div",
                                                           "ceil_div",
                                                           "min",
                                                           "max",
                                                           "eq",
                                                           "lt",
                                                           "le",
                                                           "and",
                                                           "or",
                                                           "not",
                                                           "select",
                                                           "add_overflows",
                                                           "sub_overflows",
                                                           "mul_overflows",
                                                           "lookup",
                                                           "call",
                                                           "sum",
                                                           "greatest"});
static_assert(kOpNames.size() == static_cast<std::size_t>(Op::Greatest) + 1);

constexpr auto kEventNames = std::to_array<std::string_view>(
    {"route", "route_fault", "edit", "deny", "advise", "rule_fault", "fault", "charge"});

template <typename Infos>
std::string slot_text(std::string_view space, const Infos& infos, std::uint32_t index) {
  if (index < infos.size()) return fmt::format("{}.{}", space, infos[index].name);
  return fmt::format("{}[{}]", space, index);
}

std::string slot_text(Slot slot) {
  switch (slot.space) {
    case Space::Request: return slot_text("request", kFields, slot.index);
    case Space::Edited: return slot_text("edited", kFields, slot.index);
    case Space::Placed: return slot_text("placed", kPlaced, slot.index);
    default: return slot_text("candidate", kConstants, slot.index);
  }
}

// Shows each node once, above the first statement that uses it.
class IrPrinter {
 public:
  explicit IrPrinter(const Graph& graph) : graph_(graph) {}

  std::string print(const Block& block) {
    write(block);
    return std::move(text_);
  }

 private:
  void line(std::string_view text) { text_.append(indent_, ' ').append(text) += '\n'; }

  [[nodiscard]] std::string name(Value value) const {
    const Node& node = graph_[value];
    if (node.op == Op::Const) return to_string(node.range.low);
    if (node.op == Op::Load) return slot_text(node.slot);
    return fmt::format("%{}", static_cast<std::uint32_t>(value));
  }

  void define(Value value) {
    const Node& node = graph_[value];
    std::string text(node.op == Op::Call ? info(static_cast<Builtin>(node.id)).name
                                         : kOpNames[static_cast<std::size_t>(node.op)]);
    if (node.op == Op::Lookup) text += fmt::format(" table{},", node.id);
    for (std::size_t i = 0; i < node.arity; ++i) {
      text.append(i == 0 ? " " : ", ").append(name(node.operands[i]));
    }
    line(fmt::format("{} = {:<56} # {}..{}", name(value), text, to_string(node.range.low),
                     to_string(node.range.high)));
  }

  std::string use(Value root) {
    std::set<Value> fresh;
    for (std::vector<Value> pending{root}; !pending.empty();) {
      const Value value = pending.back();
      pending.pop_back();
      const Node& node = graph_[value];
      if (node.op == Op::Const || node.op == Op::Load || !shown_.insert(value).second) continue;
      fresh.insert(value);
      pending.insert(pending.end(), node.operands.begin(), node.operands.begin() + node.arity);
    }
    for (const Value value : fresh) define(value);
    return name(root);
  }

  void write(const Block& block) {
    indent_ += 2;
    for (const Statement& statement : block) {
      std::visit([this](const auto& node) { write(node); }, statement.node);
    }
    indent_ -= 2;
  }

  void write(const Assign& assign) {
    for (const auto& store : assign.stores) use(store.second);
    line("store {");
    for (const auto& [slot, value] : assign.stores) {
      line(fmt::format("  {} = {}", slot_text(slot), name(value)));
    }
    line("}");
  }

  void write(const If& branch) {
    line(fmt::format("if {} {{", use(branch.condition)));
    write(branch.then);
    if (!branch.otherwise.empty()) line("} else {");
    write(branch.otherwise);
    line("}");
  }

  void write(const Emit& emit) {
    for (const Value value : {emit.id, emit.a, emit.b}) use(value);
    line(fmt::format("emit {} {}, {}, {}", kEventNames[static_cast<std::size_t>(emit.kind)],
                     name(emit.id), name(emit.a), name(emit.b)));
  }

  void write(const Place& /*place*/) { line("place"); }

  const Graph& graph_;
  std::set<Value> shown_;
  std::string text_;
  std::size_t indent_ = 0;
};

}  // namespace

std::string print(const Graph& graph, const Block& block) { return IrPrinter(graph).print(block); }

std::string print(const Program& program) {
  std::string text;
  for (std::size_t i = 0; i < kFunctionCount; ++i) {
    text += fmt::format("{}function {} {{\n{}}}\n", i == 0 ? "" : "\n", kFunctionNames[i],
                        print(program.graph, program.functions[i]));
  }
  return text;
}

}  // namespace gpol::ir
