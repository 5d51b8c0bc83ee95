// Chunks: the resources that PBS keeps together on one host.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readers/qsub/job.hpp"

namespace gpol::readers::pbs {

// `count` chunks of one kind.
struct Chunks {
  std::int64_t count = 1;
  std::optional<std::int64_t> cpus;
  std::int64_t processes = 1;
  std::int64_t gpus = 0;
  std::int64_t memory = 0;  // MiB; 0 if none is asked for
  std::string gpu_type;
  std::string host;
  std::vector<std::string> features;

  bool operator==(const Chunks&) const = default;

  // Takes in one resource; those that no policy reads are passed over.
  void set(std::string_view name, std::string_view value, qsub::Complaints& complaints);
};

enum class Arrangement { Free, Pack, Scatter };

// A request for each kind of chunk, once like kinds are merged.
std::vector<Request> chunk_requests(const std::vector<Chunks>& kinds, Arrangement arrangement,
                                    qsub::Complaints& complaints);

}  // namespace gpol::readers::pbs
