#include "request/qsub_writer.hpp"

#include <fmt/format.h>

#include <bitset>

#include "request/writer.hpp"
#include "schema/scan.hpp"
#include "support/text.hpp"

namespace gpol::readers::qsub {
namespace {

// Writes one component. Its shape is taken first, and each field that is left needs an option.
class QsubWriter {
 public:
  explicit QsubWriter(const Request& request) : request_(request) { take(Field::max_nodes); }

  std::int64_t take(Field field) {
    taken_[index(field)] = true;
    return request_.number(field);
  }
  std::string_view take_text(Field field) {
    take(field);
    return request_.text(field);
  }

  std::optional<Dialect::Options> write_rest() {
    // Without -A, the project is the account.
    if (request_.has(Field::wckey) && !request_.has(Field::account)) return std::nullopt;
    if (request_.text(Field::account) == request_.text(Field::wckey)) take(Field::account);
    // No option says these.
    for (const Field field : {Field::script, Field::arguments, Field::env, Field::submit_host})
      take(field);
    Dialect::Options options;
    for (std::uint32_t i = 0; i < kFields.size(); ++i) {
      const Field field{i};
      const bool is_asked = kFields[i].view == View::Request || kFields[i].view == View::Both;
      const std::optional<Field> filled = filled_flag_of(field);
      if (!is_asked || taken_[i] || !request_.has(field) || (filled && request_.has(*filled)))
        continue;
      const std::string option = option_for(request_, field);
      if (option.empty() || option.find("...") != std::string::npos ||
          request_.number(field) == 0) {
        return std::nullopt;
      }
      options.push_back(kFields[i].kind == SlotKind::Flag
                            ? option
                            : option + (option.starts_with("-l ") ? "=" : " ") +
                                  shell_join({value(field)}));
    }
    return options;
  }

 private:
  [[nodiscard]] std::string value(Field field) const {
    if (info(field).unit != "time") return *option_value(request_, field);
    const std::int64_t minutes = request_.number(field);
    return minutes == kUnlimited ? "INFINITY"
                                 : fmt::format("{:02}:{:02}:00", minutes / 60, minutes % 60);
  }

  const Request& request_;
  std::bitset<kFields.size()> taken_;
};

// "2:ncpus=8:ngpus=1". Chunks that are `free` share nodes; the others have a node each.
std::optional<std::string> write_chunks(const Request& request, bool free, QsubWriter& writer) {
  const std::int64_t count = request.number(Field::max_nodes);
  const std::int64_t tasks = writer.take(Field::tasks);
  if (count < 1 || tasks < 1 || tasks % count != 0 ||
      writer.take(Field::nodes) != (free ? 1 : count) ||
      (writer.take(Field::use_min_nodes) == 0 && free)) {
    return std::nullopt;
  }
  const std::int64_t processes = tasks / count;
  const std::int64_t cpus = writer.take(Field::cpus_per_task);
  const std::int64_t gpus = writer.take(free ? Field::gpus : Field::gpus_per_node);
  const std::int64_t memory = writer.take(free ? Field::memory_per_cpu : Field::memory_per_node);
  if ((!free && writer.take(Field::tasks_per_node) != processes) || (cpus < 0 && processes > 1) ||
      (free && gpus > 0 && gpus % count != 0) || memory == 0) {
    return std::nullopt;
  }
  std::string text = std::to_string(count);
  if (cpus > 0) text += fmt::format(":ncpus={}", cpus * processes);
  if (processes > 1) text += fmt::format(":mpiprocs={}", processes);
  if (gpus > 0) text += fmt::format(":ngpus={}", free ? gpus / count : gpus);
  if (request.has(Field::gpu_type))
    text += fmt::format(":gpu_type={}", writer.take_text(Field::gpu_type));
  if (memory > 0) {
    const std::int64_t each =
        free ? slurm::product(memory, std::max<std::int64_t>(cpus, 1) * processes) : memory;
    text +=
        each % 1024 == 0 ? fmt::format(":mem={}gb", each / 1024) : fmt::format(":mem={}mb", each);
  }
  const std::string_view host = writer.take_text(Field::nodelist);
  std::string_view features = writer.take_text(Field::constraint);
  if (host.find_first_of(",[") != std::string_view::npos || (!host.empty() && count > 1) ||
      features.find_first_of("|,*[(") != std::string_view::npos) {
    return std::nullopt;
  }
  if (!host.empty()) text += fmt::format(":host={}", host);
  while (!features.empty()) text += fmt::format(":{}=true", slurm::take_until(features, '&'));
  return text;
}

}  // namespace

// Each component is a kind of chunk. They have one arrangement, and all else in common.
std::optional<Dialect::Options> write_pbs(const Request& request) {
  std::optional<Dialect::Options> options;
  std::string select;
  bool any_free = false;
  bool any_scattered = false;
  for (std::size_t i = 0; i <= request.later_components.size(); ++i) {
    const Request& component = i == 0 ? request : request.later_components[i - 1];
    const bool free = component.number(Field::max_nodes) > component.number(Field::nodes);
    any_free = any_free || free;
    any_scattered = any_scattered || component.number(Field::nodes) > 1;
    QsubWriter writer(component);
    const std::optional<std::string> chunks = write_chunks(component, free, writer);
    writer.take(Field::exclusive);
    const std::optional<Dialect::Options> rest = writer.write_rest();
    if (!chunks || !rest || (i > 0 && rest != options) ||
        component.has(Field::exclusive) != request.has(Field::exclusive)) {
      return std::nullopt;
    }
    select += (i > 0 ? "+" : "") + *chunks;
    options = rest;
  }
  if ((any_free && any_scattered) || request.items(Field::partitions).size() > 1 ||
      request.number(Field::time) == kUnlimited) {
    return std::nullopt;
  }
  std::string place = any_scattered ? ":scatter" : "";
  if (request.has(Field::exclusive)) place += ":excl";
  if (!place.empty()) options->insert(options->begin(), "-l place=" + place.substr(1));
  options->insert(options->begin(), "-l " + shell_join({"select=" + select}));
  return options;
}

// The slots are the tasks, on any hosts, or else the CPUs of one task.
std::optional<Dialect::Options> write_sge(const Request& request) {
  QsubWriter writer(request);
  const bool has_tasks = !option_for(request, Field::tasks).empty();
  const std::int64_t nodes = has_tasks && !request.has(Field::nodelist) ? kUnset : 1;
  if (writer.take(Field::nodes) != nodes || request.number(Field::max_nodes) != nodes ||
      (has_tasks ? !request.has(Field::tasks) : writer.take(Field::tasks) != 1) ||
      request.text(Field::nodelist).find_first_of(",[") != std::string_view::npos) {
    return std::nullopt;
  }
  return writer.write_rest();
}

}  // namespace gpol::readers::qsub
