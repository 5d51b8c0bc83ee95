#include "readers/slurm/options/environment.hpp"

#include <array>

#include "schema/scan.hpp"

namespace gpol::readers::slurm {
namespace {

// The prefixes that a name is read with.
enum Prefixes : unsigned {
  kSbatch = 1,        // SBATCH_
  kSalloc = 2,        // SALLOC_
  kSrun = 4,          // SLURM_ or SRUN_, by srun
  kSlurmInBatch = 8,  // SLURM_, by sbatch
  kEvery = kSbatch | kSalloc | kSrun,
};

struct Variable {
  std::string_view suffix;
  std::string_view option;
  unsigned prefixes = kEvery;
};

// Of two rows for one option, the later wins.
constexpr auto kVariables = std::to_array<Variable>({
    {"ACCOUNT", "account"},
    {"ARRAY_INX", "array", kSbatch},
    {"CLUSTERS", "clusters"},
    {"CLUSTERS", "clusters", kSlurmInBatch},
    {"CONSTRAINT", "constraint"},
    {"CPUS_PER_GPU", "cpus-per-gpu"},
    {"CPUS_PER_TASK", "cpus-per-task", kSrun},
    {"EXCLUSIVE", "exclusive"},
    {"GPU_BIND", "gpu-bind"},
    {"GPU_FREQ", "gpu-freq"},
    {"GPUS", "gpus"},
    {"GPUS_PER_NODE", "gpus-per-node"},
    {"GPUS_PER_SOCKET", "gpus-per-socket"},
    {"GPUS_PER_TASK", "gpus-per-task"},
    {"GRES", "gres"},
    {"GRES_FLAGS", "gres-flags"},
    {"HINT", "hint"},
    {"HINT", "hint", kSlurmInBatch},
    {"JOB_NAME", "job-name", kSbatch | kSrun},
    {"JOB_NUM_NODES", "nodes", kSrun},
    {"MEM_PER_CPU", "mem-per-cpu"},
    {"MEM_PER_GPU", "mem-per-gpu"},
    {"MEM_PER_NODE", "mem"},
    {"NPROCS", "ntasks", kSrun},
    {"NTASKS", "ntasks", kSrun},
    {"NTASKS_PER_CORE", "ntasks-per-core", kSrun},
    {"NTASKS_PER_GPU", "ntasks-per-gpu", kSrun},
    {"NTASKS_PER_NODE", "ntasks-per-node", kSrun},
    {"OVERCOMMIT", "overcommit"},
    {"PARTITION", "partition"},
    {"QOS", "qos"},
    {"RESERVATION", "reservation"},
    {"THREADS_PER_CORE", "threads-per-core"},
    {"TIMELIMIT", "time"},
    {"TRES_PER_TASK", "tres-per-task"},
    {"USE_MIN_NODES", "use-min-nodes"},
    {"WCKEY", "wckey"},
});

// Removes the prefix from `name`. 0 if the command in use reads no such variable.
unsigned take_variable_prefix(std::string_view& name, bool interactive) {
  if (take(name, "SLURM_")) return interactive ? kSrun : kSlurmInBatch;
  if (!interactive) return take(name, "SBATCH_") ? kSbatch : 0U;
  if (take(name, "SALLOC_")) return kSalloc;
  return name == "SRUN_CPUS_PER_TASK" && take(name, "SRUN_") ? kSrun : 0U;
}

}  // namespace

void apply_environment(std::span<const Setting> environment, bool interactive, Client& client) {
  if (environment.empty()) return;
  std::array<const Setting*, kVariables.size()> found{};
  for (const Setting& setting : environment) {
    std::string_view suffix = setting.name;
    const unsigned prefix = take_variable_prefix(suffix, interactive);
    for (std::size_t i = 0; prefix != 0 && i < kVariables.size(); ++i) {
      if ((kVariables[i].prefixes & prefix) != 0 && kVariables[i].suffix == suffix) {
        found[i] = &setting;
      }
    }
  }
  for (std::size_t i = 0; i < kVariables.size(); ++i) {
    if (found[i] == nullptr) continue;
    const Option* const option = find_option(kVariables[i].option, interactive);
    client.apply({option, option->name, found[i]->value}, {.variable = found[i]->name});
  }
}

}  // namespace gpol::readers::slurm
