// sbatch's derived values (schema/derivation.hpp) for a Request, and the way back from what sbatch
// sent to what must be typed.
#pragma once

#include <cstdint>
#include <optional>

#include "request/derived.hpp"
#include "schema/derivation.hpp"

namespace gpol::readers::slurm {

using Shape = sbatch::Shape<std::int64_t>;
using sbatch::in_16_bits;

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

// Sets the node range to that of the listed counts. False if there are none.
bool span_node_counts(Request& request);
// Slurm forgets those counts where an end of the range has since moved.
void settle_node_counts(Request& request);

// Refuses what the controller would, whatever the cluster.
void check_node_count(Request& request);

}  // namespace gpol::readers::slurm
