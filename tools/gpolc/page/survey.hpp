// Finds out what a policy gives by submitting jobs to it, so that a page holds for any policy.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/policy.hpp"
#include "engine/report/report.hpp"

namespace gpol::page {

// What an accepted job got on one candidate.
struct Grant {
  std::vector<std::string> argv;
  engine::Holding held;
  std::int64_t time = 0;
  int warnings = 0;
  std::vector<engine::BillLine> bill;
};

// What a job of one task can have on a candidate, with the fewest GPUs that are accepted there.
struct Range {
  Grant smallest;
  Grant widest;  // with the most cores
  std::optional<Grant> whole_node;
  std::int64_t advised_cores = 0;  // the most that bring no further warning
  std::int64_t most_memory = 0;
  std::optional<std::int64_t> default_time;  // empty if the job has to give one
  std::int64_t longest_time = 0;
};

struct Offer {
  const Partition* partition = nullptr;
  const NodeClass* node = nullptr;
  const Counted* gpus = nullptr;  // null on a class without GPUs
  // Why a user who belongs to no group or account is refused; empty if they are not.
  std::string restriction;
  // For such a user, or else for one of the people in the policy's tests.
  std::optional<Range> range;
};

// One for each of the policy's candidates, in their order.
std::vector<Offer> survey(const engine::Policy& policy);

}  // namespace gpol::page
