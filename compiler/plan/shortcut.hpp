// Fuses edit, place, check and charge into one pure expression of a request of a known form. It
// yields only a glance and the charges, so most of placement drops out and nothing is stored.
#pragma once

#include <array>

#include "ir/program.hpp"
#include "plan/request_forms.hpp"
#include "plan/step.hpp"

namespace gpol::ir {

using Functions = std::array<Steps, kFunctionCount>;

// False if leaving work out could hide that it exhausts the machine.
bool allows_shortcuts(const Graph& graph, const Functions& functions);

// Emits the charges if the request passes. With no candidate, it reads the Candidate frame.
Steps candidate_shortcut(const Program& program, Graph& graph, const Functions& functions,
                         Form form, const Candidate* candidate);
Steps route_shortcut(const Program& program, Graph& graph, const Functions& functions, Form form);

}  // namespace gpol::ir
