// Writes out what an accepted job has become: its edits, its narrowing and its candidates.
#include <algorithm>
#include <set>

#include "engine/decide/deliberation.hpp"
#include "engine/decision.hpp"
#include "engine/policy.hpp"
#include "engine/report/placement.hpp"
#include "engine/report/refusals.hpp"
#include "request/derived.hpp"
#include "request/writer.hpp"
#include "schema/hostlist.hpp"

namespace gpol::engine {
namespace {

class AcceptanceWriter {
 public:
  AcceptanceWriter(Deliberation& state, std::uint32_t position, Request& request)
      : state_(state),
        cluster_(state.program->cluster),
        component_(*state.binding->components[position]),
        ruling_(state.rulings[position]),
        position_(position),
        request_(request) {
    for (const Trial& trial : ruling_.trials) {
      if (trial.outcome == Outcome::Passed) kept_.insert(state_.candidate(trial).partition);
    }
  }

  void write() {
    for (const Field field : state_.program->edited_fields) {
      const std::int64_t value = ruling_.fixed[index(field)];
      if (value != component_.frame[index(field)]) decode(field, value);
    }
    write_edits();
    if (ruling_.pinned_type != kUnset) decode(Field::gpu_type, ruling_.pinned_type);
    narrow_partitions();
    exclude_hosts();
    cap_nodes();
    add_narrowings(state_, position_, request_);
    write_candidates();
  }

 private:
  void decode(Field field, std::int64_t value) {
    const SlotKind kind = info(field).kind;
    request_.unset(field);
    if (is_list(kind)) {
      for (const ir::Entry& entry : state_.symbols.entries(value)) {
        request_.set_item(field, state_.symbols.text(entry.key), entry.value);
      }
    } else if (!is_text(kind)) {
      request_.set_number(field, value);
    } else if (value != kUnset) {
      request_.set_text(field, state_.symbols.text(value));
    }
  }

  void write_edits() {
    std::vector<std::pair<Field, Span>> touched;
    for (const ir::Event& event : state_.events_in(ruling_.edits)) {
      if (event.kind != ir::EventKind::Edit) continue;
      const ir::Edit& edit = state_.program->edits[event.id];
      for (const auto* fields : {&edit.cleared, &edit.fields}) {
        for (const Field field : *fields) {
          std::erase_if(touched, [&](const auto& entry) { return entry.first == field; });
          touched.emplace_back(field, edit.span);
        }
      }
    }
    for (const auto& [field, span] : touched) {
      if (info(field).view == View::Internal || !is_net_edit(state_, position_, field)) continue;
      const std::optional<Field> flag = filled_flag_of(field);
      const bool cleared = !request_.has(field) || (flag && request_.has(*flag));
      state_.report.edits.push_back(
          {field, cleared ? std::nullopt : readers::option_value(request_, field),
           state_.binding->policy->sources().location(span), position_});
    }
  }

  // They stay in the order that the user or the route gave.
  void narrow_partitions() {
    std::vector<std::string> names;
    if (ruling_.route != nullptr) {
      for (const std::uint32_t partition : ruling_.route->partitions) {
        names.push_back(cluster_.partitions[partition].name);
      }
    }
    for (const Counted& named : request_.items(Field::partitions)) names.push_back(named.name);
    request_.unset(Field::partitions);
    for (const std::string& name : names) {
      const auto is_it = [&](std::uint32_t kept) { return cluster_.partitions[kept].name == name; };
      if (std::ranges::any_of(kept_, is_it)) request_.set_item(Field::partitions, name);
    }
  }

  void exclude_hosts() {
    std::set<std::uint32_t> classes;
    for (const Trial& trial : ruling_.trials) {
      const Candidate& candidate = state_.candidate(trial);
      if (trial.outcome == Outcome::Denied && kept_.contains(candidate.partition)) {
        classes.insert(candidate.node);
      }
    }
    if (classes.empty()) return;
    std::vector<std::string> hosts = expand_hosts(request_.text(Field::exclude)).names;
    const auto& class_of = state_.tables->nodes.class_of_host;
    std::erase_if(hosts, [&](const std::string& host) {
      const auto found = class_of.find(host);
      return found != class_of.end() && classes.contains(found->second);
    });
    for (const std::uint32_t node : classes) {
      const std::vector<std::string>& names = cluster_.nodes[node].host_names;
      hosts.insert(hosts.end(), names.begin(), names.end());
    }
    request_.set_text(Field::exclude, compress_hosts(hosts));
  }

  void cap_nodes() {
    if (ruling_.least_nodes == 0 && ruling_.most_nodes == 0) return;
    const bool had_range = request_.has(Field::max_nodes);
    const std::int64_t least =
        std::max<std::int64_t>({request_.number(Field::nodes), ruling_.least_nodes, 1});
    const std::int64_t most =
        ruling_.most_nodes == 0 ? request_.number(Field::max_nodes) : ruling_.most_nodes;
    request_.set_number(Field::nodes, least);
    request_.set_number(Field::max_nodes, most);
    request_.unset(Field::nodes_filled);
    // Slurm takes the top of a range, which would make the job larger than it was.
    if (!had_range && least < most) request_.set_number(Field::use_min_nodes, 1);
    readers::rederive(request_);
  }

  [[nodiscard]] bool usable_classes_agree() const {
    const Trial* first = nullptr;
    for (const Trial& trial : ruling_.trials) {
      const bool usable =
          trial.outcome == Outcome::Passed ||
          (trial.outcome == Outcome::Spare && kept_.contains(state_.candidate(trial).partition));
      if (!usable) continue;
      if (first == nullptr) first = &trial;
      for (const Placed total :
           {Placed::nodes, Placed::held_cpus, Placed::held_gpus, Placed::memory}) {
        if (trial[total] != (*first)[total]) return false;
      }
    }
    return true;
  }

  // Slurm tries the partitions of a list in turn, and these settings of one stick to the job.
  [[nodiscard]] bool settings_may_leak() const {
    const auto partition = [&](const Trial& trial) { return state_.candidate(trial).partition; };
    return partition(ruling_.trials.front()) != partition(ruling_.trials.back()) &&
           std::ranges::any_of(ruling_.trials, [&](const Trial& trial) {
             const Partition& tried = cluster_.partitions[partition(trial)];
             return tried.whole_nodes || tried.default_cpus_per_gpu || tried.default_memory_per_gpu;
           });
  }

  void write_candidates() {
    const bool agree = usable_classes_agree() && !settings_may_leak();
    for (const Trial& trial : ruling_.trials) {
      if (trial.outcome != Outcome::Passed) continue;
      Placement& job = state_.report.candidates.emplace_back(placement_of(*state_.program, trial));
      job.exact = job.exact && agree;
    }
  }

  Deliberation& state_;
  const Cluster& cluster_;
  const Component& component_;
  const Ruling& ruling_;
  std::uint32_t position_;
  Request& request_;
  std::set<std::uint32_t> kept_;  // partitions
};

}  // namespace

bool is_net_edit(const Deliberation& state, std::uint32_t component, Field field) {
  const Component& bound = *state.binding->components[component];
  const std::optional<Field> flag = filled_flag_of(field);
  const auto given_in = [&](const std::int64_t* edited) {
    return flag && state.field(bound, edited, *flag) != 0 ? kUnset
                                                          : state.field(bound, edited, field);
  };
  return given_in(nullptr) != given_in(state.rulings[component].fixed);
}

void write_report(Decision& decision, Deliberation& state) {
  Report& report = state.report;
  report.verdict = state.verdict;
  report.request = *state.binding->components[0]->request;
  report.findings.clear();
  report.edits.clear();
  report.narrowings.clear();
  report.candidates.clear();
  report.charges.clear();
  report.suggestions.clear();

  if (!state.breakdown.empty()) {
    report.findings.push_back({.rule = std::string(kFaultRule),
                               .mode = FindingMode::Error,
                               .message = std::string(state.breakdown)});
  }
  for (std::uint32_t i = 0; i < state.binding->size; ++i) {
    add_findings(decision, state, i);
    if (state.verdict != Verdict::Accept) continue;
    Request& request = i == 0 ? report.request : report.request.later_components[i - 1];
    AcceptanceWriter(state, i, request).write();
  }
  report.argv = readers::to_argv(report.request);

  const std::span<const Quote> quotes = decision.charges();
  for (std::size_t i = 0; i < quotes.size(); ++i) {
    const ir::Charge& charge = state.program->charges[i];
    if (quotes[i].kind != Quote::Kind::Absent) {
      report.charges.push_back({charge.name, charge.unit, quotes[i]});
    }
  }
}

}  // namespace gpol::engine
