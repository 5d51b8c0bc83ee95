// Writes the nodes of one routine as LLVM IR, each in the narrowest type that its range allows.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include <span>
#include <vector>

#include "plan/schedule.hpp"

namespace gpol::jit {

class ExpressionWriter {
 public:
  // `builder` is at the start of a function whose one argument is the Machine.
  ExpressionWriter(const ir::Graph& graph, llvm::IRBuilder<>& builder);

  // Works out those that are not known here yet.
  void compute(std::span<const ir::Value> values);
  // A value that has been computed, as 1, 64 or 128 bits.
  llvm::Value* get(ir::Value value, unsigned bits);
  // Its upper 64 bits.
  llvm::Value* high_half(ir::Value value);

  // Writes a loop over an Index, and calls `body` within it. That gives the next value of a total
  // that starts as `start`; the last one is returned.
  llvm::Value* loop(ir::Value count, ir::Value index, llvm::Value* start,
                    llvm::function_ref<llvm::Value*(llvm::Value*)> body);
  // Calls `body`, which writes code that may not run, and forgets what that computes.
  void conditionally(llvm::function_ref<void()> body);
  // For when a frame has changed.
  void forget_all() { known_.clear(); }

  llvm::Value* machine() { return function_->getArg(0); }
  llvm::Value* offset(llvm::Value* pointer, std::size_t bytes);
  llvm::Value* address(ir::Slot slot);
  llvm::BasicBlock* new_block(const char* name);

 private:
  using Regions = std::vector<ir::Region>;

  void write(const Regions& regions, std::uint32_t region);
  void remember(ir::Value value, llvm::Value* result);
  llvm::Value* write_choice(const Regions& regions, const ir::Region::Item& item);
  llvm::Value* write_node(ir::Value value);
  llvm::Value* write_total(ir::Value value);
  llvm::Value* write_lookup(const ir::Node& node);
  llvm::Value* write_call(const ir::Node& node);
  llvm::Value* write_division(const ir::Node& node);
  llvm::Value* write_wide_call(const ir::Node& node);
  llvm::Value* spill_operands(const ir::Node& node);
  llvm::Value* call(const char* name, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Value* pick(llvm::Value* condition, llvm::Value* yes, llvm::Value* no);
  [[nodiscard]] unsigned bits_of(ir::Value value) const;
  [[nodiscard]] unsigned operand_bits(const ir::Node& node) const;

  const ir::Graph& graph_;
  llvm::IRBuilder<>& builder_;
  llvm::Function* function_;
  std::array<llvm::Value*, 4> frames_{};  // by Space
  llvm::Value* arguments_ = nullptr;      // room for an ir::Arguments
  llvm::DenseMap<std::uint32_t, llvm::Value*> known_;
  std::vector<std::uint32_t> learned_;
};

}  // namespace gpol::jit
