#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/arithmetic.hpp"
#include "plan/indexing.hpp"
#include "plan/shortcut.hpp"
#include "plan/specialiser.hpp"

namespace gpol::ir {
namespace {

// LLVM's time grows faster than a function's size, so heavier ones are cut up.
constexpr std::size_t kHeaviestRoutine = 600;
// The rest bound the time that a policy takes to load. Optimising takes some 50 microseconds for
// each unit of weight, and not optimising a fifth of that.
constexpr std::size_t kHeaviestOptimised = 8000;
constexpr std::size_t kCopyingBudget = 1500;  // for the candidates' copies of one function
constexpr std::size_t kHeaviestFused = 4000;
constexpr std::size_t kMostFusedPlacements = 8;
constexpr std::size_t kMostFusedCandidates = 32;

class Planner {
 public:
  Planner(const Program& program, OptLevel level) : program_(program), level_(level) {}

  Plan make() && {
    plan_.candidates.resize(program_.candidates.size());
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
    if (level_ == OptLevel::Full) add_shortcuts();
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

  Steps specialise(const Steps& steps, const Candidate& candidate) {
    Graph& graph = plan_.graph;
    return Specialiser(program_, graph, graph,
                       [&](const Node& load) {
                         return load.slot.space == Space::Candidate
                                    ? graph.constant(candidate.constants[load.slot.index])
                                    : graph.load(load.slot, load.range);
                       })
        .rebuild(steps);
  }

  static Steps calling_place(Steps steps, const Plan::Entries& entries) {
    each_step(steps, [&](Step& step) {
      if (step.kind != Step::Kind::Place) return;
      step = {.kind = Step::Kind::Call, .id = entries[static_cast<std::size_t>(Function::Place)]};
    });
    return steps;
  }

  void add_function(Function function, const Steps& steps) {
    const auto which = static_cast<std::size_t>(function);
    name_ = kFunctionNames[which];
    optimise_ = level_ == OptLevel::Full && weight_of(plan_.graph, steps) <= kHeaviestOptimised;
    plan_.shared[which] = add_routine(cut_up(calling_place(steps, plan_.shared)));
    for (Plan::Entries& entries : plan_.candidates) entries[which] = plan_.shared[which];
    if (!optimise_ || function == Function::Route || function == Function::Place) return;

    const std::vector<std::uint32_t> copies = add_copies([&](std::size_t i) {
      return calling_place(specialise(steps, program_.candidates[i]), plan_.candidates[i]);
    });
    for (std::size_t i = 0; i < copies.size(); ++i) plan_.candidates[i][which] = copies[i];
  }

  void add_shortcuts() {
    std::size_t weight = 0;
    std::size_t placements = 1;
    for (const Steps& steps : functions_) {
      weight += weight_of(plan_.graph, steps);
      each_step(steps, [&](const Step& step) { placements += step.kind == Step::Kind::Place; });
    }
    if (weight > kHeaviestFused || placements > kMostFusedPlacements ||
        !allows_shortcuts(plan_.graph, functions_)) {
      return;
    }
    const Steps& edits = functions_[static_cast<std::size_t>(Function::Edit)];
    plan_.edits_alike = std::ranges::none_of(nodes_of(plan_.graph, edits), [&](Value value) {
      const Node& node = plan_.graph[value];
      return node.op == Op::Load &&
             (node.slot.space == Space::Candidate || node.slot.space == Space::Placed);
    });
    name_ = "shortcut";
    optimise_ = true;
    for (std::size_t i = 0; i < kFormCount; ++i) {
      const auto form = static_cast<Form>(i);
      const auto fuse = [&](const Candidate* candidate) {
        return candidate_shortcut(program_, plan_.graph, functions_, form, candidate);
      };
      Plan::Shortcuts& added = plan_.shortcuts.emplace_back();
      added.route = add_routine(route_shortcut(program_, plan_.graph, functions_, form));
      const Node& route = plan_.graph[plan_.routines[added.route].steps[0].values[0]];
      if (route.op == Op::Const) added.fixed_route = route.range.low;
      if (program_.candidates.size() <= kMostFusedCandidates) {
        added.candidates = add_copies(
            [&](std::size_t candidate) { return fuse(&program_.candidates[candidate]); });
      }
      if (added.candidates.empty()) {
        added.candidates.assign(program_.candidates.size(), add_routine(fuse(nullptr)));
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
    for (Steps& copy : copies) routines.push_back(add_routine(cut_up(std::move(copy))));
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
