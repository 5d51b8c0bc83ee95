// Node classes and charges that have only another name. Slurm and requests know neither name.
#pragma once

#include <map>
#include <string>

#include "ir/program.hpp"

namespace gpol::analysis {

// A guess, which decides what is compared with what. A wrong one shows as a difference.
class Renames {
 public:
  Renames(const ir::Program& before, const ir::Program& after);

  // What `after` calls that of `before`.
  [[nodiscard]] std::string of_class(const std::string& name) const;
  [[nodiscard]] std::string of_charge(const std::string& name) const;

 private:
  std::map<std::string, std::string> classes_;
  std::map<std::string, std::string> charges_;
};

}  // namespace gpol::analysis
