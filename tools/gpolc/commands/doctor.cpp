#include <fmt/format.h>

#include <algorithm>

#include "accounts.hpp"
#include "command.hpp"
#include "console.hpp"
#include "doctor/installation.hpp"
#include "doctor/plugin_file.hpp"
#include "load.hpp"
#include "readers/slurm/plugin_conf.hpp"

namespace gpol::cli {
namespace {

class DoctorCommand : public Command {
 public:
  void describe(Options& options) override {
    options.option("--conf", "FILE", conf_, "The controller's slurm.conf");
    options.option("--slurm-prefix", "DIR", prefix_, "The folder that holds sbin/slurmctld");
    options.flag("--shadow", shadow_intended_, "Shadow mode is intended, and is no fault");
    options.example("gpol-slurm-build && gpolc doctor && systemctl restart slurmctld");
  }

  Exit run() override {
    site_ = doctor::find_installation(prefix_, conf_);
    fine(fmt::format("{} is Slurm {}, and reads {}", site_.controller.string(), site_.version,
                     site_.conf.string()));
    if (!can_read(site_.user, "/")) {
      note(fmt::format("what {} can read is not checked; that needs root, and such a user",
                       site_.user));
    }
    check_submit_plugins();
    check_plugin_folders();
    check_policy();
    check_settings();
    check_shadow();
    if (!site_.rebuilds_at_start) {
      note(fmt::format(
          "the next update of Slurm will stop slurmctld unless the plugin is rebuilt first\n"
          "       To have that done at every start, put this under [Service] in\n"
          "       /etc/systemd/system/slurmctld.service.d/gpol.conf: ExecStartPre=-+{}",
          site_.build_command));
    }
    print(faults_ == 0 ? "\nNo fault found.\n" : "\n" + counted(faults_, "fault") + " found.\n");
    return faults_ == 0 ? Exit::Fine : Exit::Findings;
  }

 private:
  using Path = std::filesystem::path;

  static void fine(const std::string& what) { print(paint(Style::Green, "ok     ") + what + "\n"); }
  static void note(const std::string& what) { print(paint(Style::Cyan, "note   ") + what + "\n"); }

  void fault(const std::string& what, const std::string& mend) {
    ++faults_;
    print(fmt::format("{}{}\n       To mend it, {}\n", paint(Style::Red, "fault  "), what, mend));
  }

  // How to add `entry` to a list in slurm.conf.
  [[nodiscard]] std::string setting(const char* key, std::vector<std::string> list,
                                    const std::string& entry, const char* separator) const {
    if (std::ranges::find(list, entry) == list.end()) list.push_back(entry);
    return fmt::format("set {}={} in {}", key, fmt::join(list, separator), site_.conf.string());
  }

  [[nodiscard]] std::string rebuild(const Path& folder) const {
    return "run " + site_.build_command +
           (folder == site_.gpol_plugins ? "" : " --output " + folder.string());
  }

  [[nodiscard]] std::vector<Path> in_plugin_folders(const Path& name) const {
    std::vector<Path> copies;
    for (const std::string& folder : site_.plugin_folders) {
      if (doctor::is_file(folder / name)) copies.push_back(folder / name);
    }
    return copies;
  }

  void check_readable(const std::string& user, const std::string& path) {
    if (can_read(user, path).value_or(true)) return;
    fault(fmt::format("the user {} cannot read {}", user, path),
          fmt::format("run chmod a+r {}, and chmod a+x on each folder above it", path));
  }

  // Its place in JobSubmitPlugins; their count if it is not there.
  [[nodiscard]] std::size_t place_of(const std::string& plugin) const {
    const auto is_named = [&](const std::string& name) {
      return name == plugin || name == "job_submit/" + plugin;
    };
    return static_cast<std::size_t>(std::ranges::find_if(site_.submit_plugins, is_named) -
                                    site_.submit_plugins.begin());
  }

  [[nodiscard]] bool names(const std::string& plugin) const {
    return place_of(plugin) < site_.submit_plugins.size();
  }

  [[nodiscard]] Path shadow_marker() const { return site_.policy.parent_path() / "shadow"; }

  [[nodiscard]] bool is_shadowing() const {
    std::error_code ignored;
    return exists(shadow_marker(), ignored);
  }

  void check_order() {
    if (place_of("gpol_after") < place_of("gpol")) {
      fault("gpol_after comes before gpol in JobSubmitPlugins, so nothing is compared",
            "put the old filter between them, as in gpol,lua,gpol_after");
    }
    for (std::size_t i = place_of("gpol") + 1; i < site_.submit_plugins.size(); ++i) {
      const std::string& name = site_.submit_plugins[i];
      if (i == place_of("gpol_after")) continue;
      if (names("gpol_after") && i < place_of("gpol_after") && is_shadowing()) {
        fine("gpol is compared with " + name);
      } else {
        note(name +
             " runs after gpol, so its edits are not checked; put gpol last in JobSubmitPlugins");
      }
    }
  }

  void check_submit_plugins() {
    if (names("gpol")) {
      fine("JobSubmitPlugins names gpol");
      check_order();
    } else {
      fault("JobSubmitPlugins does not name gpol, so no job is checked",
            setting("JobSubmitPlugins", site_.submit_plugins, "gpol", ","));
    }
  }

  void check_plugin_folders() {
    if (!site_.slurm_plugins.empty() && in_plugin_folders("select_cons_tres.so").empty()) {
      fault("PluginDir leaves out Slurm's own plugins, so slurmctld will not start",
            setting("PluginDir", site_.plugin_folders, site_.slurm_plugins, ":"));
    }
    check_submit_plugin("job_submit_gpol.so");
    if (names("gpol_after")) check_submit_plugin("job_submit_gpol_after.so");
  }

  void check_submit_plugin(const std::string& file) {
    const std::vector<Path> copies = in_plugin_folders(file);
    for (const Path& copy : copies) check_plugin(copy, site_.version, site_.user, "slurmctld");
    if (!copies.empty()) return;
    std::vector<std::string> steps;
    if (!doctor::is_file(site_.gpol_plugins + "/" + file)) {
      steps.push_back(rebuild(site_.gpol_plugins));
    }
    if (std::ranges::count(site_.plugin_folders, site_.gpol_plugins) == 0) {
      std::vector<std::string> folders = site_.plugin_folders;
      if (folders.empty()) folders.emplace_back("SLURMS_OWN_FOLDER");
      steps.push_back(setting("PluginDir", folders, site_.gpol_plugins, ":"));
    }
    fault(file + " is not in PluginDir, so slurmctld will not start with it",
          fmt::format("{}", fmt::join(steps, ", and ")));
  }

  // `wanted` is as much of Slurm's version as `loader` compares.
  void check_plugin(const Path& plugin, const std::string& wanted, const std::string& user,
                    const char* loader) {
    const std::int64_t before = faults_;
    const auto refused = [&](const std::string& why) {
      fault(fmt::format("{} {}, so {} cannot load it", plugin.string(), why, loader),
            rebuild(plugin.parent_path()));
    };
    const std::optional<std::string> version = doctor::built_for(plugin);
    if (!version) {
      refused("is unreadable or damaged");
      return;
    }
    if (!(*version + ".").starts_with(wanted + ".")) refused("was built for Slurm " + *version);
    check_readable(user, plugin);
    try {
      for (const doctor::Library& library : doctor::libraries_of(plugin)) {
        if (library.path.empty()) {
          refused("does not find " + library.name);
        } else {
          check_readable(user, library.path);
        }
      }
    } catch (const Failure&) {
      refused("is refused by ldd");
    }
    if (faults_ == before) {
      fine(fmt::format("{} was built for Slurm {}, and finds libgpol", plugin.string(), *version));
    }
  }

  // `otherwise` says what happens while `user` cannot load it.
  Compilation check_loads(const std::string& path, const std::string& user, const char* otherwise) {
    Compilation policy = compile_argument(path);
    if (policy.unreadable) {
      fault(fmt::format("the policy {} is missing or unreadable, so {}", path, otherwise),
            "put the policy there, with the files that it imports or reads");
    } else if (!policy.program) {
      const auto first =
          std::ranges::find(policy.diagnostics, Severity::Error, &Diagnostic::severity);
      fault(fmt::format("the policy {} does not compile{}, so {}", path,
                        first == policy.diagnostics.end() ? "" : " (" + first->message + ")",
                        otherwise),
            "correct what gpolc check " + path + " shows");
    }
    for (const std::string& file : policy.paths) {
      if (doctor::is_file(file)) check_readable(user, file);
    }
    return policy;
  }

  void check_policy() {
    const Compilation policy =
        check_loads(site_.policy, site_.user, "a restarted slurmctld refuses every job");
    if (!policy.program) return;
    fine(site_.policy.string() + " compiles");

    const std::string release = site_.version.substr(0, site_.version.rfind('.'));
    const SlurmRelease named = policy.program->cluster.slurm;
    const std::string mend = fmt::format("write slurm = \"{}\" in its cluster", release);
    if (named.is_named() && named.name() != release) {
      fault(fmt::format("the policy names Slurm {}, so gpolc eval and its tests may disagree with "
                        "the controller",
                        named.name()),
            mend + ", and run gpolc check");
    } else if (!named.is_named() && parse_slurm_release(release) > kOldestSlurm) {
      note("the policy names no release; for gpolc eval to follow this one, " + mend);
    }

    const auto option = std::ranges::find(policy.definitions, "option", &Definition::kind);
    if (option != policy.definitions.end()) check_spank(option->name, release);
  }

  void check_spank(const std::string& option, const std::string& release) {
    if (site_.prolog_waits_for_step) {
      note(
          fmt::format("if the prolog reads --{}, srun can give it a value that the policy never "
                      "sees; set PrologFlags=Alloc",
                      option));
    }
    const std::vector<std::string> line = doctor::find_spank_line(site_.plugstack);
    if (line.empty()) {
      fault(fmt::format("{} does not name spank_gpol.so, so sbatch does not know --{}",
                        site_.plugstack.string(), option),
            fmt::format("add this line there, on the login and compute nodes too: optional "
                        "{}/spank_gpol.so {}",
                        site_.gpol_plugins, site_.policy.string()));
      return;
    }
    const Path named = line[1];
    const std::vector<Path> copies = in_plugin_folders(named);
    const Path plugin = !copies.empty() ? copies.front() : site_.gpol_plugins / named;
    if (doctor::is_file(plugin) && (named.is_absolute() || !copies.empty())) {
      check_plugin(plugin, release, "nobody", "sbatch");
    } else {
      fault(fmt::format("{} is missing, so sbatch does not know --{}", named.string(), option),
            fmt::format("{}, and name {} in {}", rebuild(plugin.parent_path()), plugin.string(),
                        site_.plugstack.string()));
    }
    check_loads(line.size() > 2 ? line[2] : site_.policy.string(), "nobody",
                "sbatch does not know its options");
  }

  void check_settings() {
    const Path path = site_.policy.parent_path() / "gpol.conf";
    readers::slurm::PluginConf settings;
    try {
      settings = readers::slurm::read_plugin_conf(path);
    } catch (const Failure& failure) {
      if (doctor::is_file(site_.policy))
        fault(failure.what(), "make it a readable file, or delete it");
      return;
    }
    if (doctor::is_file(path)) check_readable(site_.user, path);
    for (const std::string& line : settings.faults) fault(line, "correct that line");
    if (!settings.log.empty()) {
      check_log(settings.log);
    } else if (names("gpol_after") && is_shadowing()) {
      fault("there is no decision log, so gpolc compare will have nothing to read",
            "write Log=/var/log/slurm/gpol.jsonl in " + path.string());
    }
  }

  void check_log(const Path& log) {
    std::error_code ignored;
    const Path written = exists(log, ignored) ? log : absolute(log, ignored).parent_path();
    if (is_directory(log, ignored) || !exists(written, ignored) ||
        !can_write(site_.user, written).value_or(true)) {
      fault(fmt::format("the user {} cannot write the decision log {}", site_.user, log.string()),
            "give Log= a file in a folder that is that user's");
    } else {
      fine("decisions are logged in " + log.string());
    }
  }

  void check_shadow() {
    const std::string marker = shadow_marker();
    if (!is_shadowing()) {
      fine("shadow mode is off");
    } else if (shadow_intended_) {
      note("shadow mode is on until you delete " + marker);
    } else {
      fault("shadow mode is on, so no job is refused or changed",
            "delete " + marker + "; if it is intended, give --shadow");
    }
  }

  std::optional<std::string> conf_;
  std::optional<std::string> prefix_;
  bool shadow_intended_ = false;
  doctor::Installation site_;
  std::int64_t faults_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_doctor() { return std::make_unique<DoctorCommand>(); }

}  // namespace gpol::cli
