// Reads a submission as the qsub of Grid Engine 8.1 would.
#pragma once

#include "readers/submission.hpp"

namespace gpol::readers::sge {

// Fills a request that readers::read has cleared.
void read(const Submission& submission, Request& request);

}  // namespace gpol::readers::sge
