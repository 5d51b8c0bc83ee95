#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/arithmetic.hpp"
#include "plan/fusing.hpp"
#include "plan/indexing.hpp"
#include "plan/specialiser.hpp"

namespace gpol::ir {
namespace {

// LLVM's time grows faster than a function's size, so heavier ones are cut up.
constexpr std::size_t kHeaviestRoutine = 600;
// The rest bound the time that a policy takes to load. Optimising takes some 50 microseconds for
// each unit of weight, and not optimising a fifth of that.
constexpr std::size_t kHeaviestOptimised = 8000;
constexpr std::size_t kCopyingBudget = 1500;  // for the candidates' copies of one routine
constexpr std::size_t kHeaviestFused = 4000;
constexpr std::size_t kMostFusedPlacements = 8;
constexpr std::size_t kMostFusedCandidates = 32;

class Planner {
 public:
  Planner(const Program& program, OptLevel level) : program_(program), level_(level) {}

  Plan make() && {
    Specialiser common(program_, program_.graph, plan_.graph,
                       [this](const Node& load) { return read_for_all(load); });
    for (const Function function :
         {Function::Route, Function::Place, Function::Edit, Function::Check, Function::Charge}) {
      const bool free = function == Function::Check || function == Function::Charge;
      Steps steps = common.rebuild(steps_of(program_.function(function)));
      Steps& indexed = functions_[static_cast<std::size_t>(function)];
      indexed = index_steps(plan_.graph, std::move(steps), free ? Order::Free : Order::Kept);
      add_function(function, indexed);
    }
    if (level_ == OptLevel::Full) add_fused();
    return std::move(plan_);
  }

 private:
  // Even the shared code knows the least and the greatest value of each constant.
  Value read_for_all(const Node& load) {
    if (load.slot.space != Space::Candidate || program_.candidates.empty()) {
      return plan_.graph.load(load.slot, load.range);
    }
    Range range{kWideMax, kWideMin};
    for (const Candidate& candidate : program_.candidates) {
      const std::int64_t value = candidate.constants[load.slot.index];
      range = hull(range, {value, value});
    }
    return plan_.graph.load(load.slot, range);
  }

  void add_function(Function function, Steps steps) {
    each_step(steps, [&](Step& step) {
      if (step.kind != Step::Kind::Place) return;
      step = {.kind = Step::Kind::Call,
              .id = plan_.functions[static_cast<std::size_t>(Function::Place)]};
    });
    const auto which = static_cast<std::size_t>(function);
    name_ = kFunctionNames[which];
    optimise_ = level_ == OptLevel::Full && weight_of(plan_.graph, steps) <= kHeaviestOptimised;
    plan_.functions[which] = add_routine(cut_up(std::move(steps)));
  }

  [[nodiscard]] bool is_light() const {
    std::size_t weight = 0;
    std::size_t placements = 1;
    for (const Steps& steps : functions_) {
      weight += weight_of(plan_.graph, steps);
      each_step(steps, [&](const Step& step) { placements += step.kind == Step::Kind::Place; });
    }
    return weight <= kHeaviestFused && placements <= kMostFusedPlacements &&
           !functions_[static_cast<std::size_t>(Function::Place)].empty();
  }

  void add_fused() {
    if (!is_light()) return;
    constexpr std::array<const char*, kFusedCount> kNames{"fused_edit", "judge", "judge_on",
                                                          "survey"};
    const std::size_t candidates = program_.candidates.size();
    optimise_ = true;
    plan_.fused.resize(kFormCount * candidates);
    for (std::size_t form = 0; form < kFormCount; ++form) {
      Fuser fuser(program_, plan_.graph, functions_, static_cast<Form>(form));
      const bool tries_counts = program_.rules_read_placement && fuser.leaves_nodes_open();
      for (std::size_t i = 0; i < kFusedCount; ++i) {
        const auto routine = static_cast<Fused>(i);
        name_ = kNames[i];
        std::vector<std::uint32_t> copies;
        if (routine >= Fused::JudgeOn && !tries_counts) {
          copies.assign(candidates, Plan::kNone);
        } else if (routine != Fused::JudgeOn && candidates <= kMostFusedCandidates) {
          copies = add_copies(
              [&](std::size_t c) { return fuser.fuse(routine, &program_.candidates[c]); });
        }
        if (copies.empty()) copies.assign(candidates, add_routine(fuser.fuse(routine, nullptr)));
        for (std::size_t c = 0; c < candidates; ++c)
          plan_.fused[form * candidates + c][i] = copies[c];
      }
    }
  }

  // A routine for each candidate; or none, if together they would be over the budget.
  std::vector<std::uint32_t> add_copies(const std::function<Steps(std::size_t)>& copy_for) {
    std::vector<Steps> copies;
    std::vector<std::uint32_t> chosen;
    std::size_t weight = 0;
    for (std::size_t i = 0; i < program_.candidates.size(); ++i) {
      Steps copy = copy_for(i);
      chosen.push_back(std::ranges::find(copies, copy) - copies.begin());
      if (chosen.back() < copies.size()) continue;
      weight += weight_of(plan_.graph, copy);
      if (weight > kCopyingBudget) return {};
      copies.push_back(std::move(copy));
    }
    std::vector<std::uint32_t> routines;
    routines.reserve(copies.size());
    for (Steps& copy : copies) routines.push_back(add_routine(std::move(copy)));
    for (std::uint32_t& routine : chosen) routine = routines[routine];
    return chosen;
  }

  std::uint32_t add_routine(Steps steps) {
    std::vector<Value> outline;
    each_step(steps, [&](const Step& step) {
      outline.insert(outline.end(), step.values.begin(), step.values.end());
    });
    for (auto [known, end] = by_values_.equal_range(outline); known != end; ++known) {
      if (plan_.routines[known->second].steps == steps) return known->second;
    }
    const auto id = static_cast<std::uint32_t>(plan_.routines.size());
    by_values_.emplace(std::move(outline), id);
    plan_.routines.push_back({fmt::format("{}.{}", name_, id), std::move(steps), optimise_});
    return id;
  }

  // Moves runs of steps into routines of their own until what is left is light.
  Steps cut_up(Steps steps) {
    if (weight_of(plan_.graph, steps) <= kHeaviestRoutine) return steps;
    Steps calls;
    Steps run;
    std::size_t weight = 0;
    const auto end_run = [&] {
      calls.push_back({.kind = Step::Kind::Call, .id = add_routine(std::exchange(run, {}))});
      weight = 0;
    };
    for (Step& step : steps) {
      // The steps of an Each read its Index, which a routine could not see.
      if (step.kind == Step::Kind::Branch) {
        step.then = cut_up(std::move(step.then));
        step.otherwise = cut_up(std::move(step.otherwise));
      }
      run.push_back(step);
      weight += weight_of(plan_.graph, {std::move(step)});
      if (weight > kHeaviestRoutine) end_run();
    }
    if (!run.empty()) end_run();
    return calls;
  }

  const Program& program_;
  OptLevel level_;
  Plan plan_;
  Functions functions_;  // for any candidate
  std::multimap<std::vector<Value>, std::uint32_t> by_values_;
  // Of the function that is being added.
  std::string_view name_;
  bool optimise_ = false;
};

}  // namespace

Plan make_plan(const Program& program, OptLevel level) { return Planner(program, level).make(); }

}  // namespace gpol::ir
