#include "import/classes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "schema/hostlist.hpp"
#include "support/failure.hpp"
#include "support/input_limits.hpp"

namespace gpol::importer {
namespace {

// Equal for like hardware. No name holds a line end.
std::string likeness(const SiteNodes& node) {
  std::string text =
      fmt::format("{} {} {} {} {} {}", node.sockets, node.cores, node.threads_per_core, node.cpus,
                  node.reserved_cores, node.memory);
  for (const Counted& gpu : node.gpus) text += fmt::format("\ngpu {} {}", gpu.count, gpu.name);
  for (const Counted& gres : node.gres) text += fmt::format("\ngres {} {}", gres.count, gres.name);
  for (const std::int64_t gpus : node.gpus_per_socket) text += fmt::format("\nsocket {}", gpus);
  for (const std::string& name : node.unconsumed) text += "\nunconsumed " + name;
  for (const std::string& name : std::set(node.features.begin(), node.features.end())) {
    text += "\nfeature " + name;
  }
  return text;
}

// What the names start with, less the number: "gpu" for gpu[01-10].
std::string name_stem(const std::vector<std::string>& hosts) {
  std::string_view stem = hosts.front();
  for (const std::string& host : hosts) {
    stem = {stem.begin(), std::ranges::mismatch(stem, host).in1};
  }
  stem = stem.substr(0, stem.find_last_not_of("0123456789") + 1);
  stem = stem.substr(0, stem.find_last_not_of("-_.") + 1);
  return stem.empty() ? "nodes" : std::string(stem);
}

class ClassNamer {
 public:
  ClassNamer(Site& site, const std::vector<std::vector<std::string>>& partitions)
      : nodes_(site.nodes), partitions_(partitions) {}

  void name_all() {
    for (SiteNodes& node : nodes_) node.name = name_stem(node.host_names);
    tell_apart([&](std::size_t i) { return Words{gpu_word(nodes_[i])}; });
    tell_apart([&](std::size_t i) { return Words{fmt::format("{}c", nodes_[i].cores)}; });
    tell_apart([&](std::size_t i) { return Words{fmt::format("{}g", nodes_[i].memory / 1024)}; });
    tell_apart([&](std::size_t i) { return partitions_[i]; });
    tell_apart([&](std::size_t i) { return nodes_[i].features; });
    tell_apart([&](std::size_t i) { return partitions_[i]; });
    tell_apart([&](std::size_t i) { return Words{nodes_[i].host_names.front()}; });
    // An added word can bring about another class's name.
    std::set<std::string> taken;
    for (SiteNodes& node : nodes_) {
      while (!taken.insert(node.name).second) node.name += "-2";
    }
  }

 private:
  using Words = std::vector<std::string>;

  static std::string gpu_word(const SiteNodes& node) {
    if (node.gpus.empty()) return "";
    const Counted& gpu = node.gpus.front();
    return gpu.name.empty() ? fmt::format("{}gpu", gpu.count) : gpu.name;
  }

  // Where classes share a name, each adds the rarest of its words, unless most of them have it.
  void tell_apart(const std::function<Words(std::size_t)>& words_of) {
    std::map<std::string, std::vector<std::size_t>> namesakes;
    for (std::size_t i = 0; i < nodes_.size(); ++i) namesakes[nodes_[i].name].push_back(i);
    for (const auto& [name, group] : namesakes) {
      std::map<std::string, std::size_t> uses;
      for (const std::size_t i : group) {
        for (const std::string& word : words_of(i)) ++uses[word];
      }
      for (const std::size_t i : group) {
        const Words words = words_of(i);
        const auto rarest = std::ranges::min_element(words, {}, [&](auto& w) { return uses[w]; });
        if (rarest == words.end() || rarest->empty() || 2 * uses[*rarest] > group.size()) continue;
        nodes_[i].name =
            rarest->starts_with(name) && *rarest != name ? *rarest : name + "-" + *rarest;
      }
    }
  }

  std::vector<SiteNodes>& nodes_;
  const std::vector<Words>& partitions_;
};

void check_size(const Site& site) {
  std::size_t candidates = 0;
  for (const SitePartition& partition : site.partitions) {
    for (const std::uint32_t node : partition.nodes) {
      candidates += std::max<std::size_t>(site.nodes[node].gpus.size(), 1);
    }
  }
  if (candidates > limits::kCandidates) {
    throw Failure(
        fmt::format("the partitions list {} node classes and GPU types in all; the limit is {}",
                    candidates, limits::kCandidates));
  }
}

}  // namespace

void form_classes(HostTable table, Site& site) {
  std::map<std::string, std::size_t> first_alike;
  std::vector<std::size_t> kinds;
  kinds.reserve(table.hardware.size());
  for (const SiteNodes& node : table.hardware) {
    kinds.push_back(first_alike.try_emplace(likeness(node), kinds.size()).first->second);
  }

  std::map<std::pair<std::size_t, std::vector<std::uint32_t>>, std::uint32_t> classes;
  std::vector<std::vector<std::string>> partitions_of;
  std::set<std::pair<std::uint32_t, std::string>> noted;
  for (Host& host : table.hosts) {
    const SiteNodes& hardware = table.hardware[host.hardware];
    const auto [found, fresh] = classes.try_emplace({kinds[host.hardware], host.partitions},
                                                    static_cast<std::uint32_t>(site.nodes.size()));
    const std::uint32_t index = found->second;
    if (fresh) {
      if (index == limits::kNodeClasses) {
        throw Failure(fmt::format(
            "the nodes differ in hardware, features or partitions in more than {} ways, the limit",
            limits::kNodeClasses));
      }
      site.nodes.push_back(hardware);
      site.nodes.back().notes.clear();
      partitions_of.emplace_back();
      for (const std::uint32_t partition : host.partitions) {
        site.partitions[partition].nodes.push_back(index);
        partitions_of.back().push_back(site.partitions[partition].name);
      }
    }
    site.nodes[index].host_names.push_back(std::move(host.name));
    for (const Note& note : hardware.notes) {
      if (noted.emplace(index, note.text).second) site.nodes[index].notes.push_back(note);
    }
  }
  check_size(site);
  for (SiteNodes& node : site.nodes) node.hosts = compress_hosts(node.host_names);
  ClassNamer(site, partitions_of).name_all();
}

}  // namespace gpol::importer
