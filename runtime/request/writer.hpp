// Writes a Request back as sbatch's options.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "request/request.hpp"

namespace gpol::readers {

// sbatch options that read back as this request: one word each, in long form, without the values
// that the client fills in. Components are separated by ":".
std::vector<std::string> to_argv(const Request& request);

// A field's value as its option takes it: "01:00:00", "8G". Empty if it is unset.
std::optional<std::string> option_value(const Request& request, Field field);

namespace slurm {

// "time" for "--time=5".
std::string_view option_name(std::string_view word);
// The value of one of the request's other options; empty if it is not among them.
std::optional<std::string_view> passed_on(const Request& request, std::string_view name);

// One of kGpuCounts by type; an untyped count has an empty name.
std::vector<Counted> gpus_by_type(const Request& request, Field field);

// The other generic resources, named "shard" or, where a type was given, "shard:a100".
std::vector<Counted> other_resources(const Request& request);

}  // namespace slurm
}  // namespace gpol::readers
