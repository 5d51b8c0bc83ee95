// The values of Slurm's configuration files. A null entry stands for a key that is not set.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/conf_file.hpp"

namespace gpol::importer {

// Empty for UNLIMITED too.
std::optional<std::int64_t> conf_number(const Entry* entry, std::int64_t largest);

// Empty for 0 too, which leaves a default or a limit unset.
std::optional<std::int64_t> conf_amount(const Entry* entry, std::int64_t largest);

bool conf_flag(const Entry* entry);

// kUnlimited for no limit.
std::optional<std::int64_t> conf_minutes(const Entry* entry);

// The count of a generic resource, such as 4 or 24G. `text` is a part of the entry's value.
std::int64_t conf_count(const Entry& entry, std::string_view text);

struct IndexRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// Core or CPU numbers, such as 0-3,8.
std::vector<IndexRange> conf_ranges(const Entry& entry);

// The value, which must be fit to be a name in a policy.
const std::string& conf_text(const Entry& entry);

// The names of a host list, in a part of the entry's value.
std::vector<std::string> conf_hosts(const Entry& entry, std::string_view list);

}  // namespace gpol::importer
