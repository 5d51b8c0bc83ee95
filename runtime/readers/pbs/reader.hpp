// Reads a submission as the qsub of OpenPBS and PBS Professional would.
#pragma once

#include "readers/submission.hpp"

namespace gpol::readers::pbs {

// Fills a request that readers::read has cleared.
void read(const Submission& submission, Request& request);

}  // namespace gpol::readers::pbs
