#include "accounts.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gpol::cli {
namespace {

// It asks as that user, since mode bits do not show access lists or a file server's own rules.
std::optional<bool> has_access(const std::string& user, const std::string& path, int mode) {
  const passwd* entry = getpwnam(user.c_str());
  if (entry == nullptr) return std::nullopt;
  const uid_t uid = entry->pw_uid;
  const gid_t gid = entry->pw_gid;
  if (uid == getuid()) return access(path.c_str(), mode) == 0;
  const pid_t child = fork();
  if (child == 0) {
    if (initgroups(user.c_str(), gid) != 0 || setgid(gid) != 0 || setuid(uid) != 0) _exit(2);
    _exit(access(path.c_str(), mode) == 0 ? 0 : 1);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || WEXITSTATUS(status) > 1) {
    return std::nullopt;
  }
  return status == 0;
}

}  // namespace

std::string calling_user() {
  const passwd* entry = getpwuid(getuid());
  return entry == nullptr ? "" : entry->pw_name;
}

std::vector<std::string> groups_of(const std::string& user) {
  const passwd* entry = getpwnam(user.c_str());
  if (entry == nullptr) return {};
  const gid_t primary = entry->pw_gid;
  std::vector<gid_t> ids;
  int count = 0;
  while (getgrouplist(user.c_str(), primary, ids.data(), &count) < 0) {
    ids.resize(static_cast<std::size_t>(count));
  }
  ids.resize(static_cast<std::size_t>(count));
  std::vector<std::string> names;
  for (const gid_t id : ids) {
    if (const group* found = getgrgid(id)) names.emplace_back(found->gr_name);
  }
  return names;
}

std::optional<bool> can_read(const std::string& user, const std::string& path) {
  return has_access(user, path, R_OK);
}

std::optional<bool> can_write(const std::string& user, const std::string& path) {
  return has_access(user, path, W_OK);
}

}  // namespace gpol::cli
