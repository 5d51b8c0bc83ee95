#include "import/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "import/conf_values.hpp"
#include "schema/frame.hpp"

namespace gpol::importer {
namespace {

// Slurm reads a count of 0 as 1.
std::optional<std::int64_t> part_count(const Entry* entry) {
  if (entry == nullptr) return std::nullopt;
  const auto count = conf_number(entry, kMax16);
  if (!count) entry->fail("expected a whole number");
  return std::max<std::int64_t>(*count, 1);
}

void read_processors(const Record& record, SiteNodes& node) {
  const Settings& line = record.settings;
  const Entry* cpus_entry = line.find("cpus", "procs");
  const auto cpus = part_count(cpus_entry);
  const std::int64_t boards = part_count(line.find("boards")).value_or(1);
  const std::int64_t per_socket = part_count(line.find("corespersocket")).value_or(1);
  node.threads_per_core = part_count(line.find("threadspercore")).value_or(1);
  const std::int64_t socket_threads = per_socket * node.threads_per_core;

  if (const auto per_board = part_count(line.find("socketsperboard"))) {
    node.sockets = boards * *per_board;
  } else if (const auto sockets = part_count(line.find("sockets"))) {
    node.sockets = *sockets;
  } else {
    node.sockets = cpus && *cpus % socket_threads == 0 ? *cpus / socket_threads : boards;
  }
  if (Wide{node.sockets} * socket_threads > kMax16) {
    record.name->fail(fmt::format("a node cannot have more than {} CPUs", kMax16));
  }
  node.cores = node.sockets * per_socket;
  node.cpus = node.cores * node.threads_per_core;

  if (!cpus || cpus == node.cpus) return;
  if (cpus == node.cores) {
    node.cpus = node.cores;
  } else if (cpus == node.sockets) {
    node.cores = node.cpus = node.sockets;
    node.threads_per_core = 1;
    node.notes.push_back({cpus_entry->place, cpus_entry->text() + " makes each socket one CPU, "
                                                                  "which is written as one core"});
  } else {
    node.notes.push_back(
        {cpus_entry->place,
         fmt::format("{} is not the number of sockets, cores or threads, so Slurm counts {} CPUs",
                     cpus_entry->text(), node.cpus)});
  }
}

// A core is reserved if any of its CPUs is.
std::optional<std::int64_t> cores_of_cpus(const Entry& list, const SiteNodes& node) {
  std::vector<IndexRange> ranges = conf_ranges(list);
  std::ranges::sort(ranges, {}, &IndexRange::first);
  const std::int64_t per_core = node.cpus / node.cores;
  std::int64_t cores = 0;
  std::int64_t next = 0;
  for (const IndexRange& range : ranges) {
    if (range.last >= node.cpus) return std::nullopt;
    const std::int64_t end = std::max(next, range.last / per_core + 1);
    cores += end - std::max(next, range.first / per_core);
    next = end;
  }
  return cores;
}

void read_reserved_cores(const Settings& line, SiteNodes& node) {
  if (const Entry* list = line.find("cpuspeclist")) {
    if (const auto cores = cores_of_cpus(*list, node)) {
      if (*cores == node.cores) list->fail("it leaves no core for jobs");
      node.reserved_cores = *cores;
      return;
    }
    node.notes.push_back(not_carried(*list, "Slurm ignores it, as the node lacks those CPUs"));
  }
  const Entry* count = line.find("corespeccount");
  node.reserved_cores = conf_number(count, kMax16).value_or(0);
  if (node.reserved_cores >= node.cores) {
    if (node.cores == 1) count->fail("it leaves no core for jobs");
    node.reserved_cores = 1;
    node.notes.push_back({count->place, count->text() + " is every core, so Slurm reserves one"});
  }
}

void read_memory(const Settings& line, SiteNodes& node) {
  node.memory = conf_amount(line.find("realmemory"), kMaxMemory).value_or(1);
  const Entry* limit = line.find("memspeclimit");
  const std::int64_t reserved = conf_number(limit, kMaxMemory).value_or(0);
  if (reserved < node.memory) {
    node.memory -= reserved;
  } else {
    node.notes.push_back(not_carried(*limit, "Slurm ignores it, as it is all of the memory"));
  }
}

struct GresItem {
  std::string name;
  std::string type;
  bool consumed = true;
  std::int64_t count = 1;
};

// NAME[:TYPE][:no_consume][:COUNT]
GresItem read_gres_item(const Entry& entry, const std::string& text) {
  std::vector<std::string> parts = split_list(text, ":");
  if (text.starts_with(':') || text.ends_with(':')) entry.fail("expected NAME[:TYPE][:COUNT]");
  GresItem item{.name = parts.front()};
  parts.erase(parts.begin());
  if (!parts.empty() && parts.back().find_first_of("0123456789-") == 0) {
    item.count = conf_count(entry, parts.back());
    parts.pop_back();
  }
  item.consumed = std::erase(parts, "no_consume") == 0;
  if (parts.size() > 1) entry.fail("expected NAME[:TYPE][:COUNT]");
  if (!parts.empty()) item.type = parts.front();
  return item;
}

// `scontrol show node` adds the sockets in brackets, and Slurm takes that form back.
std::string without_sockets(std::string_view text) {
  std::string kept;
  bool inside = false;
  for (const char c : text) {
    if (!inside && c != '(') kept += c;
    inside = c == '(' || (inside && c != ')');
  }
  return kept;
}

std::vector<Counted> counted_list(const std::map<std::string, std::int64_t>& counts) {
  std::vector<Counted> list;
  list.reserve(counts.size());
  for (const auto& [name, count] : counts) list.push_back({name, count});
  return list;
}

void read_gres(const Entry& entry, const Entry* gres_types, SiteNodes& node) {
  const std::vector<std::string> known = split_list(gres_types == nullptr ? "" : gres_types->value);
  std::map<std::string, std::int64_t> gpus;
  std::map<std::string, std::int64_t> others;
  std::int64_t all_gpus = 0;
  for (const std::string& text : split_list(without_sockets(conf_text(entry)))) {
    const GresItem item = read_gres_item(entry, text);
    if (gres_types != nullptr && std::ranges::count(known, item.name) == 0) {
      node.notes.push_back(
          {entry.place, fmt::format("Slurm ignores the resource {}, which {} lacks", item.name,
                                    gres_types->text())});
      continue;
    }
    if (item.count == 0) continue;
    if (!item.consumed) node.unconsumed.push_back(item.name);
    if (item.name == "gpu") {
      all_gpus += item.count;
      if (all_gpus > kMax16) entry.fail(fmt::format("a node cannot have over {} GPUs", kMax16));
      gpus[item.type] += item.count;
    } else {
      std::int64_t& total = others[item.name];
      total += item.count;
      if (total > kMaxMemory) entry.fail(fmt::format("a count cannot be more than {}", kMaxMemory));
      if (item.type.empty()) continue;
      node.notes.push_back(
          {entry.place, fmt::format("the type in {} is not carried over: the policy "
                                    "counts {} of all types",
                                    text, item.name)});
    }
  }
  if (gpus.size() > 1 && gpus.contains("")) {
    entry.fail("Slurm needs a type for all of a node's GPUs, or for none");
  }
  node.gpus = counted_list(gpus);
  node.gres = counted_list(others);
  std::ranges::sort(node.unconsumed);
  if (std::ranges::count(node.unconsumed, "gpu") > 0) {
    node.notes.push_back(not_carried(entry, "the policy counts these GPUs as held by a job"));
  }
}

}  // namespace

SiteNodes read_hardware(const Record& record, const Settings& cluster) {
  const Settings& line = record.settings;
  SiteNodes node;
  read_processors(record, node);
  read_reserved_cores(line, node);
  read_memory(line, node);
  if (const Entry* gres = line.find("gres")) read_gres(*gres, cluster.find("grestypes"), node);
  if (const Entry* features = line.find("feature")) {
    std::set<std::string> seen;
    for (std::string& feature : split_list(conf_text(*features))) {
      if (seen.insert(feature).second) node.features.push_back(std::move(feature));
    }
  }
  if (const Entry* cores = line.find("restrictedcorespergpu"); conf_amount(cores, kMax16)) {
    node.notes.push_back(not_carried(*cores, "the policy lets jobs without GPUs use those cores"));
  }
  if (const Entry* state = line.find("state"); state && lower_case(state->value) == "future") {
    node.notes.push_back(not_carried(*state, "the policy counts these nodes as present"));
  }
  if (const Entry* devices = line.find("gresconf")) {
    node.notes.push_back(not_carried(*devices, "the policy does not know the GPUs' sockets"));
  }
  return node;
}

}  // namespace gpol::importer
