// Keeps the policy and gpol.conf up to date from a thread of its own, so that no submission waits
// for a compile.
#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "hosts/slurm/comparison.hpp"
#include "hosts/slurm/job_check.hpp"

namespace gpol::slurm {

class Watcher {
 public:
  // Loads the policy before it returns. A broken one is logged, and leaves `check` empty.
  Watcher(const Controller& controller, DecisionLog& log, Comparison& comparison);

  // The controller makes a thread for each request, so one check that all take turns with is
  // warmer than one for each.
  std::mutex mutex;
  std::unique_ptr<JobCheck> check;
  // Whether a file named `shadow` stands beside the policy.
  std::atomic<bool> shadowing = false;

 private:
  void look();
  void look_at_policy();
  void look_at_settings(const std::filesystem::path& path);
  void look_at_hardware();

  const Controller& controller_;
  DecisionLog& log_;
  Comparison& comparison_;
  Drift drift_;  // under `mutex`
  // What gpol.conf said at the last look, and what of it is in force.
  std::optional<PluginConf> seen_, settings_;
  std::string slurm_conf_;
  std::filesystem::file_time_type slurm_conf_changed_;
  int looks_until_hardware_ = 0;
  std::string path_;
  std::unique_ptr<gpol_reloader, void (*)(gpol_reloader*)> reloader_;
  std::jthread thread_;
};

}  // namespace gpol::slurm
