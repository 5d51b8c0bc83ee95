// Which nodes a job's constraint, host list and excluded hosts leave to it. GPU types are tested
// by placement (Fit::GpuType), not here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "request/request.hpp"
#include "schema/cluster.hpp"
#include "schema/constraint.hpp"
#include "schema/frame.hpp"

namespace gpol::engine {

// Built once for a policy and shared between threads. The cluster must outlive it and not move.
struct NodeIndex {
  explicit NodeIndex(const Cluster& declared);

  const Cluster* cluster;
  std::uint64_t serial;  // tells it from an earlier index at the same address
  std::unordered_map<std::string_view, std::uint32_t> class_of_host;
  std::unordered_set<std::string_view> features;
  bool names_every_host = true;  // no class has a bare `count`
};

// What a request means for one node class.
struct Match {
  std::int64_t available = 0;  // its nodes that the job may use; with none it is no candidate
  std::int64_t required = 0;   // its nodes that the job names
  bool mixed = false;          // the job also needs nodes of another class
};

// One for each thread. It allocates only when it is given host lists that differ from the last.
class Matcher {
 public:
  // Takes the edited texts, empty where unset, and copies them. Cheap if they are those of the last
  // call, so it can be called for each candidate. False if Slurm would refuse them in any
  // partition; then no class matches, and explain() says why.
  bool read(const NodeIndex& nodes, std::string_view constraint, std::string_view nodelist,
            std::string_view exclude) {
    index_ = &nodes;
    plain_ = constraint.empty() && nodelist.empty() && exclude.empty();
    return plain_ || read_texts(constraint, nodelist, exclude);
  }

  [[nodiscard]] bool is_plain() const { return plain_; }
  [[nodiscard]] bool counts_nodes() const { return !plain_ && !constraint_.quotas().empty(); }

  // `node` indexes Cluster::nodes.
  [[nodiscard]] Match match(std::uint32_t node) const {
    return plain_ ? Match{index_->cluster->nodes[node].count} : matches_[node];
  }

  // Writes every walk slot of a Placed frame, for placing the job on this class alone.
  void start_walk(const Match& match, std::int64_t* placed) const {
    placed[index(Placed::walk_available)] = match.available;
    placed[index(Placed::walk_required)] = plain_ ? 0 : least_nodes_;
    placed[index(Placed::walk_mixed)] = match.mixed ? 1 : 0;
    placed[index(Placed::walk_counted)] = counts_nodes() ? separate_counts() : 0;
    placed[index(Placed::walk_nodes)] = 0;
    placed[index(Placed::walk_pooled)] = 0;
    placed[index(Placed::walk_cores)] = placed[index(Placed::walk_gpus)] = 0;
  }

  // Why read() failed, or else why no class of this partition is available. It names the features
  // that the partition does have.
  [[nodiscard]] Problem explain(std::uint32_t partition, const Request& typed) const;

 private:
  friend class Pool;

  enum class Flaw : std::uint8_t {
    None,
    Syntax,
    Feature,
    NodeList,
    ExcludeList,
    Host,
    Excluded,
    Unsuited
  };

  [[nodiscard]] std::int64_t separate_counts() const {
    return std::max<std::int64_t>(
        std::ranges::count(constraint_.quotas(), true, &Constraint::Quota::separate), 1);
  }
  bool read_texts(std::string_view constraint, std::string_view nodelist, std::string_view exclude);
  void read_hosts();
  void read_constraint();
  void match_classes();

  const NodeIndex* index_ = nullptr;
  bool plain_ = true;

  std::uint64_t read_for_ = 0;
  std::string constraint_text_, nodelist_, exclude_;
  Constraint constraint_;
  Flaw host_flaw_ = Flaw::None;
  Flaw flaw_ = Flaw::None;
  std::string host_culprit_;
  std::string_view culprit_;
  std::vector<Match> by_hosts_;  // before the constraint is applied
  std::vector<Match> matches_;
  std::int64_t named_hosts_ = 0;
  std::int64_t least_nodes_ = 0;
};

}  // namespace gpol::engine
