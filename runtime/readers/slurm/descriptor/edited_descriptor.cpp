#include <fmt/format.h>

#include <limits>

#include "readers/slurm/descriptor/descriptor.hpp"
#include "readers/slurm/descriptor/descriptor_fields.hpp"
#include "readers/slurm/lists.hpp"
#include "readers/submission.hpp"
#include "request/shape.hpp"
#include "request/writer.hpp"
#include "schema/slurm_traits.hpp"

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

// What the client's sums depend on.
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
                              Field::min_cpus,
                              Field::min_cpus_per_node,
                              Field::nodes_filled,
                              Field::tasks_filled,
                              Field::tasks_per_node_filled,
                              Field::cpus_per_task_filled};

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

void write_numbers(const Request& after, const FieldSet& changed, Descriptor& job) {
  const auto differs = [&](Field field) { return changed[index(field)]; };
  if (has_any(changed, kCounted)) write_shape(after, job);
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
  if (differs(Field::time_min)) {
    write_count(job.time_min, after.number(Field::time_min));
    if (after.number(Field::time_min) == kUnlimited) job.time_min = kUnlimited;
  }
  if (differs(Field::enforce_binding)) {
    write_flag(job.bitflags, Descriptor::kEnforceBinding, after.has(Field::enforce_binding));
    if (after.has(Field::enforce_binding)) job.bitflags &= ~Descriptor::kDisableBinding;
  }
  if (differs(Field::memory_per_node) || differs(Field::memory_per_cpu)) {
    const auto size = [&after](Field f) { return static_cast<std::uint64_t>(after.number(f)); };
    job.pn_min_memory = after.has(Field::memory_per_node) ? size(Field::memory_per_node)
                        : after.has(Field::memory_per_cpu)
                            ? size(Field::memory_per_cpu) | Descriptor::kMemoryPerCpu
                            : Descriptor::kNoValue64;
  }
  if (differs(Field::exclusive)) {
    job.shared = after.has(Field::exclusive) ? 0 : Descriptor::kNoValue16;
    job.core_spec = Descriptor::kNoValue16;
  }
  write_flag(job.bitflags, Descriptor::kUseMinNodes, after.has(Field::use_min_nodes));
}

std::string_view gres_prefix(SlurmRelease release) {
  return release.has(SlurmTrait::gres_slash)   ? "gres/"
         : release.has(SlurmTrait::gres_colon) ? "gres:"
                                               : "";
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

void replace(const char*& member, const std::string& text) {
  if (text != view_of(member)) member = text.empty() ? nullptr : text.c_str();
}

void write_text(const Request& request, const TextMember& to, std::string& text, Descriptor& job) {
  if (to.field == Field::partitions) {
    for (const Counted& item : request.items(to.field)) append_entry(text, item.name);
  } else {
    text = option_value(request, to.field).value_or("");
  }
  write_flag(job.bitflags, to.default_flag, !request.has(to.field));
  replace(job.*to.member, text);
}

[[gnu::cold]] void write_node_counts(const Request& request, std::string& text, Descriptor& job) {
  replace(job.job_size_str, text = fmt::to_string(fmt::join(request.fine_print.node_counts, ",")));
}

// What decides the tres_per_* members.
constexpr std::array kListed{
    Field::gpus,         Field::gpus_per_node, Field::gpus_per_socket, Field::gpus_per_task,
    Field::gpu_type,     Field::gres,          Field::cpus_per_task,   Field::cpus_per_task_filled,
    Field::cpus_per_gpu, Field::memory_per_gpu};

// The client binds each task to as many GPUs as it asks for, unless told otherwise.
void write_binding(const Request& request, std::int64_t was, std::string_view prefix,
                   std::string& text, Descriptor& job) {
  const auto implied = [&](std::int64_t gpus) {
    return gpus > 0 ? fmt::format("{}gpu:per_task:{}", prefix, gpus) : "";
  };
  if (view_of(job.tres_bind) != implied(was)) return;
  replace(job.tres_bind, text = implied(request.number(Field::gpus_per_task)));
}

[[gnu::cold]] void write_resources(const Request& request, const FieldSet& changed,
                                   SlurmRelease release, TextPool& texts, Descriptor& job) {
  const std::string_view prefix = gres_prefix(release);
  for (const TextMember& tres : kTresTexts) {
    std::vector<Counted> entries = held_resources(request, tres.field);
    // The controller forgets ntasks_per_tres, so an update would see a job without GPUs.
    if (tres.field == Field::gpus && implied_gpus(request) > 0) {
      entries = {{"gpu", implied_gpus(request)}};
    }
    Request listed;
    OtherTres other = read_tres(view_of(job.*tres.member), tres.field, listed);
    const bool per_task = tres.field == Field::gpus_per_task;
    const bool lists_cpus = per_task && release.has(SlurmTrait::lists_cpus_per_task);
    const std::int64_t cpus = lists_cpus && stored_shape(request).cpus_set
                                  ? request.number(Field::cpus_per_task)
                                  : kUnset;
    if (entries == held_resources(listed, tres.field) && cpus == other.cpus) continue;
    std::string& text = texts.next() = std::move(other.entries);
    const auto append = [&](std::string_view kind, std::string_view name, std::int64_t count) {
      const char sign = per_task && release.has(SlurmTrait::per_task_equals) ? '=' : ':';
      append_entry(text, fmt::format("{}{}{}{}", kind, name, sign, count));
    };
    if (cpus > 0) append("", "cpu", cpus);
    for (const Counted& entry : entries) append(prefix, entry.name, entry.count);
    replace(job.*tres.member, text);
    if (per_task && release.has(SlurmTrait::binds_gpus_per_task) && changed[index(tres.field)]) {
      write_binding(request, listed.number(tres.field), prefix, texts.next(), job);
    }
  }
  for (const TextMember& each : kPerGpuTexts) {
    if (!changed[index(each.field)]) continue;
    std::string& text = texts.next();
    if (request.has(each.field)) text = fmt::format("{}gpu:{}", prefix, request.number(each.field));
    replace(job.*each.member, text);
  }
}

// Whether an update leaves the job the entries that its lists give no count for.
[[gnu::cold]] bool adds_to_lists(const Descriptor& asked, const Descriptor& job,
                                 SlurmRelease release) {
  if (!release.has(SlurmTrait::update_replaces_gres)) return true;
  return !release.has(SlurmTrait::update_removes_gres) &&
         std::ranges::none_of(kTresTexts, [&](const TextMember& each) {
           return names_gres(view_of((is_set(asked.*each.member) ? asked : job).*each.member));
         });
}

}  // namespace

void write_descriptor(const Request& request, const FieldSet& changed, SlurmRelease release,
                      TextPool& texts, Descriptor& job) {
  write_numbers(request, changed, job);
  const auto write = [&](const TextMember& text) {
    if (changed[index(text.field)]) write_text(request, text, texts.next(), job);
  };
  std::ranges::for_each(kPlainTexts, write);
  write({&Descriptor::partition, Field::partitions, Descriptor::kDefaultPartition});
  write({&Descriptor::licenses, Field::licenses});
  write({&Descriptor::exc_nodes, Field::exclude});
  if (job.job_size_str != nullptr && has_any(changed, kCounted)) {
    write_node_counts(request, texts.next(), job);
  }
  if (has_any(changed, kListed) || request.has(Field::tasks_per_gpu)) {
    write_resources(request, changed, release, texts, job);
  }
  if ((changed & fields_between(Field::output, Field::oversubscribe)).any()) {
    write_rare_fields(request, changed, texts, job);
  }
}

bool spell_out_resources(Descriptor& asked, const Descriptor* job, SlurmRelease release,
                         TextPool& texts) {
  const std::string_view prefix = gres_prefix(release);
  const bool adds = job != nullptr && adds_to_lists(asked, *job, release);
  bool changed = false;
  const auto spell_out = [&](const TextMember& list) {
    if (asked.*list.member == nullptr) return;
    const std::string_view given = asked.*list.member;
    // Even a release that adds to a list clears an empty one, but for these two.
    const bool clears = given.empty() && !release.has(SlurmTrait::update_replaces_gres) &&
                        list.field != Field::gpus_per_task && list.field != Field::gpus_per_socket;
    const std::string_view kept = adds && !clears ? view_of(job->*list.member) : "";
    if (kept.empty() && is_spelled(given, prefix)) return;
    const std::string& text = texts.next() = spell_tres(kept, given, prefix);
    if (text.empty()) return;
    asked.*list.member = text.c_str();
    changed = true;
  };
  std::ranges::for_each(kTresTexts, spell_out);
  std::ranges::for_each(kPerGpuTexts, spell_out);
  return changed;
}

}  // namespace gpol::readers::slurm
