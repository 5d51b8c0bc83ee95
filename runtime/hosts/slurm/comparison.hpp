// Holds a job's line of the decision log until it is known what the old filter made of the job.
//
// Slurm takes a job through its plugins on one thread, and stops at the first that refuses. So a
// job was refused if its thread ends, or brings another job, before it has reached gpol_after.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "hosts/slurm/decision_log.hpp"
#include "hosts/slurm/log_line.hpp"

namespace gpol::slurm {

// For any number of threads at once, which may outlive the filter.
class Comparison : public std::enable_shared_from_this<Comparison> {
 public:
  struct Job {
    std::string line;  // not yet closed
    std::unique_ptr<SentJob> sent;
    const void* descriptor = nullptr;
    // An update that gpol does not check gets a line only if the old filter does something to it.
    bool checked = true;
    std::chrono::steady_clock::time_point since;
  };

  Comparison(const Controller& controller, DecisionLog& log) : controller_(controller), log_(log) {}

  void hold(Job job);

  // These two are for the job that the calling thread last gave to hold(), if it is still held.
  static void accept_last_job(const void* descriptor, void* record, const char* message) noexcept;
  static void end_last_job() noexcept;

  // A thread from a pool gives no sign. This ends the jobs that have left the plugins or, where the
  // host cannot tell, those that have been held for a minute.
  void expire();
  void end_all();

 private:
  void accept(std::uint64_t number, const void* descriptor, void* record, const char* message);
  // Empty if the job needs no line.
  std::optional<std::string> describe(const Job& job, void* record) const;
  void refuse(std::uint64_t number);

  const Controller& controller_;
  DecisionLog& log_;
  std::mutex mutex_;
  std::map<std::uint64_t, Job> held_;
  std::uint64_t count_ = 0;
};

}  // namespace gpol::slurm
