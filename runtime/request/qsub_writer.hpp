// Writes a Request back as qsub's options: Dialect::write for PBS and for Grid Engine.
#pragma once

#include "request/request.hpp"

namespace gpol::readers::qsub {

std::optional<Dialect::Options> write_pbs(const Request& request);
std::optional<Dialect::Options> write_sge(const Request& request);

}  // namespace gpol::readers::qsub
