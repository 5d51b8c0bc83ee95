// A file of past jobs, handed out to threads in blocks of whole lines.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "readers/sacct/table.hpp"

namespace gpol::cli {

struct HistoryBlock {
  std::string text;
  std::int64_t first_line = 1;
};

class History {
 public:
  // Reads far enough to tell sacct output from JSON Lines. Throws Failure if it is neither.
  explicit History(std::string path);
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History();

  // Nothing for JSON Lines.
  [[nodiscard]] const std::optional<readers::sacct::Header>& header() const { return header_; }

  // False at the end, and after stop(). Any thread may call both.
  bool next(HistoryBlock& block);
  void stop();

 private:
  void read_block(std::string& text);
  void find_format();
  void show_progress();
  [[noreturn]] void fail(std::string_view cause) const;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::optional<readers::sacct::Header> header_;

  std::mutex mutex_;
  std::string first_block_;
  std::string carried_;  // the start of a line that the last block ended in
  std::int64_t next_line_ = 1;
  bool stopped_ = false;

  std::int64_t size_ = 0;  // 0 for a pipe
  std::int64_t bytes_read_ = 0;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
  bool has_shown_ = false;
};

}  // namespace gpol::cli
