#include <fmt/core.h>

#include <limits>

#include "readers/slurm/descriptor/descriptor.hpp"
#include "readers/slurm/descriptor/descriptor_fields.hpp"
#include "readers/slurm/lists.hpp"
#include "readers/submission.hpp"
#include "request/shape.hpp"
#include "request/writer.hpp"

namespace gpol::readers::slurm {
namespace {

// A value too large for the member stays below the two markers.
template <typename Number>
void write_count(Number& member, std::int64_t value) {
  constexpr std::int64_t kMarker = std::numeric_limits<Number>::max() - 1;
  member = static_cast<Number>(value == kUnset ? kMarker : std::min(value, kMarker - 1));
}

void write_flag(std::uint64_t& bitflags, std::uint64_t flag, bool on) {
  bitflags = on ? bitflags | flag : bitflags & ~flag;
}

// Whether anything differs that the client's sums depend on.
bool changes_counts(const Request& before, const Request& after) {
  constexpr std::array kCounted{Field::nodes,
                                Field::max_nodes,
                                Field::tasks,
                                Field::tasks_per_node,
                                Field::tasks_per_gpu,
                                Field::cpus_per_task,
                                Field::cpus_per_gpu,
                                Field::threads_per_core,
                                Field::gpus,
                                Field::gpus_per_node,
                                Field::gpus_per_task,
                                Field::gpus_per_socket,
                                Field::nodes_filled,
                                Field::tasks_filled,
                                Field::tasks_per_node_filled,
                                Field::cpus_per_task_filled};
  return std::ranges::any_of(kCounted,
                             [&](Field f) { return before.number(f) != after.number(f); });
}

void write_shape(const Request& request, Descriptor& job) {
  Shape shape = typed_shape(request);
  fill_tasks(shape, request);
  // If the edits conflict, the values stand as they are and the controller has the last word.
  if (fill_from_gpus(shape, request)) shape = stored_shape(request);
  write_count(job.min_nodes, shape.nodes);
  write_count(job.max_nodes, shape.max_nodes);
  write_count(job.num_tasks, shape.tasks);
  write_count(job.ntasks_per_node, shape.tasks_per_node);
  write_count(job.ntasks_per_socket, shape.tasks_per_socket);
  write_count(job.cpus_per_task, shape.cpus_per_task);
  write_count(job.pn_min_cpus, shape.min_cpus_per_node);
  write_count(job.min_cpus, shape.min_cpus);
  write_flag(job.bitflags, Descriptor::kTasksSet, shape.tasks_set);
  write_flag(job.bitflags, Descriptor::kCpusSet, shape.cpus_set);
}

void write_numbers(const Request& before, const Request& after, Descriptor& job) {
  const auto differs = [&](Field field) { return before.number(field) != after.number(field); };
  if (changes_counts(before, after)) write_shape(after, job);
  if (differs(Field::tasks_per_gpu)) {
    write_count(job.ntasks_per_tres, after.number(Field::tasks_per_gpu));
  }
  if (differs(Field::threads_per_core) || differs(Field::multithread_hint)) {
    write_count(job.threads_per_core, after.number(Field::threads_per_core));
    write_count(job.ntasks_per_core, after.number(Field::tasks_per_core));
    if (after.has(Field::multithread_hint) && !after.has(Field::threads_per_core)) {
      job.ntasks_per_core = kMax16;
    }
  }
  if (differs(Field::time)) {
    write_count(job.time_limit, after.number(Field::time));
    if (after.number(Field::time) == kUnlimited) job.time_limit = kUnlimited;
  }
  if (differs(Field::time_min)) write_count(job.time_min, after.number(Field::time_min));
  if (differs(Field::memory_per_node) || differs(Field::memory_per_cpu)) {
    const auto size = [&after](Field f) { return static_cast<std::uint64_t>(after.number(f)); };
    job.pn_min_memory = after.has(Field::memory_per_node) ? size(Field::memory_per_node)
                        : after.has(Field::memory_per_cpu)
                            ? size(Field::memory_per_cpu) | Descriptor::kMemoryPerCpu
                            : Descriptor::kNoValue64;
  }
  if (differs(Field::exclusive)) {
    job.shared = after.has(Field::exclusive) ? 0 : Descriptor::kNoValue16;
  }
  write_flag(job.bitflags, Descriptor::kUseMinNodes, after.has(Field::use_min_nodes));
}

std::string_view gres_prefix(Release release) {
  return release < Release{21, 8} ? "" : release < Release{23, 11} ? "gres:" : "gres/";
}

// The entries of one tres_per_* member that fields hold.
std::vector<Counted> held_resources(const Request& request, Field field) {
  std::vector<Counted> entries = gpus_by_type(request, field);
  for (Counted& entry : entries) entry.name.insert(0, entry.name.empty() ? "gpu" : "gpu:");
  if (field == Field::gpus_per_node) {
    for (Counted& other : other_resources(request)) entries.push_back(std::move(other));
  }
  return entries;
}

// The GPUs that --ntasks-per-gpu stands for where none are named; else 0.
std::int64_t implied_gpus(const Request& request) {
  const std::int64_t tasks_per_gpu = request.number(Field::tasks_per_gpu);
  if (tasks_per_gpu <= 0 || names_gpus(request) || request.has(Field::gpu_type)) return 0;
  return std::max<std::int64_t>(request.number(Field::tasks), 0) / tasks_per_gpu;
}

}  // namespace

EditedDescriptor::EditedDescriptor(const Descriptor& received, Request edited, Release release)
    : fields_(received) {
  Request before;
  read_descriptor(received, {}, before);
  write_numbers(before, edited, fields_);
  if (changes_counts(before, edited)) rederive(edited);
  write_texts(before, edited);
  write_resources(before, edited, release);
}

void EditedDescriptor::write_texts(const Request& before, const Request& after) {
  const auto write = [&](const TextMember& text) {
    if (!before.has(text.field) && !after.has(text.field)) return;
    std::optional<std::string> value = option_value(after, text.field);
    if (value == option_value(before, text.field)) return;
    write_flag(fields_.bitflags, text.default_flag, !value);
    fields_.*text.member = keep(std::move(value).value_or(""));
  };
  std::ranges::for_each(kPlainTexts, write);
  write({&Descriptor::partition, Field::partitions, Descriptor::kDefaultPartition});
  write({&Descriptor::licenses, Field::licenses});
  write({&Descriptor::exc_nodes, Field::exclude});
}

void EditedDescriptor::write_resources(const Request& before, const Request& after,
                                       Release release) {
  const std::string_view prefix = gres_prefix(release);
  for (const TextMember& tres : kTresTexts) {
    std::vector<Counted> entries = held_resources(after, tres.field);
    // The controller forgets ntasks_per_tres, so an update would see a job without GPUs.
    if (tres.field == Field::gpus && implied_gpus(after) > 0) {
      entries = {{"gpu", implied_gpus(after)}};
    }
    const bool per_task = tres.field == Field::gpus_per_task;
    const bool lists_cpus = per_task && release >= Release{23, 11};
    const std::int64_t cpus = stored_shape(after).cpus_set ? after.number(Field::cpus_per_task) : 0;
    const bool same_cpus =
        before.number(Field::cpus_per_task) == after.number(Field::cpus_per_task);
    if (entries == held_resources(before, tres.field) && (same_cpus || !lists_cpus)) continue;
    Request ignored;
    std::string text = read_tres(view_of(fields_.*tres.member), tres.field, ignored).entries;
    const auto append = [&](std::string_view kind, std::string_view name, std::int64_t count) {
      text += fmt::format("{}{}{}{}{}", text.empty() ? "" : ",", kind, name,
                          per_task && release >= Release{24, 5} ? '=' : ':', count);
    };
    if (lists_cpus && cpus > 0) append("", "cpu", cpus);
    for (const Counted& entry : entries) append(prefix, entry.name, entry.count);
    fields_.*tres.member = keep(std::move(text));
  }
  for (const TextMember& each : {TextMember{&Descriptor::cpus_per_tres, Field::cpus_per_gpu},
                                 TextMember{&Descriptor::mem_per_tres, Field::memory_per_gpu}}) {
    const std::int64_t number = after.number(each.field);
    if (number == before.number(each.field)) continue;
    fields_.*each.member = keep(number == kUnset ? "" : fmt::format("{}gpu:{}", prefix, number));
  }
}

const char* EditedDescriptor::keep(std::string text) {
  return text.empty() ? nullptr : texts_.emplace_back(std::move(text)).c_str();
}

}  // namespace gpol::readers::slurm
