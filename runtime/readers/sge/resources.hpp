// Grid Engine's -l lists, and the resources in them that a policy can read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "request/request.hpp"

namespace gpol::readers::sge {

enum class Role { Gpus, GpuType, HardTime, SoftTime, Memory, Exclusive, Host, Queue, Other };

Role role_of(std::string_view name);

// The name to give a role in a job that has none for it yet.
std::string_view usual_name(Role role);

// The words between commas and blanks.
std::vector<std::string_view> list_items(std::string_view list);

// A name without a value is a Boolean, and gets "TRUE".
Setting parse_resource(std::string_view item);

// "3600" or "1:00:00"; INFINITY is not read here.
std::optional<std::int64_t> parse_seconds(std::string_view text);

// "4G" is binary and "4g" decimal. In MiB, rounded up.
std::optional<std::int64_t> parse_size(std::string_view text);

}  // namespace gpol::readers::sge
