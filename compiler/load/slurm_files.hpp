// Runs the importer for `import slurm`.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "load/files.hpp"

namespace gpol::load {

// Why Slurm's files cannot be used.
struct ConfFault {
  std::string message;
  std::string path;  // empty if no one line is to blame
  std::string text;  // of that file
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// The policy that `gpolc import` writes for the slurm.conf at `path`, which holds `text`. Every
// other file is read through `files`, whose `diagnostics` end up as they were.
std::variant<std::string, ConfFault> generate_policy(const std::string& path, std::string text,
                                                     Files& files, Diagnostics& diagnostics);

}  // namespace gpol::load
