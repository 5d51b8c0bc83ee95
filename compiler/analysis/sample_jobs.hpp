// Jobs that are worth putting to the engine as they are, which is far cheaper than solving.
#pragma once

#include <initializer_list>
#include <vector>

#include "analysis/job.hpp"

namespace gpol::analysis {

// An empty `partition` names none. A node count is a fixed one.
Job job_in(const std::string& partition,
           std::initializer_list<std::pair<Field, std::int64_t>> numbers = {});

// The least that can be asked of a partition: nothing, and one GPU where it has any.
std::vector<Job> plainest_jobs(const Cluster& cluster, const Partition& partition);

// Those, and then jobs at the edges of the partition's limits and of its nodes.
std::vector<Job> sample_jobs(const Cluster& cluster, const Partition& partition);

}  // namespace gpol::analysis
