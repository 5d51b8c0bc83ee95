// The directives of a batch script, split into words as sbatch splits them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "request/request.hpp"

namespace gpol::readers::slurm {

// All the directives of one component form one list, so a value may stand on the next line.
struct Directives {
  std::vector<std::string> words;
  std::vector<std::size_t> lines;  // of each word
};

struct Script {
  std::vector<Directives> components;  // from #SBATCH and #SLURM
  Directives bsub;
  Directives pbs;
};

// Adds what sbatch would refuse or silently ignore to the problems of `request`.
Script read_script(std::string_view text, Request& request);

// Reads the lines of other schedulers, which --ignore-pbs turns off.
void read_foreign_directives(std::string_view text, Script& script, Request& request);

}  // namespace gpol::readers::slurm
