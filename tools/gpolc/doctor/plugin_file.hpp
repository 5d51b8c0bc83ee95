// What a plugin's file says about itself. Nothing here runs the plugin.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpol::doctor {

// The version of Slurm that it was built for, as "24.11.5". Empty if the file is not a plugin.
std::optional<std::string> built_for(const std::string& plugin);

struct Library {
  std::string name;
  std::string path;  // empty if the loader does not find it
};

// As a service finds them, which has no LD_LIBRARY_PATH. Throws cli::Failure.
std::vector<Library> libraries_of(const std::string& plugin);

}  // namespace gpol::doctor
