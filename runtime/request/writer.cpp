#include "request/writer.hpp"

#include <fmt/format.h>

#include "request/gpu_counts.hpp"
#include "request/passed_fields.hpp"
#include "request/shape.hpp"
#include "schema/option_values.hpp"
#include "schema/scan.hpp"
#include "schema/slurm_traits.hpp"
#include "support/calendar.hpp"

namespace gpol::readers::slurm {

std::string_view option_name(std::string_view word) {
  take(word, "--");
  return take_until(word, '=');
}

std::optional<std::string_view> passed_on(const Request& request, std::string_view name) {
  const auto found = std::ranges::find(request.other_options, name, option_name);
  if (found == request.other_options.end()) return std::nullopt;
  std::string_view value = *found;
  take_until(value, '=');
  return value;
}

std::vector<Counted> gpus_by_type(const Request& request, Field field) {
  const std::string type(request.text(Field::gpu_type));
  if (!request.has(field)) {
    // A type has nowhere else to stand when the GPUs follow from the tasks.
    const std::int64_t tasks_per_gpu = request.number(Field::tasks_per_gpu);
    if (field != Field::gpus || type.empty() || tasks_per_gpu <= 0 || names_gpus(request))
      return {};
    return {{type, std::max<std::int64_t>(request.number(Field::tasks), 0) / tasks_per_gpu}};
  }
  const Field by_type = *by_type_of(field);
  const std::int64_t count = request.number(field);
  if (count > 0 && request.has(Field::several_gpu_types) && request.has(by_type)) {
    return request.items(by_type);
  }
  return {{count == 0 ? "" : type, count}};
}

std::vector<Counted> other_resources(const Request& request) {
  std::vector<Counted> entries;
  for (const Counted& resource : request.items(Field::gres)) {
    const std::string prefix = resource.name + ":";
    std::vector<Counted> typed;
    std::int64_t sum = 0;
    for (const Counted& entry : request.fine_print.typed_gres) {
      if (!entry.name.starts_with(prefix)) continue;
      typed.push_back(entry);
      sum += entry.count;
    }
    // An edit changes the sum, which one type can follow and several cannot.
    if (typed.size() == 1) typed[0].count = sum = resource.count;
    if (typed.empty() || sum != resource.count) typed = {resource};
    entries.insert(entries.end(), typed.begin(), typed.end());
  }
  return entries;
}

namespace {

// In the order in which people tend to write them.
constexpr auto kWrittenFields = [] {
  std::array<Field, kFields.size() - std::ranges::count(kFields, 0, &FieldInfo::rank)> fields{};
  for (int rank = 1, next = 0; next < std::ssize(fields); ++rank) {
    for (std::uint32_t i = 0; i < kFields.size(); ++i) {
      if (kFields[i].rank == rank) fields[next++] = Field{i};
    }
  }
  return fields;
}();

// "a:2,b:1". A count of one is written only if `with_ones`.
std::string join_counted(const std::vector<Counted>& items, bool with_ones, char separator = ',') {
  std::string text;
  for (const Counted& item : items) {
    if (!text.empty()) text += separator;
    text += item.name;
    if (item.count == 1 && !with_ones) continue;
    text.append(item.name.empty() ? "" : ":").append(std::to_string(item.count));
  }
  return text;
}

std::string format_node_range(std::int64_t least, std::int64_t most, const Request& request) {
  if (least == most) return std::to_string(least);
  const std::vector<std::int64_t>& counts = request.fine_print.node_counts;
  const std::int64_t step = request.number(Field::node_step);
  if (!counts.empty() && counts.front() == least && counts.back() == most &&
      (std::ssize(counts) - 1) * step < most - least) {
    return fmt::format("{}", fmt::join(counts, ","));
  }
  if (most == kUnset) return least == 0 ? "0" : fmt::format("{}-0", least);  // no upper bound
  if (step <= 0) return fmt::format("{}-{}", least, most);
  const bool stops_short = request.slurm.has(SlurmTrait::lists_node_counts);
  return fmt::format("{}-{}:{}", least, stops_short ? most + 1 : most, step);
}

std::optional<std::string> typed_value(const Request& request, const Shape& typed, Field field) {
  const auto count = [](std::int64_t number) {
    return number == kUnset ? std::nullopt : std::optional(std::to_string(number));
  };
  switch (field) {
    case Field::nodes:
      if (typed.nodes == kUnset) return std::nullopt;
      return format_node_range(typed.nodes, typed.max_nodes, request);
    case Field::sockets_per_node:
    case Field::cores_per_socket:
    case Field::threads_per_core:
      // -B takes 0 for any, which these options refuse.
      return request.number(field) > 0 ? count(request.number(field)) : std::nullopt;
    // -B fills in 0 tasks then, which the controller takes for none given.
    case Field::tasks: return typed.tasks > 0 ? count(typed.tasks) : std::nullopt;
    case Field::tasks_per_node: return count(typed.tasks_per_node);
    case Field::tasks_per_socket: return count(typed.tasks_per_socket);
    case Field::cpus_per_task: return count(typed.cpus_per_task);
    case Field::min_cpus_per_node: return count(typed.min_cpus_per_node);
    case Field::gpus:
    case Field::gpus_per_node:
    case Field::gpus_per_socket:
    case Field::gpus_per_task: {
      const std::vector<Counted> gpus = gpus_by_type(request, field);
      return gpus.empty() ? std::nullopt : std::optional(join_counted(gpus, true));
    }
    default: return option_value(request, field);
  }
}

void write_component(const Request& request, std::vector<std::string>& words) {
  const Shape typed = typed_shape(request);
  for (const Field field : kWrittenFields) {
    if (is_passed_on(field)) {
      if (!request.has(field)) continue;
      if (auto word = unpassed_option(request, field)) words.push_back(std::move(*word));
      continue;
    }
    const std::optional<std::string> value = typed_value(request, typed, field);
    if (!value) continue;
    std::string& word = words.emplace_back("--").append(info(field).option);
    if (info(field).kind != SlotKind::Flag) word.append("=").append(*value);
  }
  if (request.has(Field::multithread_hint) && !request.has(Field::threads_per_core)) {
    // The hint would cancel these two. The count is what the client sends for it.
    const bool has_layout =
        request.has(Field::sockets_per_node) || request.has(Field::cores_per_socket);
    words.emplace_back(has_layout ? "--ntasks-per-core=65535" : "--hint=multithread");
  }
  if (request.has(Field::enforce_binding) && !passed_on(request, "gres-flags")) {
    words.emplace_back("--gres-flags=enforce-binding");
  }
  for (const std::string& word : request.other_options) {
    // A field that an edit has set since must not be overridden.
    const std::string_view name = option_name(word);
    if (request.has(Field::exclusive) && (name == "exclusive" || name == "oversubscribe")) continue;
    if (request.has(Field::exclude) && name == "exclude") continue;
    words.push_back(word);
  }
  for (const Setting& option : request.site_options) {
    words.push_back(fmt::format("--{}={}", option.name, option.value));
  }
}

}  // namespace
}  // namespace gpol::readers::slurm

namespace gpol::readers {

std::vector<std::string> to_argv(const Request& request) {
  std::vector<std::string> words;
  slurm::write_component(request, words);
  for (const Request& component : request.later_components) {
    words.emplace_back(":");
    slurm::write_component(component, words);
  }
  return words;
}

std::optional<std::string> option_value(const Request& request, Field field) {
  if (!request.has(field)) return std::nullopt;
  const FieldInfo& about = info(field);
  if (is_text(about.kind)) return std::string(request.text(field));
  if (field == Field::gres) return slurm::join_counted(slurm::other_resources(request), true);
  if (is_list(about.kind)) {
    const bool one_of = field == Field::licenses && request.fine_print.any_license;
    return slurm::join_counted(request.items(field), about.kind == SlotKind::Map,
                               one_of ? '|' : ',');
  }
  const std::int64_t number = request.number(field);
  if (about.kind == SlotKind::Flag || about.kind == SlotKind::Maybe)
    return number != 0 ? "true" : "false";
  if (about.kind == SlotKind::Date) return format_date(number, 'T');
  if (about.unit == "time") return slurm::format_time(number);
  if (about.unit.starts_with("memory")) return slurm::format_memory(number);
  return std::to_string(number - zero_of(field));
}

}  // namespace gpol::readers
