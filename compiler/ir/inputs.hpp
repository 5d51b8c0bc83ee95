// Reads the values of a policy's options and facts, as hosts and users write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.hpp"

namespace gpol::ir {

// Writes the slots of an input that was not given.
void clear_input(const Input& input, std::int64_t* frame);

// Writes the input's slots. False if `text` is not a value of its type. `entries` is scratch.
bool read_input(const Input& input, std::string_view text, std::int64_t* frame, Symbols& symbols,
                std::vector<Entry>& entries);

// What read_input takes, as a phrase: "a whole number", "one of shared, exclusive".
std::string describe_input(const Input& input);

}  // namespace gpol::ir
