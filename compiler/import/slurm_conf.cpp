#include "import/slurm_conf.hpp"

#include <fmt/core.h>

#include <set>

#include "support/text.hpp"

namespace gpol::importer {
namespace {

// The keys that Slurm takes on one kind of line.
class KeyList {
 public:
  explicit KeyList(std::string_view names) : names_(split_list(names)) {
    for (const std::string& name : names_) keys_.insert(lower_case(name));
  }

  [[nodiscard]] bool has(const Entry& entry) const { return keys_.contains(entry.key); }

  [[nodiscard]] std::string guess(const Entry& entry) const {
    const auto name = closest(entry.spelled, names_);
    return name ? fmt::format("; did you mean {}?", *name) : "";
  }

 private:
  std::vector<std::string> names_;
  std::set<std::string> keys_;
};

class LineSorter {
 public:
  SlurmConf sort(const std::vector<ConfLine>& lines) {
    for (const ConfLine& line : lines) {
      const std::string& kind = line.front().key;
      if (kind == "nodename") {
        add_record(line, node_keys_, &node_defaults_, conf_.nodes);
      } else if (kind == "partitionname") {
        add_record(line, partition_keys_, &partition_defaults_, conf_.partitions);
      } else if (kind == "nodeset") {
        add_record(line, node_set_keys_, nullptr, conf_.node_sets);
      } else if (kind != "downnodes" && kind != "frontendname") {
        add_setting(line);
      }
    }
    return std::move(conf_);
  }

 private:
  void add_record(const ConfLine& line, const KeyList& keys, Settings* defaults,
                  std::vector<Record>& records) {
    Record record{&line.front(), defaults == nullptr ? Settings() : *defaults};
    for (std::size_t i = 1; i < line.size(); ++i) {
      const Entry& entry = line[i];
      if (record_kinds_.has(entry)) entry.fail("it must start a line of its own");
      if (keys.has(entry)) {
        set_with_alias(record.settings, entry);
      } else if (unknown_.insert(entry.key).second) {
        conf_.notes.push_back(
            {entry.place, fmt::format("{} is an unknown key on a {} line, and is ignored{}",
                                      entry.spelled, line.front().spelled, keys.guess(entry))});
      }
    }
    if (defaults != nullptr && lower_case(line.front().value) == "default") {
      *defaults = std::move(record.settings);
    } else {
      records.push_back(std::move(record));
    }
  }

  // A line's own features replace the default ones, whichever way each is spelled.
  static void set_with_alias(Settings& settings, const Entry& entry) {
    settings.set(entry.key == "features" ? std::string_view("feature") : entry.key, entry);
  }

  // Unknown keys pass, so a misspelt NodeName or a lost `\` would otherwise go unnoticed.
  void add_setting(const ConfLine& line) {
    const Entry& first = line.front();
    if (!shared_keys_.has(first) && (node_keys_.has(first) || partition_keys_.has(first))) {
      first.fail(fmt::format("it belongs on a {} line; does the line above lack its `\\`?",
                             node_keys_.has(first) ? "NodeName" : "PartitionName"));
    }
    if (line.size() > 1) {
      const std::string guess = record_kinds_.guess(first);
      if (!guess.empty()) first.fail("unknown key" + guess);
      for (std::size_t i = 1; i < line.size(); ++i) {
        if (record_kinds_.has(line[i]) || node_keys_.has(line[i]) || partition_keys_.has(line[i])) {
          line[i].fail(fmt::format("it cannot follow {} on one line", first.spelled));
        }
      }
    }
    for (const Entry& entry : line) {
      note_if_misspelt(entry);
      conf_.cluster.set(entry.key, entry);
    }
  }

  // Each release adds keys, so only one that is close to a key that matters here is suspect.
  void note_if_misspelt(const Entry& entry) {
    if (cluster_keys_.has(entry) || shared_keys_.has(entry) || lookalike_keys_.has(entry)) return;
    const std::string guess = cluster_keys_.guess(entry);
    if (guess.empty() || !unknown_.insert(entry.key).second) return;
    conf_.notes.push_back(
        {entry.place, fmt::format("{} is an unknown key, and is ignored{}", entry.spelled, guess)});
  }

  const KeyList record_kinds_{"NodeName PartitionName NodeSet"};
  const KeyList node_keys_{
      "BcastAddr Boards CoreSpecCount CoresPerSocket CpuBind CPUs CpuSpecList Feature Features "
      "Gres GresConf MemSpecLimit NodeAddr NodeHostname Parameters Port Procs RealMemory Reason "
      "RestrictedCoresPerGPU Sockets SocketsPerBoard State SuspendTime ThreadsPerCore TmpDisk "
      "Topology TRESWeights Weight"};
  const KeyList partition_keys_{
      "AllocNodes AllowAccounts AllowGroups AllowQos Alternate CpuBind Default DefaultTime "
      "DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode DenyAccounts DenyQos DisableRootJobs "
      "Exclusive ExclusiveTopo ExclusiveUser GraceTime Hidden LLN MaxCPUsPerNode MaxCPUsPerSocket "
      "MaxMemPerCPU MaxMemPerNode MaxNodes MaxTime MinNodes Nodes OverSubscribe OverTimeLimit "
      "PowerDownOnIdle PreemptMode Priority PriorityJobFactor PriorityTier QOS ReqResv "
      "ResumeTimeout RootOnly SelectTypeParameters Shared State SuspendTime SuspendTimeout "
      "Topology TRESBillingWeights"};
  const KeyList node_set_keys_{"Feature Features Nodes"};
  // Those of the above that may also stand alone, for the whole cluster.
  const KeyList shared_keys_{
      "DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode DisableRootJobs MaxMemPerCPU "
      "MaxMemPerNode OverTimeLimit PreemptMode ResumeTimeout SelectTypeParameters SuspendTime "
      "SuspendTimeout"};
  const KeyList cluster_keys_{
      "AccountingStorageEnforce CliFilterPlugins ClusterName DefCpuPerGPU DefMemPerCPU "
      "DefMemPerGPU DefMemPerNode DisableRootJobs EnforcePartLimits GresTypes JobSubmitPlugins "
      "Licenses MaxArraySize MaxMemPerCPU MaxMemPerNode MaxNodeCount MaxTasksPerNode "
      "NodeFeaturesPlugins PriorityFlags SelectType SelectTypeParameters SlurmUser"};
  // Real keys that are spelt much like one of those.
  const KeyList lookalike_keys_{
      "AccountingStorageHost AccountingStorageLoc AccountingStorageParameters "
      "AccountingStoragePass AccountingStoragePort AccountingStorageTRES AccountingStorageType "
      "AccountingStorageUser MaxJobCount MaxStepCount PriorityMaxAge SlurmdUser"};

  SlurmConf conf_;
  Settings node_defaults_;
  Settings partition_defaults_;
  std::set<std::string> unknown_;
};

}  // namespace

Note not_carried(const Entry& entry, std::string_view consequence) {
  return {entry.place, fmt::format("{} is not carried over: {}", entry.text(), consequence)};
}

SlurmConf sort_lines(const std::vector<ConfLine>& lines) { return LineSorter().sort(lines); }

}  // namespace gpol::importer
