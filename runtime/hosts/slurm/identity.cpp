#include "hosts/slurm/identity.hpp"

#include <grp.h>
#include <pwd.h>

#include <cerrno>

namespace gpol::slurm {
namespace {

// Calls getpwuid_r or getgrgid_r with a buffer that is large enough.
template <class Record, class Id>
bool look_up(int (*get)(Id, Record*, char*, std::size_t, Record**), Id id, Record& record,
             std::vector<char>& buffer) {
  Record* found = nullptr;
  while (get(id, &record, buffer.data(), buffer.size(), &found) == ERANGE) {
    buffer.resize(buffer.size() * 2);
  }
  return found != nullptr;
}

[[gnu::cold]] Identity ask_system(uid_t user, bool with_groups) {
  std::vector<char> buffer(16384);
  passwd account{};
  if (!look_up(getpwuid_r, user, account, buffer)) return {std::to_string(user)};
  Identity identity{account.pw_name};
  if (!with_groups) return identity;

  std::vector<gid_t> ids(64);
  auto count = static_cast<int>(ids.size());
  while (getgrouplist(identity.user.c_str(), account.pw_gid, ids.data(), &count) < 0) {
    ids.resize(count);
  }
  ids.resize(count);
  for (const gid_t id : ids) {
    group entry{};
    identity.groups.push_back(look_up(getgrgid_r, id, entry, buffer) ? entry.gr_name
                                                                     : std::to_string(id));
  }
  return identity;
}

}  // namespace

const Identity& Identities::find(uid_t user, bool with_groups) {
  const auto now = std::chrono::steady_clock::now();
  if (now - since_ > std::chrono::minutes(1)) {
    known_.clear();
    since_ = now;
  }
  const std::pair key(user, with_groups);
  const auto found = known_.find(key);
  return found != known_.end() ? found->second : known_[key] = ask_system(user, with_groups);
}

}  // namespace gpol::slurm
