#pragma once

#include <string>

namespace gpol::drift {

// What scontrol shows of the running controller, as the text of a slurm.conf.
std::string ask_for_conf();

}  // namespace gpol::drift
