#include "analysis/diff/diff.hpp"

#include "command.hpp"
#include "console.hpp"
#include "decide/request_flags.hpp"
#include "load.hpp"
#include "review/diff_formats.hpp"
#include "review/differences.hpp"
#include "review/engine_oracle.hpp"
#include "support/calendar.hpp"

namespace gpol::cli {
namespace {

class DiffCommand final : public Command {
 public:
  void describe(Options& options) override {
    options.argument("OLD", old_, kPolicyHelp);
    options.argument("NEW", new_, "The policy that is to replace it");
    options.choice("--format", {"text", "json", "markdown"}, format_,
                   "The form of the differences");
    options.option("--now", "DATE", now_, "The first date that counts; by default today");
    options.example("gpolc diff old.gpol new.gpol");
    options.example("gpolc diff --format markdown base/site site");
  }

  Exit run() override {
    if (old_ == "-" && new_ == "-") throw Failure("only one policy can come from standard input");
    const std::int64_t today = midnight_of(now_ ? parse_now(*now_) : local_time());
    const auto before = load_policy(old_, engine::Backend::Interpreter);
    const auto after = load_policy(new_, engine::Backend::Interpreter,
                                   {.shared_symbols = &before->program().symbols});
    EngineOracle old_engine(*before, today);
    EngineOracle new_engine(*after, today);
    const analysis::Comparison comparison = analysis::compare(
        before->program(), after->program(),
        [&](const analysis::Job& job) {
          std::vector<analysis::Difference> differences =
              differences_between({*before, old_engine.decide(job).report()},
                                  {*after, new_engine.decide(job).report()});
          for (analysis::Difference& difference : differences) difference.job = job;
          return differences;
        },
        today);
    print(format_ == "json"       ? diff_json(comparison)
          : format_ == "markdown" ? diff_markdown(comparison)
                                  : diff_text(comparison));
    const bool same = comparison.differences.empty() && comparison.undecided.empty();
    return same ? Exit::Fine : Exit::Findings;
  }

 private:
  std::string old_, new_, format_;
  std::optional<std::string> now_;
};

}  // namespace

std::unique_ptr<Command> make_diff() { return std::make_unique<DiffCommand>(); }

}  // namespace gpol::cli
