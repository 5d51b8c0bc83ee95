#include <sys/stat.h>

#include <array>
#include <map>
#include <utility>

#include "api/handles.hpp"

namespace gpol::api {
namespace {

// Differs whenever a file has been written, replaced, removed or had its mode changed.
using Stamp = std::array<std::int64_t, 7>;
using Stamps = std::map<std::string, Stamp>;

Stamp stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_dev),
          static_cast<std::int64_t>(status.st_ino),
          status.st_size,
          status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec,
          status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

Stamps stamped_again(Stamps stamps) {
  for (auto& [path, stamp] : stamps) stamp = stamp_of(path);
  return stamps;
}

}  // namespace
}  // namespace gpol::api

struct gpol_reloader {
  std::string path;
  unsigned flags = 0;

  std::mutex reloading;
  gpol::SlurmRelease slurm;
  gpol::api::Stamps tried, last_seen;

  mutable std::mutex swapping;
  std::shared_ptr<const gpol::api::Loaded> current;

  // With `reloading` held.
  gpol_reload reload(gpol_error** error) {
    // Each file is stamped just before it is read, so no change can slip in unseen.
    gpol::api::Stamps stamps;
    gpol::Compilation compilation =
        gpol::compile(path, {.overlay = [&](const std::string& file) -> std::optional<std::string> {
                               stamps.try_emplace(file, gpol::api::stamp_of(file));
                               return std::nullopt;
                             },
                             .slurm = slurm});
    if (gpol::api::stamped_again(stamps) != stamps) {
      tried = std::move(stamps);
      gpol::api::set_error(error, "the policy changed while it was being read\n");
      return GPOL_RELOAD_FAILED;
    }
    // A path that names nothing yet may turn out to be a folder.
    if (compilation.unreadable) stamps.try_emplace(path, gpol::api::stamp_of(path));
    auto loaded = gpol::api::make_loaded(std::move(compilation), flags, error);
    tried = std::move(stamps);
    if (!loaded) return GPOL_RELOAD_FAILED;
    // The old policy is freed after the lock is.
    const std::scoped_lock lock(swapping);
    current.swap(loaded);
    return GPOL_RELOADED;
  }
};

gpol_reloader* gpol_reloader_new(const char* path, unsigned flags) {
  if (path == nullptr) return nullptr;
  return gpol::api::guarded<gpol_reloader*>(nullptr,
                                            [&] { return new gpol_reloader{path, flags}; });
}

void gpol_reloader_free(gpol_reloader* reloader) { delete reloader; }

void gpol_reloader_set_slurm(gpol_reloader* reloader, int year, int month) {
  if (reloader == nullptr) return;
  const std::scoped_lock lock(reloader->reloading);
  reloader->slurm = {year, month};
}

gpol_reload gpol_reloader_reload(gpol_reloader* reloader, gpol_error** error) {
  return gpol::api::reporting(error, GPOL_RELOAD_FAILED, [&] {
    if (reloader == nullptr) return GPOL_RELOAD_FAILED;
    const std::scoped_lock lock(reloader->reloading);
    return reloader->reload(error);
  });
}

gpol_reload gpol_reloader_poll(gpol_reloader* reloader, gpol_error** error) {
  return gpol::api::reporting(error, GPOL_RELOAD_FAILED, [&] {
    if (reloader == nullptr) return GPOL_RELOAD_FAILED;
    const std::scoped_lock lock(reloader->reloading);
    if (reloader->tried.empty()) return reloader->reload(error);
    const gpol::api::Stamps now = gpol::api::stamped_again(reloader->tried);
    const bool settled = std::exchange(reloader->last_seen, now) == now;
    return now != reloader->tried && settled ? reloader->reload(error) : GPOL_UNCHANGED;
  });
}

gpol_policy* gpol_reloader_current(const gpol_reloader* reloader) {
  if (reloader == nullptr) return nullptr;
  return gpol::api::guarded<gpol_policy*>(nullptr, [&] {
    const std::scoped_lock lock(reloader->swapping);
    return reloader->current ? new gpol_policy{reloader->current} : nullptr;
  });
}
