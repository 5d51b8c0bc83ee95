// The inside of a Decision. Its vectors only grow, so a warm one allocates nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/bind/binding.hpp"
#include "engine/decide/pool.hpp"
#include "engine/decide/trial.hpp"
#include "engine/policy_tables.hpp"
#include "engine/report/report.hpp"
#include "interp/interpreter.hpp"

namespace gpol::engine {

inline constexpr std::uint32_t kNoRule = UINT32_MAX;

// How one component fared. What narrowing does to partitions and hosts follows from its trials:
// a partition stays if a trial there passed, and a class that is denied there is excluded.
struct Ruling {
  enum class Cause : std::uint8_t {
    None,         // it is accepted, or a problem with the request kept it from being tried
    NoPartition,  // it names none, and neither a route nor the cluster gives one
    Unmatched,    // no candidate has the GPU type, the features or the hosts
    Misfit,       // none fits: `nearest` says why, and `blamed` has the violations
    Denied,       // by the rules that `blamed` breaks
    Fault,        // Program::faults[fault], on `blamed` unless it was in a route's guard
  };

  bool accepted = false;
  Cause cause = Cause::None;
  std::uint32_t fault = 0;
  const ir::Route* route = nullptr;
  std::span<Trial> trials;
  Trial* blamed = nullptr;
  const Trial* nearest = nullptr;

  // Of an accepted component:
  const std::int64_t* fixed = nullptr;  // the Edited frame of the candidate that fixed the edits
  EventRange edits;
  ir::Handle pinned_type = kUnset;
  std::int64_t least_nodes = 0;  // each 0 unless the node range is capped at that end
  std::int64_t most_nodes = 0;
  // A rule that the pin keeps, and one that each end of the cap keeps.
  std::uint32_t pin_rule = kNoRule;
  std::uint32_t least_rule = kNoRule;
  std::uint32_t most_rule = kNoRule;
};

// The node counts that a trial could be given, and those around its own that pass.
struct NodeCounts {
  Trial* trial = nullptr;
  std::int64_t fewest = 0;
  std::int64_t most = 0;
  std::int64_t first_passing = 0;
  std::int64_t last_passing = 0;
  std::uint32_t rule_below = kNoRule;  // what the next count on each side breaks
  std::uint32_t rule_above = kNoRule;
};

// All that a shortcut leaves of a decision.
struct Glimpse {
  std::int64_t glance = 0;
  std::size_t passed = 0;  // candidates
  bool advised = false;
  std::size_t room = 0;                // the size of both vectors
  std::vector<ir::Event> events;       // the charges of those that passed
  std::vector<const ir::Event*> ends;  // of each one's charges
};

struct Deliberation {
  // Each trial has an Edited frame and a Placed frame.
  static constexpr std::size_t kTrialSlots = kFields.size() + kPlaced.size();

  const Binding* binding = nullptr;
  const ir::Program* program = nullptr;
  const PolicyTables* tables = nullptr;
  Verdict verdict = Verdict::Error;
  // If not, only the binding, the program, the verdict and the glimpse are of this decision.
  bool walked = true;
  Glimpse glimpse;
  // Why the verdict is `error`, where no place in the policy is to blame.
  std::string_view breakdown;

  ir::Machine machine;
  ir::Symbols symbols;
  interp::Interpreter interpreter;

  std::vector<Ruling> rulings;
  std::vector<Trial> trials;
  std::size_t trial_count = 0;
  std::vector<ir::Event> events;
  std::uint32_t event_count = 0;
  std::vector<std::int64_t> frames;         // by trial
  std::vector<std::int64_t> pinned_frames;  // by component
  bool has_large_charges = false;           // adding them up might overflow

  // Scratch.
  Matcher edited_matcher;
  Pool pool;
  std::vector<PoolMember> members;
  std::vector<NodeCounts> node_counts;
  std::vector<std::uint32_t> partitions_passed;  // by node class
  std::vector<std::int64_t> scratch_frame;
  std::vector<std::uint32_t> denials;
  std::vector<std::uint32_t> advisories;
  std::vector<Quote> quotes;
  std::string refusal;

  enum class Written : std::uint8_t { Nothing, Report, Suggestions };
  Written written = Written::Nothing;
  Report report;

  [[nodiscard]] std::span<const Ruling> all_rulings() const {
    return {rulings.data(), binding->size};
  }
  [[nodiscard]] std::span<const ir::Event> events_in(EventRange range) const {
    return {events.data() + range.begin, events.data() + range.end};
  }
  [[nodiscard]] const Candidate& candidate(const Trial& trial) const {
    return program->candidates[trial.candidate];
  }

  // The order of events means nothing, so this is the broken rule with the lowest number.
  [[nodiscard]] std::uint32_t first_denial(const Trial& trial) const {
    std::uint32_t rule = kNoRule;
    for (const ir::Event& event : events_in(trial.events)) {
      if (event.kind == ir::EventKind::Deny && event.id < rule) rule = event.id;
    }
    return rule;
  }

  // A field as `edited` has it; as it came if `edited` is null.
  [[nodiscard]] std::int64_t field(const Component& component, const std::int64_t* edited,
                                   Field which) const {
    const bool is_edited = edited != nullptr && tables->is_edited[index(which)];
    return is_edited ? edited[index(which)] : component.frame[index(which)];
  }

  // A matcher that has read the constraint of `edited`, and whether any class can match.
  // It may be overwritten by the next call.
  std::pair<const Matcher&, bool> matcher(const Component& component, const std::int64_t* edited) {
    const ir::Handle constraint = field(component, edited, Field::constraint);
    if (constraint == component.frame[index(Field::constraint)]) {
      return {component.matcher, component.matchable};
    }
    return {edited_matcher, edited_matcher.read(tables->nodes, symbols.text(constraint),
                                                component.request->text(Field::nodelist),
                                                component.request->text(Field::exclude))};
  }

  // Calls `visit` with each trial whose findings are those of the ruling.
  template <typename Visit>
  static void for_each_shown(const Ruling& ruling, Visit visit) {
    if (ruling.blamed != nullptr && ruling.cause != Ruling::Cause::Fault) visit(*ruling.blamed);
    if (!ruling.accepted) return;
    for (const Trial& trial : ruling.trials) {
      if (trial.outcome == Outcome::Passed) visit(trial);
    }
  }
};

// Decides the request (walk.cpp).
void deliberate(Deliberation& state, const Binding& binding);

// Empty on overflow (quotes.cpp).
std::optional<Quote> quote_on(const Deliberation& state, const Trial& trial, std::uint32_t charge);
bool sum_may_overflow(std::span<const ir::Event> charges);
// Fills Deliberation::quotes. False on overflow.
bool add_up_charges(Deliberation& state);

// The built-in reason for a ruling, if it has one (findings.cpp).
std::optional<Problem> built_in_reason(Deliberation& state, std::uint32_t component);
Problem word_obstacle(Deliberation& state, const Trial& trial);
// Of two placed trials that do not fit, whether the first is the better one to explain.
bool is_nearer(const Deliberation& state, const Trial& trial, const Trial& other);

class Decision;
void add_findings(Decision& decision, Deliberation& state, std::uint32_t component);
// For an accepted component that has become `narrowed` (narrowing_reasons.cpp).
void add_narrowings(Deliberation& state, std::uint32_t component, const Request& narrowed);
// Fills Deliberation::report (write_report.cpp).
void write_report(Decision& decision, Deliberation& state);
// Whether the fixed edits leave the field other than the user gave it.
bool is_net_edit(const Deliberation& state, std::uint32_t component, Field field);

}  // namespace gpol::engine
