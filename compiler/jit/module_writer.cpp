#include "jit/module_writer.hpp"

#include <llvm/IR/Module.h>

#include <cstddef>

#include "ir/machine.hpp"
#include "jit/expression_writer.hpp"

namespace gpol::jit {
namespace {

llvm::Function* declare_routine(const ir::Routine& routine, llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  auto callee = module.getOrInsertFunction(routine.name, llvm::Type::getVoidTy(context),
                                           llvm::PointerType::getUnqual(context));
  auto* function = llvm::cast<llvm::Function>(callee.getCallee());
  function->setDoesNotThrow();
  return function;
}

class StepWriter {
 public:
  StepWriter(const ir::Plan& plan, llvm::IRBuilder<>& builder)
      : plan_(plan), builder_(builder), expressions_(plan.graph, builder) {}

  void write(const ir::Steps& steps) {
    for (const ir::Step& step : steps) {
      switch (step.kind) {
        case ir::Step::Kind::Store: write_store(step); break;
        case ir::Step::Kind::Branch: write_branch(step); break;
        case ir::Step::Kind::Emit: write_emit(step); break;
        case ir::Step::Kind::Each: write_each(step); break;
        default: write_call(step); break;
      }
    }
  }

 private:
  void write_store(const ir::Step& step) {
    expressions_.compute(step.values);
    for (std::size_t i = 0; i < step.slots.size(); ++i) {
      builder_.CreateStore(expressions_.get(step.values[i], 64),
                           expressions_.address(step.slots[i]));
    }
    expressions_.forget_all();
  }

  void write_branch(const ir::Step& step) {
    if (plan_.graph.is_constant(step.values[0])) {
      return write(plan_.graph[step.values[0]].range.low != 0 ? step.then : step.otherwise);
    }
    expressions_.compute(step.values);
    llvm::BasicBlock* then = expressions_.new_block("then");
    llvm::BasicBlock* otherwise = expressions_.new_block("else");
    llvm::BasicBlock* end = step.otherwise.empty() ? otherwise : expressions_.new_block("end");
    builder_.CreateCondBr(expressions_.get(step.values[0], 1), then, otherwise);
    for (const auto& arm : {std::pair(then, &step.then), std::pair(otherwise, &step.otherwise)}) {
      if (arm.first == end) continue;
      builder_.SetInsertPoint(arm.first);
      expressions_.conditionally([&] { write(*arm.second); });
      builder_.CreateBr(end);
    }
    builder_.SetInsertPoint(end);
  }

  void write_emit(const ir::Step& step) {
    expressions_.compute(step.values);
    llvm::Value* cursor =
        expressions_.offset(expressions_.machine(), offsetof(ir::Machine, next_event));
    llvm::Value* event = builder_.CreateLoad(builder_.getPtrTy(), cursor);
    const auto put = [&](llvm::Value* value, std::size_t bytes) {
      builder_.CreateStore(value, expressions_.offset(event, bytes));
    };
    put(builder_.getInt32(step.id), offsetof(ir::Event, kind));
    put(builder_.CreateTrunc(expressions_.get(step.values[0], 64), builder_.getInt32Ty()),
        offsetof(ir::Event, id));
    for (const auto& [value, bytes] : {std::pair(step.values[1], offsetof(ir::Event, a)),
                                       std::pair(step.values[2], offsetof(ir::Event, b))}) {
      if (step.values.size() > 3 && static_cast<ir::EventKind>(step.id) != ir::EventKind::RuleFault)
        break;
      put(expressions_.get(value, 64), bytes);
      put(expressions_.high_half(value), bytes + sizeof(std::int64_t));
    }
    llvm::Value* size = builder_.getInt64(sizeof(ir::Event));
    // With a condition, the event is written in any case and only then kept, which needs no branch.
    if (step.values.size() > 3)
      size = builder_.CreateMul(size, expressions_.get(step.values[3], 64));
    builder_.CreateStore(builder_.CreateGEP(builder_.getInt8Ty(), event, size), cursor);
    if (static_cast<ir::EventKind>(step.id) == ir::EventKind::Fault) {
      builder_.CreateStore(
          builder_.getInt8(1),
          expressions_.offset(expressions_.machine(), offsetof(ir::Machine, faulted)));
    }
  }

  void write_each(const ir::Step& step) {
    expressions_.compute({step.values.data(), 1});
    expressions_.loop(step.values[0], step.values[1], builder_.getInt64(0),
                      [&](llvm::Value* unused) {
                        write(step.then);
                        return unused;
                      });
  }

  void write_call(const ir::Step& step) {
    llvm::Module& module = *builder_.GetInsertBlock()->getModule();
    builder_.CreateCall(declare_routine(plan_.routines[step.id], module), {expressions_.machine()})
        ->setTailCall();
    expressions_.forget_all();
  }

  const ir::Plan& plan_;
  llvm::IRBuilder<>& builder_;
  ExpressionWriter expressions_;
};

}  // namespace

void write_routines(const ir::Plan& plan, bool optimise, llvm::Module& module) {
  for (const ir::Routine& routine : plan.routines) {
    if (routine.optimise != optimise) continue;
    llvm::IRBuilder<> builder(
        llvm::BasicBlock::Create(module.getContext(), "entry", declare_routine(routine, module)));
    StepWriter(plan, builder).write(routine.steps);
    builder.CreateRetVoid();
  }
}

}  // namespace gpol::jit
