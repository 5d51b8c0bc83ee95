// Who a user is, by the system's name service.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace gpol::slurm {

// A user or a group that has no name goes by its number.
struct Identity {
  std::string user;
  std::vector<std::string> groups;
};

// Remembers answers for a minute, since the controller holds its locks while we ask.
class Identities {
 public:
  // Valid until the next call. Groups cost a question each.
  const Identity& find(uid_t user, bool with_groups = false);

 private:
  std::map<std::pair<uid_t, bool>, Identity> known_;
  std::chrono::steady_clock::time_point since_;
};

}  // namespace gpol::slurm
