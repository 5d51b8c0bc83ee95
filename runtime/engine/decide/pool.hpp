// A job that no node class of a partition can hold alone may still run on nodes of several.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/bind/match.hpp"

namespace gpol::engine {

// A candidate whose fit is TooFewNodes. Several of one class (its GPU types) count as one.
struct PoolMember {
  std::uint32_t node = 0;  // into Cluster::nodes
  const std::int64_t* placed = nullptr;
  // Set by Pool::count_nodes: whether the job can have nodes of this class.
  bool used = false;
};

// One for each thread. Keeps its memory.
class Pool {
 public:
  // The job's node count on these members of one partition, or none if they cannot hold it.
  // `matcher` has read the job's texts. Afterwards, place each used member again with walk_nodes
  // set to the count and walk_pooled to 1.
  std::optional<std::int64_t> count_nodes(const Matcher& matcher, std::span<PoolMember> members);

 private:
  struct Offer {
    std::uint32_t node = 0;
    std::size_t turn = 0;
    std::int64_t available = 0;
    std::int64_t required = 0;
    std::int64_t cpus = 0;
    std::int64_t gpus = 0;
    std::int64_t taken = 0;
    std::int64_t spoken_for = 0;  // of those taken, by quotas that share no nodes
  };
  class Search;

  void collect_offers(const Matcher& matcher, std::span<const PoolMember> members,
                      std::size_t alternative);

  std::vector<Offer> offers_;
};

}  // namespace gpol::engine
