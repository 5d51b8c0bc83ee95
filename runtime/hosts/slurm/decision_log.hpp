// Writes the decision log from a thread of its own, so that no job waits for a disk.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "hosts/slurm/controller.hpp"

namespace gpol::slurm {

// For any number of threads at once.
class DecisionLog {
 public:
  explicit DecisionLog(const Controller& controller) : controller_(controller) {}

  // The first call starts the thread.
  void write_to(const std::string& path);

  // `line` has no line end. It is lost, and counted, if too many are waiting.
  void add(std::string_view line);

  // Waits a little until every line is written or reported as lost.
  void flush();

 private:
  void run(const std::stop_token& stop);
  void report_lost(std::unique_lock<std::mutex>& lock);

  const Controller& controller_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::string path_;
  std::string waiting_;
  bool is_writing_ = false;
  std::size_t lost_ = 0;  // since the last report
  std::string cause_;
  std::chrono::steady_clock::time_point next_report_;
  std::jthread thread_;
};

}  // namespace gpol::slurm
