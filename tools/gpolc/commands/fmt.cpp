#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "formatter.hpp"
#include "input.hpp"
#include "replace_file.hpp"
#include "support/input_limits.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

class FmtCommand : public Command {
 public:
  void describe(Options& options) override {
    options.arguments("PATH", paths_,
                      "Files or folders; - formats standard input to standard output");
    options.flag("--check", check_,
                 "Change nothing; name the files that would change, and exit with 1");
    options.example("gpolc fmt policy.gpol");
    options.example("gpolc fmt --check policies");
  }

  Exit run() override {
    Exit status = Exit::Fine;
    for (const std::string& path : find_policy_files(paths_)) {
      try {
        status = std::max(status, format_file(path));
      } catch (const Failure& failure) {
        print_aside(fmt::format("gpolc: error: {}\n", printable(failure.what())));
        status = Exit::Failed;
      }
    }
    return status;
  }

 private:
  [[nodiscard]] Exit format_file(const std::string& path) const {
    Sources sources;
    const FileId file =
        sources.add(path == "-" ? "<stdin>" : path, read_input(path, limits::kFileBytes));
    Diagnostics errors;
    const std::optional<std::string> formatted = format_policy(sources, file, errors);
    for (const Diagnostic& error : errors)
      print_aside(render(error, sources, has_colour(Stream::Aside)) + '\n');
    if (!formatted) return Exit::Failed;

    if (path == "-" && !check_) {
      print(*formatted);
    } else if (*formatted != sources.text(file)) {
      if (!check_) replace_file(path, *formatted);
      print(fmt::format("{} {}\n", check_ ? "would format" : "formatted",
                        printable(sources.name(file))));
      if (check_) return Exit::Findings;
    }
    return Exit::Fine;
  }

  std::vector<std::string> paths_;
  bool check_ = false;
};

}  // namespace

std::unique_ptr<Command> make_fmt() { return std::make_unique<FmtCommand>(); }

}  // namespace gpol::cli
