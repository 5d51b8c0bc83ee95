// Runs other programs, such as Slurm's.
#pragma once

#include <string>
#include <vector>

namespace gpol::cli {

// The lines that a program prints, but for empty ones. Its complaints go straight to standard
// error. Throws Failure if it fails.
std::vector<std::string> output_lines(std::vector<std::string> words);

}  // namespace gpol::cli
