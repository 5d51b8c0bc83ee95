#include "other_programs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "command.hpp"
#include "readers/qsub/job.hpp"

namespace gpol::cli {

std::vector<std::string> output_lines(std::vector<std::string> words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  // A user's own SINFO_ and SQUEUE_ settings would hide nodes and jobs.
  std::vector<char*> environment;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    if (!variable.starts_with("SINFO_") && !variable.starts_with("SQUEUE_")) {
      environment.push_back(*each);
    }
  }
  environment.push_back(nullptr);

  const auto fail = [&](int error) {
    throw Failure(fmt::format("cannot run {}: {}", words.front(), std::strerror(error)));
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  std::array<char, 1 << 16> buffer{};
  ssize_t count = 0;
  while ((count = read(ends[0], buffer.data(), buffer.size())) > 0) {
    output.append(buffer.data(), static_cast<std::size_t>(count));
  }
  close(ends[0]);
  if (error != 0) fail(error);
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0 || count < 0) {
    throw Failure(words.front() + " failed");
  }
  std::vector<std::string> lines;
  for (const std::string_view line : readers::qsub::split_at(output, '\n')) {
    if (!line.empty()) lines.emplace_back(line);
  }
  return lines;
}

}  // namespace gpol::cli
