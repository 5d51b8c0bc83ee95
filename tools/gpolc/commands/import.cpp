#include <fmt/core.h>

#include <filesystem>

#include "command.hpp"
#include "console.hpp"
#include "import/policy_writer.hpp"
#include "input.hpp"
#include "support/input_limits.hpp"

namespace gpol::cli {
namespace {

class ImportCommand : public Command {
 public:
  void describe(Options& options) override {
    options.argument("SLURM_CONF", slurm_conf_, "Slurm's configuration file");
    options.option("--gres", "FILE", gres_conf_, "By default the gres.conf beside it, if any");
    options.option("--slurm", "RELEASE", slurm_, "The release of Slurm, such as 24.11");
    options.example("gpolc import /etc/slurm/slurm.conf > policy.gpol");
  }

  Exit run() override {
    const std::vector<importer::ConfLine> lines = read_conf(slurm_conf_);
    const importer::SlurmConf conf = importer::sort_lines(lines);
    if (conf.nodes.empty()) fail_for_lack_of("NodeName");
    importer::Site site = importer::read_site(conf, gres_lines());
    if (conf.partitions.empty()) fail_for_lack_of("PartitionName");
    if (slurm_) {
      site.slurm = parse_slurm_release(*slurm_).value_or(SlurmRelease{});
      if (!site.slurm.is_named()) throw Failure(fmt::format("--slurm {}", kSlurmReleaseForm));
    }
    const importer::ImportedPolicy policy = importer::write_policy(std::move(site));
    for (const std::string& warning : policy.warnings) warn(warning);
    print(policy.text);
    return Exit::Fine;
  }

 private:
  static std::vector<importer::ConfLine> read_conf(const std::string& path) {
    return importer::read_conf(
        path, [](const std::string& file) { return read_input(file, limits::kFileBytes); });
  }

  [[noreturn]] void fail_for_lack_of(std::string_view key) const {
    throw Failure(
        fmt::format("{} has no {} line", slurm_conf_ == "-" ? "the input" : slurm_conf_, key));
  }

  [[nodiscard]] std::vector<importer::ConfLine> gres_lines() const {
    if (gres_conf_) return read_conf(*gres_conf_);
    const auto beside = std::filesystem::path(slurm_conf_).replace_filename("gres.conf");
    if (slurm_conf_ == "-" || !std::filesystem::exists(beside)) return {};
    return read_conf(beside);
  }

  std::string slurm_conf_;
  std::optional<std::string> gres_conf_;
  std::optional<std::string> slurm_;
};

}  // namespace

std::unique_ptr<Command> make_import() { return std::make_unique<ImportCommand>(); }

}  // namespace gpol::cli
