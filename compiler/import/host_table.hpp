// The cluster's nodes by name, and the lists that name them.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "import/site.hpp"

namespace gpol::importer {

struct Host {
  std::string name;
  std::size_t hardware = 0;               // into HostTable::hardware
  std::vector<std::uint32_t> partitions;  // ascending
};

class HostTable {
 public:
  explicit HostTable(const SlurmConf& conf);

  // The hosts of a partition's Nodes=, which may name node sets or be ALL. Some may repeat.
  std::vector<std::size_t> members(const Entry& nodes);
  // Those of a host list that exist.
  std::vector<std::size_t> known(const Entry& list);

  std::vector<SiteNodes> hardware;
  std::vector<Host> hosts;  // in the order of slurm.conf

 private:
  void add_list(const Entry& list, bool with_sets, std::vector<std::size_t>& found);
  void add_feature(const Entry& entry, const std::string& feature, std::vector<std::size_t>& found);
  void spend(const Entry& entry, std::size_t names);

  std::unordered_map<std::string, std::size_t> index_;
  std::map<std::string, const Record*> sets_;
  std::map<std::string, std::vector<std::size_t>> hardware_with_;  // by feature
  std::vector<std::size_t> first_hosts_;                           // of each line, and the end
  std::size_t mentions_ = 0;
};

}  // namespace gpol::importer
