// What a gpolc command is made of. Each has a file in commands/ and a row in commands.def.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/failure.hpp"

namespace gpol::cli {

enum class Exit {
  Fine = 0,      // or accepted
  Findings = 1,  // or rejected, or different
  Failed = 2,    // could not do the job
};

// Ends the command with Exit::Failed. The message is printed unless it is empty.
using gpol::Failure;

// Takes a command's description of its options. `names` is "--format" or "-p,--partition"; a name
// without a dash, such as "POLICY", is a positional argument. `value` names the value in --help.
class Options {
 public:
  virtual ~Options() = default;

  virtual void flag(const char* names, bool& target, const char* help) = 0;
  virtual void option(const char* names, const char* value, std::optional<std::string>& target,
                      const char* help) = 0;
  // May be repeated, with one value each time.
  virtual void option(const char* names, const char* value, std::vector<std::string>& target,
                      const char* help) = 0;
  // Not negative. `target` holds the default.
  virtual void number(const char* names, std::int64_t& target, const char* help) = 0;
  // The first choice is the default.
  virtual void choice(const char* names, const std::vector<std::string>& choices,
                      std::string& target, const char* help) = 0;
  // Required.
  virtual void argument(const char* name, std::string& target, const char* help) = 0;
  // One or more.
  virtual void arguments(const char* name, std::vector<std::string>& target, const char* help) = 0;
  // Takes every word after "--" as it stands.
  virtual void rest(const char* name, std::vector<std::string>& target, const char* help) = 0;
  // One command line for --help to show.
  virtual void example(const char* line) = 0;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void describe(Options& options) = 0;
  virtual Exit run() = 0;
};

struct CommandEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)();
};

}  // namespace gpol::cli
