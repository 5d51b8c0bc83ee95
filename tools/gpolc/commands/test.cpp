#include "check/results.hpp"
#include "check/text_format.hpp"
#include "command.hpp"
#include "decide/request_flags.hpp"

namespace gpol::cli {
namespace {

class TestCommand final : public Command {
 public:
  void describe(Options& options) override {
    options.arguments("PATH", paths_, "Policy files, or folders to search for them");
    options.flag("--coverage", coverage_, "List the rules and edits that no test reaches");
    options.flag("--strict", strict_, "As --coverage, and fail if there are any");
    describe_engine(options, engine_);
    options.example("gpolc test --coverage site.gpol");
  }

  Exit run() override {
    Results results = compile_all(paths_, backend_named(engine_));
    for (FileResult& result : results) {
      std::erase_if(result.diagnostics,
                    [](const Diagnostic& found) { return found.severity() != Severity::Error; });
      run_tests(result);
    }
    print_diagnostics(results);
    const bool covered = !(coverage_ || strict_) || print_coverage(results);
    print_summary(results);
    const Exit status = exit_status(results, false);
    return status == Exit::Fine && strict_ && !covered ? Exit::Findings : status;
  }

 private:
  std::vector<std::string> paths_;
  std::string engine_;
  bool coverage_ = false;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<Command> make_test() { return std::make_unique<TestCommand>(); }

}  // namespace gpol::cli
