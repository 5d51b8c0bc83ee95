#include <fmt/core.h>

#include "readers/slurm/lists.hpp"
#include "request/problems.hpp"
#include "request/shape.hpp"
#include "schema/hostlist.hpp"
#include "schema/option_values.hpp"
#include "schema/scan.hpp"
#include "schema/slurm_traits.hpp"
#include "support/input_limits.hpp"

namespace gpol::readers::slurm {

bool read_node_counts(std::string_view list, Request& request) {
  request.fine_print.node_counts = parse_node_counts(list);
  return span_node_counts(request);
}

void read_partitions(std::string_view list, Request& request) {
  for (std::size_t entries = 0; !list.empty(); ++entries) {
    if (entries == limits::kListedNames) {
      request.problems.push_back(too_large("partitions", limits::kListedNames));
      return;
    }
    const std::string_view name = take_until(list, ',');
    if (!name.empty()) request.set_item(Field::partitions, name);
  }
  if (!request.has(Field::partitions) && !request.slurm.has(SlurmTrait::empty_partition)) {
    refuse(request, rules::kBadValue, "--partition names no partition",
           "name one, or leave the option out");
  }
}

void read_licenses(std::string_view list, Request& request) {
  request.fine_print.any_license = list.find('|') != std::string_view::npos;
  if (request.fine_print.any_license && list.find_first_of(",;") != std::string_view::npos) {
    refuse(request, rules::kBadValue, "--licenses cannot mix `,` (all of) and `|` (one of)");
    return;
  }
  for (std::size_t entries = 0; !list.empty(); ++entries) {
    if (entries == limits::kListedNames) {
      request.problems.push_back(too_large("licences", limits::kListedNames));
      return;
    }
    const std::string_view entry = list.substr(0, list.find_first_of(",;|"));
    list.remove_prefix(std::min(list.size(), entry.size() + 1));
    if (entry.empty()) continue;
    const std::string_view name = entry.substr(0, entry.find_first_of(":="));
    std::string_view rest = name == entry ? "1" : entry.substr(name.size() + 1);
    const std::int64_t count = take_number(rest).value_or(0);
    if (name.empty() || std::ranges::any_of(name, is_space) || count < 0 || !rest.empty()) {
      refuse(request, rules::kBadValue,
             fmt::format("{} in --licenses is not a licence", backquoted(entry)),
             "write NAME or NAME:COUNT, with commas and no spaces between licences");
      return;
    }
    const std::int64_t earlier = count_of(request.items(Field::licenses), name);
    request.set_item(Field::licenses, name, std::min(earlier + count, kMax31));
  }
}

void read_array(std::string_view indices, Request& request) {
  if (indices.empty()) return;
  request.set_text(Field::array, indices);
  const std::optional<std::int64_t> tasks = count_array_tasks(indices);
  if (!tasks) {
    refuse(request, rules::kBadValue,
           fmt::format("{} is not a list of array indices", backquoted(indices)),
           "write rising ranges from 0 to 4000000, such as --array=0-15, 1,3,5 or 0-15:4%2");
  } else if (*tasks > static_cast<std::int64_t>(limits::kArrayIndices)) {
    request.problems.push_back(too_large("array indices", limits::kArrayIndices));
  } else {
    request.set_number(Field::array_tasks, *tasks);
  }
}

void set_site_option(std::string_view name, std::string_view value, Request& request) {
  const auto earlier = std::ranges::find(request.site_options, name, &Setting::name);
  if (earlier == request.site_options.end()) {
    request.site_options.push_back({std::string(name), std::string(value)});
  } else {
    earlier->value = value;
  }
}

void read_hosts(std::string_view list, Field field, Request& request) {
  if (list.empty()) return;
  request.set_text(field, list);
  const Hosts hosts = expand_hosts(list);
  if (hosts.error.empty()) return;
  refuse(request, rules::kBadValue,
         fmt::format("{} in --{} is not a host list: {}", backquoted(list), info(field).option,
                     hosts.error),
         "write names and ranges, such as n[01-04,07],m1");
}

}  // namespace gpol::readers::slurm
