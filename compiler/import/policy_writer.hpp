#pragma once

#include <string>
#include <vector>

#include "import/site.hpp"

namespace gpol::importer {

struct ImportedPolicy {
  std::string text;
  std::vector<std::string> warnings;  // each is a comment in the text too
};

ImportedPolicy write_policy(Site site);

}  // namespace gpol::importer
