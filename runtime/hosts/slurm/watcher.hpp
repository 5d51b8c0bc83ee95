// Keeps the policy up to date from a thread of its own, so that no submission waits for a compile.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>

#include "hosts/slurm/job_check.hpp"

namespace gpol::slurm {

class Watcher {
 public:
  // Loads the policy before it returns. A broken one is logged, and leaves `check` empty.
  explicit Watcher(const Controller& controller);

  // The controller makes a thread for each request, so one check that all take turns with is
  // warmer than one for each.
  std::mutex mutex;
  std::unique_ptr<JobCheck> check;
  // Whether a file named `shadow` stands beside the policy.
  std::atomic<bool> shadowing = false;

 private:
  void look();

  const Controller& controller_;
  std::string path_;
  std::unique_ptr<gpol_reloader, void (*)(gpol_reloader*)> reloader_;
  std::jthread thread_;
};

}  // namespace gpol::slurm
