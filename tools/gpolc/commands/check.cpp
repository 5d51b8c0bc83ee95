#include "check/machine_formats.hpp"
#include "check/results.hpp"
#include "check/text_format.hpp"
#include "command.hpp"
#include "console.hpp"
#include "decide/request_flags.hpp"
#include "support/calendar.hpp"

namespace gpol::cli {
namespace {

class CheckCommand final : public Command {
 public:
  void describe(Options& options) override {
    options.arguments("PATH", paths_, "Policy files, or folders to search for them");
    options.flag("--strict", strict_, "Fail on warnings too");
    options.flag("--no-lints", skips_lints_, "Run the tests and prove the invariants, and no more");
    options.choice("--format", {"text", "json", "sarif", "github", "junit"}, format_,
                   "The form of the results");
    options.option("--now", "DATE", now_, "The date by which exemptions expire; by default today");
    describe_engine(options, engine_);
    options.example("gpolc check site.gpol");
    options.example("gpolc check --strict policies");
  }

  Exit run() override {
    const std::int64_t today = midnight_of(now_ ? parse_now(*now_) : local_time());
    Results results = compile_all(paths_, backend_named(engine_));
    for (FileResult& result : results) {
      run_tests(result);
      review(result, today, !skips_lints_);
    }
    if (format_ == "json") print(check_json(results, strict_));
    if (format_ == "sarif") print(check_sarif(results));
    if (format_ == "junit") print(check_junit(results, strict_));
    if (format_ == "github") print(check_github(results));
    if (format_ == "text") {
      print_diagnostics(results);
      print_proofs(results);
    }
    if (format_ == "text" || format_ == "github") print_summary(results);
    return exit_status(results, strict_);
  }

 private:
  std::vector<std::string> paths_;
  std::string format_;
  std::string engine_;
  std::optional<std::string> now_;
  bool strict_ = false;
  bool skips_lints_ = false;
};

}  // namespace

std::unique_ptr<Command> make_check() { return std::make_unique<CheckCommand>(); }

}  // namespace gpol::cli
