// Values, written as a policy has them.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "schema/cluster.hpp"

namespace gpol::importer {

inline constexpr std::size_t kPageWidth = 100;

// Makes an identifier of any text that starts with a letter, and never the same one twice.
class Identifiers {
 public:
  std::string take(std::string_view text);

 private:
  std::set<std::string> taken_;
};

std::string string_literal(std::string_view text);
std::string list_literal(const std::vector<std::string>& texts);
std::string map_literal(const std::vector<Counted>& items);
// In the largest unit that keeps them whole.
std::string memory_literal(std::int64_t mib);
std::string time_literal(std::int64_t minutes);

// Holds in these partitions.
std::string partition_test(const std::vector<std::string>& names);

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

// A comment, in lines that fit the page.
std::string comment_lines(std::string_view text);

}  // namespace gpol::importer
