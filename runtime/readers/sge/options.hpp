// Gathers qsub's options from a script's directives and the command line.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "readers/qsub/job.hpp"

namespace gpol::readers::sge {

// Soft requests are wishes, and are not among them.
struct Options {
  std::map<std::string, std::string, std::less<>> resources;  // -l, by name
  std::vector<std::string> queues;                            // -q and -masterq
  std::string environment;                                    // -pe
  std::map<std::string, std::string, std::less<>> values;     // each other option's last word
};

Options gather_options(const Submission& submission, qsub::Complaints& complaints);

}  // namespace gpol::readers::sge
