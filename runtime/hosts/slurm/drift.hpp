// Where the controller's hardware and the policy's have come apart.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "hosts/slurm/controller.hpp"
#include "schema/cluster.hpp"

namespace gpol::slurm {

struct Hardware {
  std::vector<std::string> nodes;
  std::vector<std::string> partitions;
};

// Empty if that slurm.conf cannot be read.
Hardware read_hardware(const std::string& slurm_conf);

// `list` without the hosts that the controller has not, unless they are `kept`; null if none is
// left. Only during a submission or an update.
const char* without_lost_hosts(const Controller& controller, const char* list,
                               const std::set<std::string>& kept, readers::slurm::TextPool& texts);

// Serves one thread at a time. Each name is logged once in the life of the controller.
class Drift {
 public:
  explicit Drift(const Controller& controller) : controller_(controller) {}

  // For a new policy.
  void forget() { is_due_ = is_stale_ = true; }
  // Once a second.
  void tick();
  void name_lacking(const Cluster& cluster, const Hardware& hardware);

  // The rest ask the controller, which allows that only during a submission or an update.

  // Catches up with its nodes, at once if the job has hosts to exclude, and else now and then.
  void look(const Cluster& cluster, bool excludes) {
    if (excludes || is_due_) catch_up(cluster, excludes);
  }
  // Whether the policy has hosts that the controller has not.
  [[nodiscard]] bool has_lost_hosts() const { return !lost_.empty(); }
  // The names in a user's list, which may be null, other than those. Slurm refuses a wrong one.
  [[nodiscard]] std::set<std::string> own_hosts_in(const char* list) const;
  // For the partitions that a job names.
  void name_lacking_partitions(const Cluster& cluster, const std::vector<Counted>& named);

 private:
  void catch_up(const Cluster& cluster, bool excludes);
  void scan(const Cluster& cluster);

  const Controller& controller_;
  bool is_due_ = true;
  bool is_stale_ = true;
  std::uint64_t mark_ = 0;
  std::int64_t age_ = 0;  // of the last scan, in seconds
  std::set<std::string> lost_;
  std::set<std::string> named_lost_, named_nodes_, named_partitions_;
};

}  // namespace gpol::slurm
