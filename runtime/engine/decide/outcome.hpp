// A decision as numbers. Its vectors only grow, so one that is used again allocates nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/bind/binding.hpp"
#include "engine/decide/trial.hpp"
#include "engine/policy_tables.hpp"
#include "engine/quote.hpp"

namespace gpol::engine {

inline constexpr std::uint32_t kNoRule = UINT32_MAX;

// What narrowing does to partitions and hosts follows from the trials: a partition stays if a
// trial there passed, and a class that is denied there is excluded.
struct ComponentOutcome {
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
  // Finding the cause of a rejection, and capping a lone candidate's node range, change neither
  // the verdict nor the charges. They wait for add_details().
  bool lacks_details = false;
  std::uint32_t fault = 0;
  std::int32_t route_list = 0;  // the names that a computed route gave
  const ir::Route* route = nullptr;
  std::span<Trial> trials;
  Trial* blamed = nullptr;
  Trial* nearest = nullptr;

  // Of an accepted component:
  const std::int64_t* fixed = nullptr;  // the Edited frame of the candidate that fixed the edits
  EventRange edits;
  std::int32_t pinned_type = kUnset;
  std::int32_t least_nodes = 0;  // each 0 unless the node range is capped at that end
  std::int32_t most_nodes = 0;
  bool pins_nodes = false;  // the cap keeps no rule, but only the count that the job should get
  // A rule that the pin keeps, and one that each end of the cap keeps.
  std::uint32_t pin_rule = kNoRule;
  std::uint32_t least_rule = kNoRule;
  std::uint32_t most_rule = kNoRule;

  [[nodiscard]] bool caps_nodes() const { return least_nodes != 0 || most_nodes != 0; }

  // Calls `visit` with each trial whose findings are those of the component.
  template <typename Visit>
  void for_each_shown(Visit visit) const {
    if (blamed != nullptr && cause != Cause::Fault) visit(*blamed);
    if (!accepted) return;
    for (Trial& trial : trials) {
      if (trial.status == TrialStatus::Passed) visit(trial);
    }
  }
};

struct Outcome {
  // Each trial has an Edited frame and a Placed frame.
  static constexpr std::size_t kTrialSlots = kFields.size() + kPlaced.size();

  const Binding* binding = nullptr;
  const ir::Program* program = nullptr;
  const PolicyTables* tables = nullptr;
  Verdict verdict = Verdict::Error;
  bool has_large_charges = false;  // adding them up might overflow
  bool ignores_excuses = false;
  std::uint32_t trial_count = 0;
  std::uint32_t event_count = 0;
  // Why the verdict is `error`, where no place in the policy is to blame.
  const char* breakdown = nullptr;

  std::vector<ComponentOutcome> components;
  std::vector<Trial> trials;
  std::vector<ir::Event> events;
  std::vector<std::int64_t> frames;         // by trial
  ir::Symbols symbols;                      // the text and lists that edits made
  std::vector<std::int64_t> pinned_frames;  // by component
  // Under hard limits, by component and charge: the range over allocations other than the
  // estimates.
  std::vector<std::optional<Quote>> other_quotes;

  // `on_error` excuses the policy's faults alone, since a user can spoil a request at will. A
  // component that is rejected gains nothing from another's fault.
  [[nodiscard]] bool lets_through() const {
    if (verdict != Verdict::Error) return verdict == Verdict::Accept;
    return program->cluster.accept_on_error &&
           std::ranges::all_of(all_components(), [](const ComponentOutcome& each) {
             return each.accepted || each.cause == ComponentOutcome::Cause::Fault;
           });
  }

  [[nodiscard]] std::span<const ComponentOutcome> all_components() const {
    return {components.data(), binding->size};
  }
  [[nodiscard]] std::span<const ir::Event> events_in(EventRange range) const {
    return {events.data() + range.begin, events.data() + range.end};
  }
  [[nodiscard]] const CandidateRow& candidate(const Trial& trial) const {
    return tables->candidates[trial.candidate];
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
    const bool is_edited = edited != nullptr && tables->edited[index(which)];
    return is_edited ? edited[index(which)] : component.frame[index(which)];
  }
};

}  // namespace gpol::engine
