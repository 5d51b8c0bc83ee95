// The syntax of Slurm's option values. Each reader returns nothing for a value that Slurm refuses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpol::readers::slurm {

// A whole number from 1 up.
std::optional<std::int64_t> parse_count(std::string_view text);

// In MiB, rounded up.
std::optional<std::int64_t> parse_memory(std::string_view text);
std::string format_memory(std::int64_t mebibytes);

// In minutes, rounded up, or kUnlimited.
std::optional<std::int64_t> parse_time(std::string_view text);
std::string format_time(std::int64_t minutes);

struct NodeRange {
  std::int64_t least = 0;
  std::int64_t most = 0;  // 0 is no bound
  std::int64_t step = 0;  // 0 if none is given
};
std::optional<NodeRange> parse_node_range(std::string_view text);
// The counts of "1,3-4" or "2-9:2", rising. Empty if it is malformed. With a step, Slurm leaves
// out the end of the range.
std::vector<std::int64_t> parse_node_counts(std::string_view text);

// The count of a generic resource: "2", "8G" (binary), "8GB" (decimal).
std::optional<std::int64_t> parse_resource_count(std::string_view text);

// A bit for each of kMailTypes that "end,fail" names. Slurm skips the words that it does not know,
// as long as it knows one.
std::optional<unsigned> parse_mail_types(std::string_view list);

// The distinct indices in "0-15:4,20%2". More than limits::kArrayIndices if, with repeats, there
// are that many.
std::optional<std::int64_t> count_array_tasks(std::string_view text);

}  // namespace gpol::readers::slurm
