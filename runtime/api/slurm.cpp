// Carries Slurm's job descriptor across the C API.
#include <type_traits>

#include "api/handles.hpp"
#include "hosts/slurm/job_check.hpp"
#include "readers/slurm/descriptor/descriptor.hpp"

namespace gpol::api {
namespace {

using readers::slurm::Descriptor;

// Those that a policy can read, and the flags.
template <class Visit>
void for_each_member(Visit visit) {
  readers::slurm::for_each_member(visit);
  readers::slurm::for_each_passed_member(
      [&](const char* name, auto member, Field) { visit(name, member); });
  visit("bitflags", &Descriptor::bitflags);
}

// The descriptor points into `members` and `environment`.
Descriptor descriptor_of(std::span<const gpol_slurm_member> members,
                         std::vector<const char*>& environment) {
  Descriptor descriptor;
  for (const gpol_slurm_member& given : members) {
    const std::string_view name = given.name != nullptr ? given.name : "";
    if (name == "spank_job_env") environment.push_back(given.text);
    for_each_member([&]<class Type>(std::string_view known, Type Descriptor::* member) {
      if (known != name) return;
      if constexpr (std::is_pointer_v<Type>) {
        descriptor.*member = given.text;
      } else {
        descriptor.*member = static_cast<Type>(given.number);
      }
    });
  }
  descriptor.spank_job_env = environment.data();
  descriptor.spank_job_env_size = static_cast<std::uint32_t>(environment.size());
  return descriptor;
}

std::vector<gpol_slurm_member> changes_between(const Descriptor& before, const Descriptor& after,
                                               Views& views) {
  std::vector<gpol_slurm_member> changes;
  for_each_member([&]<class Type>(const char* name, Type Descriptor::* member) {
    if (before.*member == after.*member) return;
    if constexpr (std::is_pointer_v<Type>) {
      changes.push_back({name, 0, after.*member != nullptr ? views.keep(after.*member) : nullptr});
    } else {
      changes.push_back({name, static_cast<std::uint64_t>(after.*member), nullptr});
    }
  });
  changes.push_back({});
  return changes;
}

}  // namespace
}  // namespace gpol::api

bool gpol_request_set_slurm(gpol_request* request, size_t count, const gpol_slurm_member* members) {
  return gpol::api::change(request, [&] {
    std::vector<const char*> environment;
    request->id.clear();
    const gpol::engine::Policy& policy = request->loaded->policy;
    const auto job =
        gpol::api::descriptor_of({members, members != nullptr ? count : 0}, environment);
    read_descriptor(job, policy.site_options(), request->options);
    read_rare_fields(job, gpol::slurm::rare_fields_of(policy), request->options);
    return gpol::api::finish_reading(*request);
  });
}

const gpol_slurm_member* gpol_decision_slurm_changes(gpol_decision* decision, size_t count,
                                                     const gpol_slurm_member* members, int year,
                                                     int month) {
  if (gpol_decision_verdict(decision) != GPOL_ACCEPT || members == nullptr) return nullptr;
  return gpol::api::guarded<const gpol_slurm_member*>(nullptr, [&] {
    gpol::api::Views& views = gpol::api::views_of(*decision);
    std::vector<const char*> environment;
    const auto received = gpol::api::descriptor_of({members, count}, environment);
    const gpol::Request& request = views.report->request;
    gpol::api::Descriptor edited = received;
    gpol::readers::slurm::TextPool texts;
    write_descriptor(request, differences(decision->snapshot->bound.request(), request),
                     {year, month}, texts, edited);
    return views.changes.emplace_back(gpol::api::changes_between(received, edited, views)).data();
  });
}
