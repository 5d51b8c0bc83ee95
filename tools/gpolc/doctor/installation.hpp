// Finds Slurm and gpol on this machine, without asking the controller.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpol::doctor {

struct Installation {
  std::filesystem::path controller;  // slurmctld
  std::string version;               // "24.11.5"
  std::filesystem::path conf;

  // From slurm.conf, or Slurm's defaults.
  std::string user;
  std::vector<std::string> submit_plugins;
  std::vector<std::string> plugin_folders;
  std::filesystem::path plugstack;
  bool prolog_waits_for_step = false;

  std::string slurm_plugins;       // the folder of Slurm's own; empty if it was not found
  std::string gpol_plugins;        // where gpol-slurm-build writes by default
  std::string build_command;       // gpol-slurm-build, for this Slurm
  bool rebuilds_at_start = false;  // slurmctld's systemd unit runs that command
  std::filesystem::path policy;
};

// Throws cli::Failure if there is no slurmctld or no readable slurm.conf.
Installation find_installation(const std::optional<std::string>& slurm_prefix,
                               const std::optional<std::string>& conf);

// The words of the line that names spank_gpol.so, in that file or one that it includes. Empty if
// there is none.
std::vector<std::string> find_spank_line(const std::filesystem::path& plugstack, int depth = 0);

// False also if the caller may not look.
bool is_file(const std::filesystem::path& path);

}  // namespace gpol::doctor
