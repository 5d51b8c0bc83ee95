#include "engine/decide/changes.hpp"

#include <algorithm>

#include "request/derived.hpp"
#include "request/passed_fields.hpp"
#include "request/shape.hpp"
#include "schema/hostlist.hpp"

namespace gpol::engine {
namespace {

void list_excluded_classes(const CandidateEvaluator& evaluator,
                           std::vector<std::uint32_t>& classes) {
  classes.clear();
  for_each_partition(evaluator, evaluator.result.trials, [&](std::span<Trial> trials) {
    if (!any_is(trials, TrialStatus::Passed)) return;
    for (const Trial& trial : trials) {
      if (trial.status == TrialStatus::Denied) classes.push_back(evaluator.candidate(trial).node);
    }
  });
  std::ranges::sort(classes);
  classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
}

class ChangeWriter {
 public:
  ChangeWriter(CandidateEvaluator& evaluator, Request& request)
      : evaluator_(evaluator),
        result_(evaluator.result),
        request_(request),
        list_(evaluator.scratch.by_class) {}

  FieldSet write_edits() {
    for (const Field field : evaluator_.outcome.program->edited_fields) {
      const std::int64_t value = result_.fixed[index(field)];
      if (value != evaluator_.component.frame[index(field)]) decode(field, value);
    }
    if (!request_.fine_print.node_counts.empty()) readers::slurm::settle_node_counts(request_);
    return changed_;
  }

  FieldSet write_narrowing() {
    if (result_.pinned_type != kUnset) decode(Field::gpu_type, result_.pinned_type);
    if (result_.route != nullptr || evaluator_.component.partitions.size() > 1) narrow_partitions();
    if (result_.trials.size() > 1) exclude_hosts();
    if (result_.caps_nodes()) cap_nodes();
    // With it, Slurm goes past the job's greatest node count.
    if (evaluator_.tables.hard_limits) std::erase(request_.other_options, "--spread-job");
    return changed_;
  }

 private:
  void decode(Field field, std::int64_t value) {
    const SlotKind kind = info(field).kind;
    const ir::Symbols& symbols = evaluator_.outcome.symbols;
    changed_.set(index(field));
    request_.unset(field);
    if (!request_.other_options.empty()) readers::slurm::drop_passed_option(request_, field);
    if (field == Field::env) {
      for (const ir::Entry& entry : symbols.entries(value))
        request_.append_item(field, variable_of(symbols, entry));
    } else if (is_list(kind)) {
      for (const ir::Entry& entry : symbols.entries(value)) {
        request_.set_item(field, symbols.text(entry.key), entry.value);
      }
    } else if (!is_text(kind)) {
      request_.set_number(field, value);
    } else if (value != kUnset) {
      request_.set_text(field, symbols.text(value));
    }
  }

  void narrow_partitions() {
    list_kept_partitions(evaluator_, list_);
    if (result_.route == nullptr ? list_.size() == evaluator_.component.partitions.size()
                                 : !was_rerouted(evaluator_))
      return;
    changed_.set(index(Field::partitions));
    request_.unset(Field::partitions);
    for (const std::uint32_t partition : list_) {
      request_.set_item(Field::partitions, evaluator_.tables.partition_names[partition]);
    }
  }

  void exclude_hosts() {
    list_excluded_classes(evaluator_, list_);
    if (list_.empty()) return;
    std::string& text = evaluator_.outcome.symbols.text_draft();
    text.clear();
    if (request_.has(Field::exclude)) text = other_excluded_hosts();
    for (const std::uint32_t node : list_) {
      if (!text.empty()) text += ',';
      text += evaluator_.tables.host_lists[node];
    }
    changed_[index(Field::exclude)] = text != request_.text(Field::exclude);
    request_.set_text(Field::exclude, text);
  }

  // Those that the job excludes by itself.
  [[gnu::noinline]] std::string other_excluded_hosts() const {
    std::vector<std::string> hosts = expand_hosts(request_.text(Field::exclude)).names;
    const auto& class_of = evaluator_.tables.nodes.class_of_host;
    std::erase_if(hosts, [&](const std::string& host) {
      const auto found = class_of.find(host);
      return found != class_of.end() && std::ranges::binary_search(list_, found->second);
    });
    return compress_hosts(hosts);
  }

  void cap_nodes() {
    const auto before = request_.numbers();
    const bool had_range = request_.has(Field::max_nodes);
    const std::int64_t least =
        std::max<std::int64_t>({request_.number(Field::nodes), result_.least_nodes, 1});
    const std::int64_t most =
        result_.most_nodes == 0 ? request_.number(Field::max_nodes) : result_.most_nodes;
    // Slurm takes the top of a range, which would make the job larger than it was.
    if (!had_range && least < most) request_.set_number(Field::use_min_nodes, 1);
    readers::set_node_range(request_, least, most);
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (before[i] != request_.numbers()[i]) changed_.set(i);
    }
  }

  CandidateEvaluator& evaluator_;
  const ComponentOutcome& result_;
  Request& request_;
  std::vector<std::uint32_t>& list_;
  FieldSet changed_;
};

}  // namespace

void list_kept_partitions(const CandidateEvaluator& evaluator, std::vector<std::uint32_t>& kept) {
  kept.clear();
  const ir::Route* route = evaluator.result.route;
  if (route == nullptr && evaluator.component.partitions.empty()) return;
  for_each_partition(evaluator, evaluator.result.trials, [&](std::span<Trial> trials) {
    if (any_is(trials, TrialStatus::Passed))
      kept.push_back(evaluator.candidate(trials[0]).partition);
  });
  if (kept.size() < 2) return;
  const std::vector<Counted>& named = evaluator.component.request->items(Field::partitions);
  std::vector<std::uint32_t>& routed = evaluator.scratch.routed;
  if (route != nullptr) list_routed_partitions(evaluator, routed);
  std::ranges::sort(kept, {}, [&](std::uint32_t partition) {
    if (route != nullptr) return std::ranges::find(routed, partition) - routed.begin();
    const std::string& name = evaluator.tables.partition_names[partition];
    return std::ranges::find(named, name, &Counted::name) - named.begin();
  });
}

void list_routed_partitions(const CandidateEvaluator& evaluator,
                            std::vector<std::uint32_t>& routed) {
  if (!evaluator.result.route->list) {
    routed = evaluator.result.route->partitions;
    return;
  }
  routed.clear();
  const std::vector<std::string>& names = evaluator.tables.partition_names;
  const ir::Symbols& symbols = evaluator.outcome.symbols;
  for (const ir::Entry& entry : symbols.entries(evaluator.result.route_list)) {
    const auto partition = static_cast<std::uint32_t>(
        std::ranges::find(names, symbols.text(entry.key)) - names.begin());
    if (partition < names.size() && std::ranges::count(routed, partition) == 0)
      routed.push_back(partition);
  }
}

bool was_rerouted(const CandidateEvaluator& evaluator) {
  if (evaluator.result.route == nullptr) return false;
  const std::vector<std::uint32_t>& named = evaluator.component.partitions;
  bool same = !named.empty();
  std::size_t kept = 0;
  for_each_partition(evaluator, evaluator.result.trials, [&](std::span<Trial> trials) {
    if (!same || !any_is(trials, TrialStatus::Passed)) return;
    ++kept;
    same = std::ranges::count(named, evaluator.candidate(trials[0]).partition) > 0;
  });
  return !same || kept != named.size();
}

std::string variable_of(const ir::Symbols& symbols, const ir::Entry& entry) {
  return std::string(symbols.text(entry.key)).append("=").append(symbols.text(entry.value));
}

FieldSet apply_edits(CandidateEvaluator& evaluator, Request& request) {
  return ChangeWriter(evaluator, request).write_edits();
}

FieldSet apply_narrowing(CandidateEvaluator& evaluator, Request& request) {
  return ChangeWriter(evaluator, request).write_narrowing();
}

}  // namespace gpol::engine
