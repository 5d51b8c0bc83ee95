#include "hosts/slurm/watcher.hpp"

#include <chrono>
#include <climits>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace gpol::slurm {

Watcher::Watcher(const Controller& controller)
    : controller_(controller), path_(PATH_MAX, '\0'), reloader_(nullptr, gpol_reloader_free) {
  gpol_slurm_policy_path(controller.host.conf, path_.data(), path_.size());
  path_.resize(path_.find('\0'));
  reloader_.reset(gpol_reloader_new(path_.c_str(), 0));
  gpol_reloader_set_slurm(reloader_.get(), controller.release.year, controller.release.month);
  look();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    // The controller has a thread of its own for signals.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::mutex pausing;
    std::unique_lock lock(pausing);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, std::chrono::seconds(1),
                           [&] { return stop.stop_requested(); })) {
      try {
        look();
      } catch (const std::exception&) {
        continue;  // memory may be back in a second
      }
    }
  });
}

void Watcher::look() {
  gpol_error* error = nullptr;
  const gpol_reload result = gpol_reloader_poll(reloader_.get(), &error);
  const std::unique_ptr<gpol_error> failure(error);
  if (result == GPOL_RELOAD_FAILED) {
    controller_.log(
        "cannot load " + path_ +
            (check ? "; the last good policy stays in force\n" : "; no policy is in force\n") +
            (failure ? failure->message : ""),
        true);
  }
  // Asked each time, in case memory ran out when the policy was new.
  const std::unique_ptr<gpol_policy> policy(gpol_reloader_current(reloader_.get()));
  if (policy && !(check && check->uses(*policy->loaded))) {
    auto next = std::make_unique<JobCheck>(controller_, policy->loaded);
    {
      const std::scoped_lock lock(mutex);
      check.swap(next);
    }
    controller_.log("loaded " + path_ + " (" + gpol_policy_engine(policy.get()) + ")");
    if (const SlurmRelease named = policy->loaded->policy.cluster().overruled_slurm;
        named.is_named()) {
      controller_.log("the policy names Slurm " + named.name() + ", but jobs are decided for " +
                      controller_.release.name() + ", which this controller runs");
    }
    if (const char* reason = gpol_policy_fallback_reason(policy.get())) {
      controller_.log(std::string("using the interpreter: ") + reason);
    }
  }

  std::error_code ignored;
  std::filesystem::path folder = path_;
  if (!is_directory(folder, ignored)) folder = folder.parent_path();
  const bool shadow = exists(folder / "shadow", ignored);
  if (shadowing.exchange(shadow) != shadow) {
    controller_.log(shadow ? "shadow mode: decisions are logged and change nothing"
                           : "enforcing the policy");
  }
}

}  // namespace gpol::slurm

void gpol_slurm_policy_path(const char* conf, char* path, size_t size) {
  if (const char* chosen = std::getenv("GPOL_POLICY"); chosen != nullptr && *chosen != '\0') {
    std::snprintf(path, size, "%s", chosen);
    return;
  }
  if (conf == nullptr) conf = std::getenv("SLURM_CONF");
  if (conf == nullptr) conf = "/etc/slurm/slurm.conf";
  const auto folder = static_cast<int>(std::string_view(conf).rfind('/') + 1);
  std::snprintf(path, size, "%.*sgpol/policy.gpol", folder, conf);
}
