// Compares host by host, since the two sides may group and name their classes differently.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "drift/difference.hpp"
#include "import/gpol_text.hpp"
#include "schema/hostlist.hpp"

namespace gpol::drift {
namespace {

using HostNames = std::vector<std::string>;
using Counts = std::map<std::string, std::int64_t>;

std::unordered_map<std::string_view, std::size_t> classes_by_host(const Cluster& cluster) {
  std::unordered_map<std::string_view, std::size_t> classes;
  for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
    for (const std::string& host : cluster.nodes[i].host_names) classes[host] = i;
  }
  return classes;
}

Counts counts_of(const std::vector<Counted>& items, bool named = true) {
  Counts counts;
  for (const Counted& item : items) {
    if (item.count > 0) counts[named ? item.name : ""] += item.count;
  }
  return counts;
}

std::string counts_text(const Counts& counts) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : counts) {
    parts.push_back(fmt::format("{}{}{}", name, name.empty() ? "" : ":", count));
  }
  return fmt::to_string(fmt::join(parts, ","));
}

bool covers(const Counts& all, const Counts& part) {
  return std::ranges::all_of(part, [&](const auto& item) {
    return all.contains(item.first) && all.at(item.first) >= item.second;
  });
}

class HostComparer {
 public:
  HostComparer(const Cluster& policy, const Cluster& slurm) : policy_(policy), slurm_(slurm) {}

  void run(Differences& found) {
    const auto in_policy = classes_by_host(policy_);
    const auto in_slurm = classes_by_host(slurm_);
    std::map<std::pair<std::size_t, std::size_t>, HostNames> pairs;
    HostNames added;
    HostNames unused;
    for (std::size_t i = 0; i < slurm_.nodes.size(); ++i) {
      HostNames& unknown = slurm_.partitions_with(i).empty() ? unused : added;
      for (const std::string& host : slurm_.nodes[i].host_names) {
        const auto known = in_policy.find(host);
        (known == in_policy.end() ? unknown : pairs[{known->second, i}]).push_back(host);
      }
    }
    HostNames retired;
    for (const NodeClass& node : policy_.nodes) {
      if (node.host_names.empty()) {
        found.push_back({.kind = "host",
                         .setting = "hosts",
                         .policy = node.name,
                         .message = fmt::format("node class {}: it has no `hosts`, so it cannot be "
                                                "compared, nor a job kept off it",
                                                node.name)});
      }
      for (const std::string& host : node.host_names) {
        if (!in_slurm.contains(host)) retired.push_back(host);
      }
    }
    add_lone(found, added, false, "no rule keeps jobs off");
    add_lone(found, unused, false, "once in a partition, no rule would keep jobs off");
    add_lone(found, retired, true, "the policy accepts and quotes jobs that count on");

    for (const auto& [classes, hosts] : pairs) {
      hosts_ = &hosts;
      compare_hardware(policy_.nodes[classes.first], slurm_.nodes[classes.second]);
      compare_membership(classes.first, classes.second);
    }
    for (const auto& [change, hosts] : changes_) {
      const auto& [kind, partition, setting, ours, theirs, effect] = change;
      Difference difference{kind, partition, compress_hosts(hosts), setting, ours, theirs};
      if (partition.empty()) {
        add_changed(found, std::move(difference), effect);
        continue;
      }
      difference.message = fmt::format("{}: in partition {} only in {}, so {}", difference.hosts,
                                       partition, ours.empty() ? "Slurm" : "the policy", effect);
      found.push_back(std::move(difference));
    }
  }

 private:
  // Hosts that differ in the same way share a line: kind, partition, setting, both values, effect.
  using Change = std::tuple<std::string_view, std::string, std::string, std::string, std::string,
                            std::string_view>;

  static void add_lone(Differences& found, const HostNames& hosts, bool in_policy,
                       std::string_view effect) {
    if (hosts.empty()) return;
    const std::string list = compress_hosts(hosts);
    found.push_back({"host", "", list, "hosts", in_policy ? list : "", in_policy ? "" : list,
                     fmt::format("{}: {}, so {} {}", list,
                                 in_policy ? "in the policy but not in Slurm"
                                           : "in Slurm but not in the policy",
                                 effect, hosts.size() == 1 ? "it" : "them")});
  }

  void note(const Change& change) {
    HostNames& hosts = changes_[change];
    hosts.insert(hosts.end(), hosts_->begin(), hosts_->end());
  }

  void compare(const std::string& setting, const std::string& ours, const std::string& theirs,
               std::string_view effect) {
    if (ours != theirs) note({"hardware", "", setting, ours, theirs, effect});
  }

  void compare_counts(const std::string& setting, const Counts& ours, const Counts& theirs) {
    compare(setting, counts_text(ours), counts_text(theirs),
            covers(ours, theirs)   ? kAcceptsMore
            : covers(theirs, ours) ? kRefusesMore
                                   : "the policy refuses jobs that ask for what is there");
  }

  void compare_hardware(const NodeClass& ours, const NodeClass& theirs) {
    const auto figure = [&](const char* name, std::int64_t NodeClass::* member,
                            std::string_view if_more, std::string_view if_less) {
      compare(name, std::to_string(ours.*member), std::to_string(theirs.*member),
              ours.*member > theirs.*member ? if_more : if_less);
    };
    figure("cores", &NodeClass::cores, kAcceptsMore, kRefusesMore);
    figure("sockets", &NodeClass::sockets, kMisjudges, kMisjudges);
    figure("threads_per_core", &NodeClass::threads_per_core, kMisjudges, kMisjudges);
    if (ours.cores == theirs.cores && ours.threads_per_core == theirs.threads_per_core) {
      figure("cpus", &NodeClass::cpus, kAcceptsMore, kRefusesMore);
    }
    figure("reserved_cores", &NodeClass::reserved_cores, kRefusesMore, kAcceptsMore);
    if (policy_.schedules_memory || ours.memory > 0) {
      compare("memory", importer::memory_literal(ours.memory),
              importer::memory_literal(theirs.memory),
              ours.memory > theirs.memory ? kAcceptsMore : kRefusesMore);
    }
    compare_counts("gpus", counts_of(ours.gpus, ours.typed_gpus), counts_of(theirs.gpus));
    compare_counts("gres", counts_of(ours.gres), counts_of(theirs.gres));
    // Slurm's side has no wiring where it detects it, and a controller does not tell it in full.
    if (!theirs.gpus_per_socket.empty()) {
      compare("gpus_per_socket", fmt::to_string(fmt::join(ours.gpus_per_socket, ",")),
              fmt::to_string(fmt::join(theirs.gpus_per_socket, ",")), kMisjudges);
    }
    compare_features(ours, theirs);
  }

  void compare_features(const NodeClass& ours, const NodeClass& theirs) {
    const std::set own(ours.features.begin(), ours.features.end());
    const std::set real(theirs.features.begin(), theirs.features.end());
    compare("features", fmt::to_string(fmt::join(own, ",")), fmt::to_string(fmt::join(real, ",")),
            std::ranges::includes(own, real)
                ? "the policy accepts constraints that Slurm cannot meet there"
                : "the policy refuses constraints that Slurm could meet there");
  }

  // A partition that has nodes on one side only is reported as a whole.
  void compare_membership(std::size_t our_class, std::size_t their_class) {
    const std::set<std::string> ours = policy_.partitions_with(our_class);
    const std::set<std::string> theirs = slurm_.partitions_with(their_class);
    for (const std::string& name : theirs) {
      if (ours.contains(name) || find_with_nodes(policy_, name) == nullptr) continue;
      note(
          {"membership", name, "nodes", "", "member", "its jobs can run there unchecked by rules"});
    }
    for (const std::string& name : ours) {
      if (theirs.contains(name) || find_with_nodes(slurm_, name) == nullptr) continue;
      note({"membership", name, "nodes", "member", "", kAcceptsMore});
    }
  }

  const Cluster& policy_;
  const Cluster& slurm_;
  const HostNames* hosts_ = nullptr;  // those being compared
  std::map<Change, HostNames> changes_;
};

}  // namespace

void compare_hosts(const Cluster& policy, const Cluster& slurm, Differences& found) {
  HostComparer(policy, slurm).run(found);
}

}  // namespace gpol::drift
