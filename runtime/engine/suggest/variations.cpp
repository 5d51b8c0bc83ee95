#include "engine/suggest/variations.hpp"

#include <algorithm>
#include <cstring>
#include <numbers>
#include <optional>
#include <utility>

#include "request/derived.hpp"
#include "request/passed_fields.hpp"
#include "request/writer.hpp"
#include "schema/scan.hpp"
#include "support/text.hpp"

namespace gpol::engine {
namespace {

constexpr std::array kGpuFields{Field::gpus, Field::gpus_per_node, Field::gpus_per_task,
                                Field::gpus_per_socket};
constexpr std::array kMemoryFields{Field::memory_per_node, Field::memory_per_cpu,
                                   Field::memory_per_gpu};

// Counts are tried one by one this far, as a rule may want them to divide evenly.
constexpr std::int64_t kSingleSteps = 16;
constexpr std::int64_t kMinutesInYear = 525'600;

// What a change costs beside the size of its step. Growing a job comes after shrinking it.
constexpr double kRespelling = 1.09;
constexpr double kRewording = 1.19;
constexpr double kShrinking = std::numbers::sqrt2;
constexpr double kGrowing = 2;
constexpr double kMoving = 2 * kShrinking;
constexpr double kLeavingOut = 8;

using Change = Variation::Change;

class Varier {
 public:
  Varier(const Cluster& cluster, const Request& request, std::uint32_t component,
         VariationSearch& search)
      : cluster_(cluster), request_(request), search_(search), tried_{.component = component} {}

  void run() {
    respell_gpu_type();
    respell_partitions();
    respell_features();
    reword();
    for (std::uint32_t i = 0; i < kFields.size(); ++i) vary_field(Field{i});
    add_missing();
    change_partition();
    change_gpu_type();
  }

 private:
  // By the user, and not by the client.
  [[nodiscard]] bool gives(Field field) const {
    const std::optional<Field> flag = filled_flag_of(field);
    return request_.has(field) && !(flag && request_.has(*flag));
  }

  template <typename Fields>
  [[nodiscard]] auto count_given(const Fields& fields) const {
    return std::ranges::count_if(fields, [&](Field field) { return request_.has(field); });
  }

  [[nodiscard]] bool is_too_far(double distance) const {
    return search_.nearest_only && search_.ceiling > 0 && distance >= search_.ceiling;
  }

  bool passes(std::initializer_list<Change> changes) {
    std::ranges::copy(changes, tried_.changes.begin());
    tried_.size = changes.size();
    if (is_arbitrary_ && std::ranges::count(changes, Field::nodes, &Change::field) > 0)
      return false;
    return search_.test(tried_);
  }

  void keep(double distance) {
    tried_.distance = search_.ceiling = distance;
    search_.found.push_back(tried_);
  }

  bool offer(std::initializer_list<Change> changes, double distance) {
    if (is_too_far(distance) || !passes(changes)) return false;
    keep(distance);
    return true;
  }

  bool offer_text(Field field, std::string_view text, double distance) {
    tried_.text = text;
    return offer({{field, 1}}, distance);
  }

  static double ratio(std::int64_t larger, std::int64_t smaller) {
    return static_cast<double>(larger) / static_cast<double>(smaller);
  }

  // Offers the greatest multiple of `step` that passes, below `from` and `below`.
  bool lower(Field field, std::int64_t from, std::int64_t step, std::int64_t single_steps,
             std::int64_t below = INT64_MAX) {
    const auto distance = [&](std::int64_t steps) {
      return kShrinking * ratio(from, steps * step);
    };
    std::int64_t failing = std::min((from + step - 1) / step, below / step);
    std::int64_t trying = failing - 1;
    for (;; trying = --single_steps > 0 ? trying - 1 : trying / 2) {
      if (trying < 1 || is_too_far(distance(failing - 1))) return false;
      if (passes({{field, trying * step}})) break;
      failing = trying;
    }
    while (failing - trying > 1) {
      const std::int64_t middle = trying + (failing - trying) / 2;
      (passes({{field, middle * step}}) ? trying : failing) = middle;
    }
    tried_.changes[0].value = trying * step;
    if (!is_too_far(distance(trying))) keep(distance(trying));
    return true;
  }

  bool raise(Field field, std::int64_t from, std::int64_t single_steps) {
    for (std::int64_t to = from + 1; to <= std::min(info(field).largest, (from + 1) * 64);
         to = to < from + single_steps ? to + 1 : to * 2) {
      if (offer({{field, to}}, kGrowing * ratio(to, std::max<std::int64_t>(from, 1)))) return true;
    }
    return false;
  }

  [[nodiscard]] std::int64_t most_memory() const {
    std::int64_t most = 1;
    for (const NodeClass& node : cluster_.nodes) most = std::max(most, node.memory);
    return most;
  }

  bool lower_memory(Field field, std::int64_t from) {
    return lower(field, from, 1024, 0) || lower(field, from, 64, 0, 1024);
  }

  bool vary_number(Field field) {
    const std::int64_t value = request_.number(field);
    if (field == Field::time || field == Field::time_min) {
      return lower(field, std::min(value, kMinutesInYear), 1, 0) || raise(field, value, 0);
    }
    if (std::ranges::count(kMemoryFields, field) > 0) {
      return lower_memory(field, value == 0 ? most_memory() + 1 : value) ||
             (value > 0 && raise(field, value, 0));
    }
    if (field == Field::nodes && request_.number(Field::max_nodes) != value &&
        offer({{field, std::max<std::int64_t>(value, 1)}}, kShrinking)) {
      return true;
    }
    const bool lowered = lower(field, value, 1, kSingleSteps);
    return raise(field, value, kSingleSteps / 2) || lowered;
  }

  void vary_field(Field field) {
    if (!request_.has(field)) return;
    const FieldInfo& about = info(field);
    const bool counts_gpus = std::ranges::count(kGpuFields, field) > 0;
    const bool is_option = !about.option.empty() || field == Field::enforce_binding;
    // Another account is no nearby request, and a job is not helped by losing its GPUs.
    if (!is_option || !gives(field) || field == Field::max_nodes || field == Field::account) return;
    // One number cannot be shared out among several types.
    if (counts_gpus && request_.has(Field::several_gpu_types)) return;
    if (about.kind == SlotKind::Number && !is_passed_on(field) && vary_number(field)) return;
    if (counts_gpus && count_given(kGpuFields) == 1) return;
    offer({{field}}, field == Field::partitions ? 2 * kRewording : kLeavingOut);
  }

  // Empty if the name is known, or like none that is.
  static std::optional<std::string> meant_by(std::string_view typed,
                                             const std::vector<std::string>& known) {
    return std::ranges::count(known, typed) > 0 ? std::nullopt : closest(typed, known);
  }

  [[nodiscard]] std::vector<std::string> gpu_types() const {
    std::vector<std::string> types;
    for (const NodeClass& node : cluster_.nodes) {
      for (const Counted& type : node.gpus) {
        const bool named = node.typed_gpus && !type.name.empty();
        if (named && std::ranges::count(types, type.name) == 0) types.push_back(type.name);
      }
    }
    return types;
  }

  // A longer name of the same card, such as a100_80gb for a100, comes before a near one, such as
  // v100.
  void respell_gpu_type() {
    if (!request_.has(Field::gpu_type)) return;
    const std::string typed(request_.text(Field::gpu_type));
    std::vector<std::string> types = gpu_types();
    if (std::ranges::count(types, typed) > 0) return;
    const std::optional<std::string> near = closest(typed, types);
    std::erase_if(types, [&](const std::string& type) {
      return strcasestr(type.c_str(), typed.c_str()) == nullptr;
    });
    std::ranges::stable_sort(types, {}, [](const std::string& type) { return type.size(); });
    if (near) types.push_back(*near);
    for (const std::string& type : types) {
      if (offer_text(Field::gpu_type, type, kRespelling)) return;
    }
  }

  void respell_partitions() {
    const std::vector<Counted>& named = request_.items(Field::partitions);
    const auto is_known = [&](const Counted& one) {
      return std::ranges::count(cluster_.partitions, one.name, &Partition::name) > 0;
    };
    if (std::ranges::all_of(named, is_known)) return;
    std::vector<std::string> known;
    known.reserve(cluster_.partitions.size());
    for (const Partition& partition : cluster_.partitions) known.push_back(partition.name);
    std::string respelt;
    for (const Counted& one : named) respelt += meant_by(one.name, known).value_or(one.name) + ",";
    offer_text(Field::partitions, respelt, kRespelling);
  }

  void respell_features() {
    std::string_view rest = request_.text(Field::constraint);
    if (rest.empty()) return;
    std::vector<std::string> known;
    for (const NodeClass& node : cluster_.nodes) {
      known.insert(known.end(), node.features.begin(), node.features.end());
    }
    std::string respelt;
    while (!rest.empty()) {
      const std::string_view word =
          rest.substr(0, std::max<std::size_t>(rest.find_first_of("&|,()[]*"), 1));
      respelt += respelt.ends_with('*') ? std::string(word)
                                        : meant_by(word, known).value_or(std::string(word));
      rest.remove_prefix(word.size());
    }
    if (respelt != request_.text(Field::constraint))
      offer_text(Field::constraint, respelt, kRespelling);
  }

  // The same job, said in a way that fixes its layout.
  void reword() {
    const std::int64_t nodes = std::max<std::int64_t>(request_.number(Field::nodes), 1);
    const auto for_each_node = [&](Field total) {
      return (std::max<std::int64_t>(request_.number(total), 1) + nodes - 1) / nodes;
    };
    const auto replace = [&](Field old, Field field, std::int64_t value) {
      if (!gives(old) || gives(field)) return;
      offer({{old}, {Field::nodes, nodes}, {field, value}}, kRewording);
    };
    const std::int64_t gpus = request_.has(Field::gpus_per_node)
                                  ? request_.number(Field::gpus_per_node)
                                  : for_each_node(Field::gpus);
    if (count_given(kGpuFields) > 0) {
      replace(Field::tasks_per_gpu, Field::tasks_per_node,
              gpus * request_.number(Field::tasks_per_gpu));
    }
    replace(Field::tasks, Field::tasks_per_node, for_each_node(Field::tasks));
    if (request_.has(Field::several_gpu_types)) return;
    if (cluster_.hard_limits && gives(Field::gpus_per_task) && gives(Field::cpus_per_gpu)) {
      const std::int64_t cpus =
          request_.number(Field::gpus_per_task) * request_.number(Field::cpus_per_gpu);
      if (cpus <= info(Field::cpus_per_task).largest) {
        offer({{Field::cpus_per_gpu}, {Field::cpus_per_task, cpus}}, kRewording);
      }
    }
    replace(Field::gpus, Field::gpus_per_node, gpus);
    replace(Field::gpus_per_socket, Field::gpus_per_node,
            request_.number(Field::gpus_per_socket) *
                std::max<std::int64_t>(request_.number(Field::sockets_per_node), 1));
  }

  void add_missing() {
    if (count_given(kGpuFields) == 0) {
      raise(request_.number(Field::nodes) > 1 ? Field::gpus_per_node : Field::gpus, 0, 4);
    }
    if (!gives(Field::nodes)) raise(Field::nodes, 0, 4);
    if (count_given(kMemoryFields) == 0) lower_memory(Field::memory_per_node, most_memory() + 1);
    if (!request_.has(Field::time)) {
      offer({{Field::time, 60}}, kMoving) || lower(Field::time, 60, 1, 0);
    }
  }

  void change_partition() {
    const std::vector<Counted>& named = request_.items(Field::partitions);
    for (const Partition& partition : cluster_.partitions) {
      if (named.size() == 1 && named[0].name == partition.name) continue;
      if (is_too_far(kMoving) || offer_text(Field::partitions, partition.name, kMoving)) return;
    }
  }

  void change_gpu_type() {
    if (count_given(kGpuFields) == 0 || is_too_far(kMoving)) return;
    const bool typed = request_.has(Field::gpu_type) || request_.has(Field::several_gpu_types);
    if (typed && offer({{Field::gpu_type}}, kMoving)) return;
    for (const std::string& type : gpu_types()) {
      if (type != request_.text(Field::gpu_type) && offer_text(Field::gpu_type, type, kMoving))
        return;
    }
  }

  const Cluster& cluster_;
  const Request& request_;
  VariationSearch& search_;
  Variation tried_;
  // Then the host list is the layout, and sbatch takes no node count.
  const bool is_arbitrary_ =
      readers::slurm::passed_on(request_, "distribution").value_or("").starts_with("arbitrary");
};

// With what only the field gives a meaning to.
void leave_out(Field field, Request& request) {
  request.unset(field);
  if (field == Field::nodes) request.unset(Field::max_nodes);
  if (field == Field::nodelist) request.unset(Field::listed_hosts);
  if (field == Field::array) request.set_number(Field::array_tasks, 1);
  if (field == Field::switches) request.unset(Field::switch_wait);
  readers::slurm::drop_passed_option(request, field);
  if (field != Field::gpu_type) return;
  for (const Field part : {Field::several_gpu_types, Field::gpu_types, Field::gpus_by_type,
                           Field::gpus_per_node_by_type, Field::gpus_per_task_by_type,
                           Field::gpus_per_socket_by_type}) {
    request.unset(part);
  }
}

}  // namespace

bool Variation::changes_only_numbers() const {
  const Field field = changes[0].field;
  return info(field).largest > 0 && field != Field::enforce_binding && !is_passed_on(field);
}

void Variation::apply(Request& job) const {
  Request& request = component == 0 ? job : job.later_components[component - 1];
  const bool inherits = job.dialect == &Dialect::kSlurm;
  // Later components with the same limit most likely took it from this one, and take the new.
  if (const Field field = changes[0].field;
      inherits && (field == Field::time || field == Field::memory_per_node)) {
    for (Request& later : std::span(job.later_components).subspan(component)) {
      if (later.number(field) != request.number(field)) break;
      later.unset(field);
    }
  }
  for (const auto [field, value] : std::span(changes).first(size)) {
    if (value == kUnset || info(field).largest == 0) leave_out(field, request);
    if (value == kUnset) continue;
    if (field == Field::partitions) {
      for (std::string_view rest = text; !rest.empty();) {
        request.set_item(field, readers::slurm::take_until(rest, ','));
      }
    } else if (info(field).largest == 0) {
      request.set_text(field, text);
    } else {
      request.set_number(field, value);
      // Left as it was, the client's total would be matched by writing other counts.
      request.unset(Field::min_cpus);
      if (field == Field::nodes) request.set_number(Field::max_nodes, value);
      if (const std::optional<Field> flag = filled_flag_of(field)) request.unset(*flag);
    }
  }
  if (!inherits) return;
  const Request* previous = &job;
  for (Request& later : job.later_components) {
    later.inherit_fields(*std::exchange(previous, &later));
  }
}

void vary(const Cluster& cluster, const Request& job, std::uint32_t component,
          VariationSearch& search) {
  Varier(cluster, component == 0 ? job : job.later_components[component - 1], component, search)
      .run();
}

}  // namespace gpol::engine
