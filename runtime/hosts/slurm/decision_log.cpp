#include "hosts/slurm/decision_log.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <tuple>
#include <utility>

#include "hosts/slurm/signals.hpp"
#include "support/text.hpp"

namespace gpol::slurm {
namespace {

constexpr std::size_t kMostWaitingBytes = std::size_t{32} << 20;
constexpr std::chrono::seconds kBetweenReports{5};
constexpr std::chrono::seconds kLongestFlush{2};

// As a crash can leave it.
bool ends_in_half_a_line(const std::string& path, off_t size) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  char last = '\n';
  const bool is_read = pread(file, &last, 1, size - 1) == 1;
  close(file);
  return is_read && last != '\n';
}

// Takes the whole lines that it has written off `lines`. Gives errno, or 0.
int write_lines(int file, std::string_view& lines) {
  std::size_t done = 0;
  int error = 0;
  while (done < lines.size() && error == 0) {
    const ssize_t size = write(file, lines.data() + done, lines.size() - done);
    if (size > 0) {
      done += static_cast<std::size_t>(size);
    } else if (size == 0 || errno != EINTR) {
      error = size == 0 ? EIO : errno;
    }
  }
  const std::size_t whole = lines.substr(0, done).rfind('\n') + 1;
  lines.remove_prefix(whole);
  if (whole == done) return error;
  // The half line is taken back, unless the file has been cut meanwhile.
  const off_t end = lseek(file, 0, SEEK_CUR);
  struct stat status{};
  if (fstat(file, &status) == 0 && status.st_size == end) {
    std::ignore = ftruncate(file, end - static_cast<off_t>(done - whole));
  }
  return error;
}

// The file is opened each time, so it can be renamed, emptied or deleted at any moment.
int append_lines(const std::string& path, std::string_view& lines) {
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
  if (file < 0) return errno;
  struct stat status{};
  std::string_view line_end;
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
      ends_in_half_a_line(path, status.st_size)) {
    line_end = "\n";
  }
  int error = write_lines(file, line_end);
  const std::string_view all = lines;
  if (error == 0) error = write_lines(file, lines);
  // A network file system may find out only now.
  if (close(file) != 0 && error == 0) {
    lines = all;
    return errno;
  }
  return error;
}

}  // namespace

void DecisionLog::write_to(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  path_ = path;
  if (thread_.joinable()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    block_signals();
    while (!stop.stop_requested()) {
      try {
        run(stop);
      } catch (const std::exception&) {
        std::this_thread::sleep_for(std::chrono::seconds(1));  // memory may be back by then
      }
    }
  });
}

void DecisionLog::add(std::string_view line) {
  {
    const std::scoped_lock lock(mutex_);
    if (!waiting_.empty() && waiting_.size() + line.size() >= kMostWaitingBytes) {
      ++lost_;
      cause_ = "the disk is too slow";
      return;
    }
    waiting_.reserve(waiting_.size() + line.size() + 1);  // so that the line end cannot fail
    waiting_.append(line) += '\n';
  }
  changed_.notify_all();
}

void DecisionLog::flush() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kLongestFlush, [&] { return waiting_.empty() && !is_writing_; });
  report_lost(lock);
}

void DecisionLog::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, stop, kBetweenReports, [&] { return !waiting_.empty(); })) {
    const std::string path = path_;
    const std::string batch = std::exchange(waiting_, {});
    std::string_view rest = batch;
    is_writing_ = true;
    lock.unlock();
    const int error = append_lines(path, rest);
    lock.lock();
    is_writing_ = false;
    lost_ += static_cast<std::size_t>(std::ranges::count(rest, '\n'));
    changed_.notify_all();
    if (error != 0) cause_ = std::generic_category().message(error);
    // The count is complete once the disk works again.
    if (error == 0) next_report_ = {};
  }
  if (std::chrono::steady_clock::now() >= next_report_) report_lost(lock);
}

void DecisionLog::report_lost(std::unique_lock<std::mutex>& lock) {
  if (lost_ == 0) return;
  const std::string text = fmt::format("lost {} line{} of the decision log {}: {}", lost_,
                                       lost_ == 1 ? "" : "s", printable(path_), cause_);
  lost_ = 0;
  next_report_ = std::chrono::steady_clock::now() + kBetweenReports;
  // Slurm's own log may be on the same slow disk.
  lock.unlock();
  controller_.log(text, true);
}

}  // namespace gpol::slurm
