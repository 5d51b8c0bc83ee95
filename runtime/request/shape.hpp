// The counts that Slurm's client works out from the others before it sends a job, and the way
// back from what it sent to what must be typed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "request/request.hpp"

namespace gpol::readers::slurm {

// The fields that the client may fill in or change. Those that it only reads stay in the request.
struct Shape {
  std::int64_t nodes = kUnset;
  std::int64_t max_nodes = kUnset;
  std::int64_t tasks = kUnset;
  std::int64_t tasks_per_node = kUnset;
  std::int64_t tasks_per_socket = kUnset;
  std::int64_t cpus_per_task = kUnset;
  std::int64_t min_cpus_per_node = kUnset;
  std::int64_t min_cpus = kUnset;
  bool tasks_set = false;  // the descriptor's JOB_NTASKS_SET
  bool cpus_set = false;   // and JOB_CPUS_SET

  bool operator==(const Shape&) const = default;
};

// Why the client refuses a combination. Cheap to make, since most are never shown.
struct Conflict {
  std::string_view message;  // a format for the two figures
  std::string_view hint;
  std::int64_t first = 0;
  std::int64_t second = 0;

  [[nodiscard]] Problem problem() const;
};

// What is left of a count in one of the descriptor's 16-bit fields.
constexpr std::int64_t in_16_bits(std::int64_t count) {
  return count == kUnset || (count & kMax16) == kMax16 - 1 ? kUnset : count & kMax16;
}

// The distinct hosts of the request's nodelist.
std::vector<std::string> required_hosts(const Request& request);

// The client's two steps, from a typed shape to the one that is sent. `has_layout` is for -B.
void fill_tasks(Shape& shape, const Request& request, bool has_layout = false);
std::optional<Conflict> fill_from_gpus(Shape& shape, const Request& request);

// Stores a shape as sent. A value is marked as filled if the client would send the same without
// it, whether or not it was typed: a descriptor cannot tell more than that.
void store_shape(const Shape& sent, Request& request);

// The shape as it stands in the request, and what has to be typed to get it.
Shape stored_shape(const Request& request);
Shape typed_shape(const Request& request);

// Refuses what the controller would, whatever the cluster.
void check_node_count(Request& request);

}  // namespace gpol::readers::slurm
