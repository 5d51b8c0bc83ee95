#include <fmt/core.h>

#include <exception>

#include "command_line.hpp"
#include "console.hpp"
#include "support/text.hpp"

namespace gpol::cli {

#define GPOLC_COMMAND(name, summary) std::unique_ptr<Command> make_##name();
#include "commands.def"
#undef GPOLC_COMMAND

Exit run_gpolc(std::vector<std::string> words) {
  const std::vector<CommandEntry> commands{
#define GPOLC_COMMAND(name, summary) {#name, summary, make_##name},
#include "commands.def"
#undef GPOLC_COMMAND
  };
  try {
    const Exit status = run_command_line(commands, std::move(words));
    flush_output();
    return status;
  } catch (const std::exception& error) {
    if (*error.what() != '\0') {
      print_aside(fmt::format("gpolc: error: {}\n", printable(error.what())));
    }
    return Exit::Failed;
  }
}

}  // namespace gpol::cli

int main(int argc, char** argv) {
  return static_cast<int>(gpol::cli::run_gpolc({argv + 1, argv + argc}));
}
