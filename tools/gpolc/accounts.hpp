// This machine's users and groups.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpol::cli {

// Empty if the caller has no name.
std::string calling_user();

// Empty for a user that the machine does not know.
std::vector<std::string> groups_of(const std::string& user);

// Empty if there is no telling: the user is unknown, or the caller is neither that user nor root.
std::optional<bool> can_read(const std::string& user, const std::string& path);
std::optional<bool> can_write(const std::string& user, const std::string& path);

}  // namespace gpol::cli
