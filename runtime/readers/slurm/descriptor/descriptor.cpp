#include "readers/slurm/descriptor/descriptor.hpp"

#include "readers/slurm/descriptor/descriptor_fields.hpp"
#include "readers/slurm/lists.hpp"
#include "request/problems.hpp"
#include "request/shape.hpp"
#include "schema/scan.hpp"
#include "schema/slurm_traits.hpp"

namespace gpol::readers::slurm {
namespace {

template <typename Number>
std::int64_t unless_unset(Number value) {
  return is_set(value) ? std::int64_t{value} : kUnset;
}

Shape shape_of(const Descriptor& job) {
  const auto count = [](std::uint32_t value) { return std::min(unless_unset(value), kMax31); };
  return {.nodes = count(job.min_nodes),
          .max_nodes = job.max_nodes == 0 ? kUnset : count(job.max_nodes),
          .tasks = job.num_tasks == 0 ? kUnset : count(job.num_tasks),
          .tasks_per_node = unless_unset(job.ntasks_per_node),
          .tasks_per_socket = unless_unset(job.ntasks_per_socket),
          .cpus_per_task = unless_unset(job.cpus_per_task),
          .min_cpus_per_node = unless_unset(job.pn_min_cpus),
          .min_cpus = job.min_cpus == Descriptor::kNoValue32 ? 1 : count(job.min_cpus),
          .tasks_set = (job.bitflags & Descriptor::kTasksSet) != 0,
          .cpus_set = (job.bitflags & Descriptor::kCpusSet) != 0};
}

void read_descriptor_numbers(const Descriptor& job, Request& request) {
  request.set_number(Field::sockets_per_node, unless_unset(job.sockets_per_node));
  request.set_number(Field::cores_per_socket, unless_unset(job.cores_per_socket));
  request.set_number(Field::threads_per_core, unless_unset(job.threads_per_core));
  request.set_number(Field::tasks_per_gpu, unless_unset(job.ntasks_per_tres));
  if (job.ntasks_per_core != kMax16) {
    request.set_number(Field::tasks_per_core, unless_unset(job.ntasks_per_core));
  } else if (!request.has(Field::threads_per_core)) {
    request.set_number(Field::multithread_hint, 1);
  }
  // Not every client turns a limit of zero into the marker for none.
  const auto minutes = [](std::uint32_t time) {
    return time == 0 ? kUnlimited : unless_unset(time);
  };
  request.set_number(Field::time, minutes(job.time_limit));
  if (job.time_min != 0) request.set_number(Field::time_min, minutes(job.time_min));
  request.set_number(Field::het_index, unless_unset(job.het_job_offset));
  if (job.pn_min_memory != Descriptor::kNoValue64) {
    const bool per_cpu = (job.pn_min_memory & Descriptor::kMemoryPerCpu) != 0;
    request.set_number(per_cpu ? Field::memory_per_cpu : Field::memory_per_node,
                       static_cast<std::int64_t>(job.pn_min_memory & ~Descriptor::kMemoryPerCpu));
  }
}

void read_descriptor_flags(const Descriptor& job, Request& request) {
  const auto flag = [&request](Field field, bool on) { request.set_number(field, on ? 1 : 0); };
  flag(Field::overcommit, unless_unset(job.overcommit) > 0);
  flag(Field::enforce_binding, (job.bitflags & Descriptor::kEnforceBinding) != 0);
  flag(Field::use_min_nodes, (job.bitflags & Descriptor::kUseMinNodes) != 0);
  // A job that sets cores aside gets whole nodes.
  const bool exclusive = job.shared == 0 || is_set(job.core_spec);
  flag(Field::exclusive, exclusive);
  constexpr auto kSharing = std::to_array<std::string_view>(
      {"--oversubscribe", "--exclusive=user", "--exclusive=mcs", "--exclusive=topo"});
  if (!exclusive && job.shared <= kSharing.size()) {
    request.other_options.emplace_back(kSharing[job.shared - 1]);
  }
  if ((job.bitflags & Descriptor::kDisableBinding) != 0) {
    request.other_options.emplace_back("--gres-flags=disable-binding");
  }
}

// From "gpu:closest" or "gres/gpu:closest+gres/nic:none".
void read_gpu_setting(std::string_view list, Field field, Request& request) {
  while (!list.empty()) {
    std::string_view entry = list.substr(0, list.find_first_of("+;"));
    list.remove_prefix(std::min(list.size(), entry.size() + 1));
    take_gres_prefix(entry);
    if (take(entry, "gpu:") && !entry.empty()) request.set_text(field, entry);
  }
}

// The binding that the client adds to --gpus-per-task is not the user's.
void read_binding(std::string_view list, Request& request) {
  read_gpu_setting(list, Field::gpu_bind, request);
  std::string_view binding = request.text(Field::gpu_bind);
  if (request.slurm.has(SlurmTrait::binds_gpus_per_task) && take(binding, "per_task:") &&
      take_number(binding) == request.number(Field::gpus_per_task) && binding.empty()) {
    request.unset(Field::gpu_bind);
  }
}

void read_descriptor_lists(const Descriptor& job, Request& request) {
  if (job.partition != nullptr) read_partitions(job.partition, request);
  for (const TextMember& each : kPerGpuTexts) {
    if (job.*each.member != nullptr) request.set_number(each.field, read_per_gpu(job.*each.member));
  }
  for (const TextMember& tres : kTresTexts) {
    if (job.*tres.member == nullptr) continue;
    const OtherTres other = read_tres(job.*tres.member, tres.field, request);
    if (!other.entries.empty()) warn_unread_tres(other.entries, request);
  }
  if (job.tres_bind != nullptr) read_binding(job.tres_bind, request);
  if (job.job_size_str != nullptr) read_node_counts(job.job_size_str, request);
  if (job.tres_freq != nullptr) read_gpu_setting(job.tres_freq, Field::gpu_freq, request);
  if (job.array_inx != nullptr) read_array(job.array_inx, request);
  if (job.licenses != nullptr) read_licenses(job.licenses, request);
  if (job.req_nodes != nullptr) read_hosts(job.req_nodes, Field::nodelist, request);
  if (job.exc_nodes != nullptr) read_hosts(job.exc_nodes, Field::exclude, request);
}

// A SPANK option arrives as _SLURM_SPANK_OPTION_PLUGIN_NAME=VALUE. Either name may hold an
// underscore, so the longest that fits is taken.
void read_spank_options(const Descriptor& job, std::span<const std::string> site_options,
                        Request& request) {
  for (const char* const variable : job.variables()) {
    std::string_view value = view_of(variable);
    if (!take(value, "_SLURM_SPANK_OPTION_")) continue;
    const std::string_view key = take_until(value, '=');
    std::string_view best;
    for (const std::string& name : site_options) {
      const bool fits = key.size() > name.size() && key.ends_with(name) &&
                        key[key.size() - name.size() - 1] == '_';
      if (fits && name.size() > best.size()) best = name;
    }
    // Slurm writes "(null)" for a flag that was given without a value.
    if (!best.empty()) set_site_option(best, value == "(null)" ? "true" : value, request);
  }
}

}  // namespace

void read_descriptor(const Descriptor& descriptor, SiteOptions site_options, Request& request) {
  request.clear();
  request.slurm = site_options.slurm;
  request.set_number(Field::array_tasks, 1);
  for (const TextMember& text : kPlainTexts) {
    const std::string_view value = view_of(descriptor.*text.member);
    if (!value.empty()) request.set_text(text.field, value);
  }
  read_descriptor_numbers(descriptor, request);
  read_descriptor_flags(descriptor, request);
  read_descriptor_lists(descriptor, request);
  if (!site_options.names.empty()) read_spank_options(descriptor, site_options.names, request);
  Shape sent = shape_of(descriptor);
  // A client that names a cluster leaves these sums to the controller, which does them later.
  if (Shape filled = sent; request.has(Field::clusters) && !fill_from_gpus(filled, request)) {
    sent = filled;
  }
  store_shape(sent, request);
  if (descriptor.job_size_str != nullptr) settle_node_counts(request);
  check_node_count(request);
}

}  // namespace gpol::readers::slurm
