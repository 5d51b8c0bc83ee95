// A request that is already read, and the one way in which every contestant is timed.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace bench {

// 0 is unset. Memory is in MiB. workload.py and ffi.lua list the same columns.
struct Job {
  std::uint32_t partition, gpu_type, nodes, tasks, tasks_per_node, cpus_per_task, cpus_per_gpu,
      gpus, gpus_per_node, gpus_per_task, memory_per_node, memory_per_cpu, memory_per_gpu, minutes,
      exclusive;
};

struct Line {
  Job job{};
  std::vector<std::string> argv;
};

// An answer is the job's charge, or this.
inline constexpr double kRejected = -1;
inline constexpr std::size_t kBatch = 100;

// All that a plugin needs of a decision.
struct Details {
  double charge = kRejected;
  int first_rule = 0;  // that a rejected job breaks, from 1
  char route = 0;      // the first letter of the partition that it is sent to
  std::int64_t minutes = 0, memory_per_cpu = 0, max_nodes = 0;

  // One number to compare, in which a difference in any one part shows.
  [[nodiscard]] double digest() const {
    if (charge == kRejected) return kRejected - first_rule;
    return charge + static_cast<double>(route + minutes + memory_per_cpu + max_nodes);
  }
};

inline std::vector<Line> read_lines(const char* path) {
  std::vector<Line> lines;
  std::ifstream file(path);
  for (std::string text; std::getline(file, text);) {
    std::istringstream words(text);
    std::array<std::uint32_t, sizeof(Job) / sizeof(std::uint32_t)> columns{};
    for (std::uint32_t& column : columns) words >> column;
    Line& line = lines.emplace_back();
    std::memcpy(&line.job, columns.data(), sizeof(Job));
    for (std::string word; words >> word;) line.argv.push_back(word);
  }
  return lines;
}

// Calls prepare(slot, line) for a batch, untimed, and then times decide(slot) over it. So each
// request is in the cache, as one that has just been read is, but no branch predictor has met it.
// Prints the median batch's nanoseconds for each decision, and then every answer.
template <typename Prepare, typename Decide>
int time_decisions(const char* path, Prepare prepare, Decide decide) {
  const std::vector<Line> lines = read_lines(path);
  std::vector<double> answers(lines.size());
  std::vector<double> times;
  for (std::size_t first = 0; first + kBatch <= lines.size(); first += kBatch) {
    for (std::size_t slot = 0; slot < kBatch; ++slot) prepare(slot, lines[first + slot]);
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t slot = 0; slot < kBatch; ++slot) answers[first + slot] = decide(slot);
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    times.push_back(took.count() / kBatch);
  }
  if (times.empty()) return 1;
  std::ranges::sort(times);
  std::printf("%.2f\n", times[times.size() / 2]);
  for (const double answer : answers) std::printf("%.4f\n", answer);
  return 0;
}

}  // namespace bench
