#include <fmt/core.h>

#include "command.hpp"
#include "compare/formats.hpp"
#include "console.hpp"
#include "input.hpp"
#include "support/input_limits.hpp"

namespace gpol::cli {
namespace {

class CompareCommand final : public Command {
 public:
  void describe(Options& options) override {
    options.arguments("LOG", logs_, "The plugin's decision log, from shadow mode");
    options.choice("--format", {"text", "json"}, format_, "The form of the summary");
    options.example("gpolc compare /var/log/slurm/gpol.jsonl");
  }

  Exit run() override {
    for (const std::string& log : logs_) read(log);
    if (found_.jobs == 0 && lines_.unreadable == 0) {
      throw Failure(
          "the log holds no verdict of an old filter; that takes shadow mode, Log= in gpol.conf, "
          "and JobSubmitPlugins=gpol,lua,gpol_after");
    }
    if (lines_.unreadable > kNamedLines) {
      warn(counted(lines_.unreadable - kNamedLines, "more line") + " cannot be read");
    }
    print(format_ == "json" ? comparison_json(found_, lines_) : comparison_text(found_, lines_));
    if (lines_.unreadable > 0) return Exit::Failed;
    return found_.agree == found_.jobs ? Exit::Fine : Exit::Findings;
  }

 private:
  static constexpr std::int64_t kNamedLines = 20;

  void read(const std::string& log) {
    LineReader reader(log, limits::kLineBytes);
    for (std::int64_t number = 1; const auto line = reader.next(); ++number) {
      if (line->find_first_not_of(" \t\r") == std::string_view::npos) continue;
      try {
        if (std::optional<LoggedJob> job = read_logged_job(*line)) {
          found_.add(std::move(*job));
        } else {
          ++lines_.without_old;
        }
      } catch (const Failure& failure) {
        if (++lines_.unreadable > kNamedLines) continue;
        warn(fmt::format("{}:{}: {}", log == "-" ? "<stdin>" : log, number, failure.what()));
      }
    }
  }

  std::vector<std::string> logs_;
  std::string format_;
  Disagreements found_;
  UncomparedLines lines_;
};

}  // namespace

std::unique_ptr<Command> make_compare() { return std::make_unique<CompareCommand>(); }

}  // namespace gpol::cli
