// The values that reach the controller as text: lists of resources, partitions, licences, hosts
// and array indices. Options and descriptors share these readers, so they cannot disagree.
#pragma once

#include <string>
#include <string_view>

#include "request/gpu_counts.hpp"

namespace gpol::readers::slurm {

// Removes "gres:" or "gres/".
bool take_gres_prefix(std::string_view& entry);

// Each of these adds to `request`, and refuses there what is malformed.

// "2" or "a100:2,v100", for one of kGpuCounts.
void read_gpus(std::string_view list, Field field, Request& request);
// The value of --gres.
void read_gres(std::string_view list, Request& request);
// Trackable resources as any release writes them: "gpu:2", "gres:gpu:2", "gres/gpu=2,cpu=4". GPUs
// go to `field`, and other generic resources are read if it is gpus_per_node. Returns the rest.
struct OtherTres {
  std::int64_t cpus = kUnset;
  std::string entries;
};
OtherTres read_tres(std::string_view list, Field field, Request& request);
void warn_unread_tres(std::string_view entries, Request& request);
// The number that such a list gives for each GPU, or kUnset.
std::int64_t read_per_gpu(std::string_view list);
// Whether each generic resource in such a list has this prefix.
bool is_spelled(std::string_view list, std::string_view prefix);
// Whether it asks for any generic resource.
bool names_gres(std::string_view list);
// The entries of `kept` that `added` gives no count for, then the latter's, all with that prefix.
std::string spell_tres(std::string_view kept, std::string_view added, std::string_view prefix);

inline void append_entry(std::string& list, std::string_view entry) {
  if (!list.empty()) list += ',';
  list += entry;
}

// "1,3-4" or "2-8:2", which sets both ends of the node range. False if it is malformed.
bool read_node_counts(std::string_view list, Request& request);
void read_partitions(std::string_view list, Request& request);
void read_licenses(std::string_view list, Request& request);
void read_array(std::string_view indices, Request& request);
// Replaces an earlier value.
void set_site_option(std::string_view name, std::string_view value, Request& request);
// For nodelist or exclude.
void read_hosts(std::string_view list, Field field, Request& request);

}  // namespace gpol::readers::slurm
