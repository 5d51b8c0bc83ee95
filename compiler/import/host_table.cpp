#include "import/host_table.hpp"

#include <fmt/core.h>

#include <utility>

#include "import/conf_values.hpp"
#include "import/hardware.hpp"
#include "support/input_limits.hpp"

namespace gpol::importer {

HostTable::HostTable(const SlurmConf& conf) {
  for (const Record& line : conf.nodes) {
    const Entry& list = *line.name;
    if (lower_case(list.value) == "all") list.fail("Slurm reserves that name");
    first_hosts_.push_back(hosts.size());
    for (std::string& name : conf_hosts(list, conf_text(list))) {
      if (!index_.emplace(name, hosts.size()).second) {
        const Entry& earlier = *conf.nodes[hosts[index_[name]].hardware].name;
        list.fail(fmt::format("the node {} is already defined, at {}", name, earlier.place));
      }
      hosts.push_back({.name = std::move(name), .hardware = hardware.size()});
    }
    if (hosts.size() == first_hosts_.back()) list.fail("it names no node");
    if (hosts.size() > limits::kHosts) {
      list.fail(fmt::format("the cluster has more than {} nodes, the limit", limits::kHosts));
    }
    hardware.push_back(read_hardware(line, conf.cluster));
    for (const std::string& feature : hardware.back().features) {
      hardware_with_[feature].push_back(hardware.size() - 1);
    }
  }
  first_hosts_.push_back(hosts.size());
  for (const Record& set : conf.node_sets) {
    if (index_.contains(set.name->value)) set.name->fail("a node has that name");
    if (!sets_.emplace(set.name->value, &set).second) set.name->fail("it is already defined");
  }
}

std::vector<std::size_t> HostTable::members(const Entry& nodes) {
  std::vector<std::size_t> found;
  add_list(nodes, true, found);
  return found;
}

std::vector<std::size_t> HostTable::known(const Entry& list) {
  const std::vector<std::string> names = conf_hosts(list, list.value);
  spend(list, names.size());
  std::vector<std::size_t> found;
  for (const std::string& name : names) {
    if (const auto host = index_.find(name); host != index_.end()) found.push_back(host->second);
  }
  return found;
}

void HostTable::add_list(const Entry& list, bool with_sets, std::vector<std::size_t>& found) {
  if (lower_case(list.value) == "all") {
    spend(list, hosts.size());
    for (std::size_t host = 0; host < hosts.size(); ++host) found.push_back(host);
    return;
  }
  const std::vector<std::string> names = conf_hosts(list, list.value);
  spend(list, names.size());
  constexpr std::string_view kFeature = "feature{";
  for (const std::string& name : names) {
    if (const auto host = index_.find(name); host != index_.end()) {
      found.push_back(host->second);
    } else if (const auto set = sets_.find(name); with_sets && set != sets_.end()) {
      const Settings& settings = set->second->settings;
      if (const Entry* nodes = settings.find("nodes")) add_list(*nodes, false, found);
      if (const Entry* feature = settings.find("feature")) add_feature(list, feature->value, found);
    } else if (name.starts_with(kFeature) && name.ends_with('}')) {
      add_feature(list, name.substr(kFeature.size(), name.size() - kFeature.size() - 1), found);
    } else {
      list.fail(fmt::format("no NodeName line defines {}", name));
    }
  }
}

void HostTable::add_feature(const Entry& entry, const std::string& feature,
                            std::vector<std::size_t>& found) {
  for (const std::size_t line : hardware_with_[feature]) {
    spend(entry, first_hosts_[line + 1] - first_hosts_[line]);
    for (std::size_t host = first_hosts_[line]; host < first_hosts_[line + 1]; ++host) {
      found.push_back(host);
    }
  }
}

void HostTable::spend(const Entry& entry, std::size_t names) {
  mentions_ += names;
  if (mentions_ > limits::kImportedHosts) {
    entry.fail(
        fmt::format("the host lists together pass the limit of {} names", limits::kImportedHosts));
  }
}

}  // namespace gpol::importer
