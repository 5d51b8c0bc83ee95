// What the configuration files say, in a policy's terms.
#pragma once

#include <string>
#include <vector>

#include "import/slurm_conf.hpp"
#include "schema/cluster.hpp"

namespace gpol::importer {

struct SiteNodes : NodeClass {
  std::vector<std::string> unconsumed;  // generic resources marked no_consume
  Notes notes;
};

struct SitePartition : Partition {
  std::vector<std::string> groups;  // if any, only their members may submit
  const Entry* billing_weights = nullptr;
  Notes notes;
};

// How PriorityFlags combines the weighted resources.
enum class BillingMode { Sum, Largest, LargestPlusGres };

struct Site {
  std::string name;
  std::string default_partition;
  SlurmRelease slurm;
  bool schedules_memory = true;
  bool whole_nodes = false;
  BillingMode billing = BillingMode::Sum;
  std::vector<std::string> administrators;  // users whom AllowGroups does not bind
  std::vector<SiteNodes> nodes;
  std::vector<SitePartition> partitions;
  Notes notes;
};

// `gres` holds the lines of gres.conf. The site refers to the lines that `conf` was sorted from.
Site read_site(const SlurmConf& conf, const std::vector<ConfLine>& gres);

}  // namespace gpol::importer
