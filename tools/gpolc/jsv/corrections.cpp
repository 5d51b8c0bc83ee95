#include "jsv/corrections.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "readers/sge/resources.hpp"
#include "schema/hostlist.hpp"

namespace gpol::jsv {
namespace {

using readers::sge::list_items;
using readers::sge::Role;

void append_item(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ",").append(item);
}

class Corrector {
 public:
  Corrector(const engine::Report& report, Ruling& ruling)
      : final_(report.request),
        placed_(report.candidates.front()),
        ruling_(ruling),
        job_(ruling.corrected) {}

  // Slots come first, since memory is counted for each of them.
  void apply(const std::vector<engine::FieldEdit>& edits) {
    for (const bool slots : {true, false}) {
      for (const engine::FieldEdit& edit : edits) {
        if (is_about_slots(edit.field) != slots) continue;
        if (!(slots ? set_slots() : set(edit.field))) {
          ruling_.messages.push_back(
              fmt::format("the policy's change to {} was not made: this job has no such setting",
                          kFields[index(edit.field)].name));
        }
      }
    }
  }

  // Gives every resource of the role this value, or removes them if it is empty.
  void set_resource(Role role, std::string_view value) {
    std::string list;
    bool present = false;
    for (const std::string_view item : list_items(job_["l_hard"])) {
      const std::string name = readers::sge::parse_resource(item).name;
      const bool ours = readers::sge::role_of(name) == role;
      present = present || ours;
      if (!ours) append_item(list, item);
      if (ours && !value.empty()) append_item(list, fmt::format("{}={}", name, value));
    }
    if (!present && !value.empty()) {
      append_item(list, fmt::format("{}={}", readers::sge::usual_name(role), value));
    }
    job_["l_hard"] = list;
  }

  // Grid Engine has no default queue, and would run a job that names none anywhere.
  void keep_to_queues(const std::vector<engine::Placement>& candidates) {
    std::vector<std::string> passed;
    for (const engine::Placement& each : candidates) {
      if (std::ranges::count(passed, each.partition) == 0) passed.push_back(each.partition);
    }
    if (job_["q_hard"].empty()) job_["q_hard"] = "*";
    for (const char* name : {"q_hard", "masterq"}) {
      std::string list;
      for (const std::string_view item : list_items(job_[name])) {
        const std::string_view queue = item.substr(0, item.find('@'));
        for (const std::string& each : passed) {
          if (queue == "*" || queue == each)
            append_item(list, each + std::string(item.substr(queue.size())));
        }
      }
      job_[name] = list;
    }
    if (job_["q_hard"].empty()) job_["q_hard"] = job_["masterq"];
  }

  // A host may be known by its short name or with its domain.
  void keep_off_hosts() {
    std::string hosts;
    for (const std::string& host : expand_hosts(final_.text(Field::exclude)).names) {
      hosts += fmt::format("|{0}|{0}.*", host);
    }
    if (hosts.empty()) return;
    std::string expression = "!(" + hosts.substr(1) + ")";
    for (const std::string_view item : list_items(job_["l_hard"])) {
      const Setting resource = readers::sge::parse_resource(item);
      if (readers::sge::role_of(resource.name) != Role::Host) continue;
      if (resource.value.ends_with(expression)) return;
      expression = fmt::format("({})&{}", resource.value, expression);
    }
    set_resource(Role::Host, expression);
  }

 private:
  static bool is_about_slots(Field field) {
    return field == Field::tasks || field == Field::tasks_per_node ||
           field == Field::tasks_per_gpu || field == Field::cpus_per_task ||
           field == Field::cpus_per_gpu;
  }

  bool set_slots() {
    if (job_["pe_name"].empty()) return placed_.asked.cpus == 1;
    job_["pe_min"] = job_["pe_max"] = std::to_string(placed_.asked.cpus);
    return true;
  }

  bool set(Field field) {
    const auto text = [&](const char* name) { job_[name] = final_.text(field); };
    switch (field) {
      case Field::time: set_resource(Role::HardTime, time_limit()); break;
      case Field::gpus:
      case Field::gpus_per_node:
      case Field::gpus_per_task:
      case Field::gpus_per_socket:
        set_resource(Role::Gpus, placed_.asked.gpus == 0 ? "" : std::to_string(placed_.asked.gpus));
        break;
      case Field::memory_per_node:
      case Field::memory_per_cpu:
      case Field::memory_per_gpu: set_resource(Role::Memory, slot_memory()); break;
      case Field::exclusive: set_resource(Role::Exclusive, final_.has(field) ? "TRUE" : ""); break;
      case Field::account: text("A"); break;
      case Field::wckey: text("P"); break;
      case Field::mail_user: text("M"); break;
      case Field::gpu_type: break;  // narrowing writes it too, so the caller compares it
      default: return false;
    }
    return true;
  }

  [[nodiscard]] std::string time_limit() const {
    if (!final_.has(Field::time)) return "";
    const std::int64_t minutes = final_.number(Field::time);
    return minutes == kUnlimited ? "INFINITY" : std::to_string(minutes * 60);
  }

  std::string slot_memory() {
    if (!final_.has(Field::memory_per_node) && !final_.has(Field::memory_per_cpu) &&
        !final_.has(Field::memory_per_gpu)) {
      return "";
    }
    const std::int64_t slots =
        job_["pe_name"].empty() ? 1 : std::max<std::int64_t>(placed_.asked.cpus, 1);
    return fmt::format("{}M", std::max<std::int64_t>(placed_.asked.memory_mib / slots, 1));
  }

  const Request& final_;
  const engine::Placement& placed_;
  Ruling& ruling_;
  Parameters& job_;
};

}  // namespace

void correct(const Request& asked, const engine::Report& report, Ruling& ruling) {
  Corrector corrector(report, ruling);
  corrector.apply(report.edits);
  const std::string_view type = report.request.text(Field::gpu_type);
  if (type != asked.text(Field::gpu_type)) corrector.set_resource(Role::GpuType, type);
  corrector.keep_to_queues(report.candidates);
  if (!asked.has(Field::nodelist)) corrector.keep_off_hosts();
}

}  // namespace gpol::jsv
