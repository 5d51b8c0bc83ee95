// Runs a policy's `test` blocks through the engine.
#include <fmt/format.h>

#include <algorithm>

#include "check/results.hpp"
#include "decide/terms.hpp"
#include "decide/test_request.hpp"
#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

using ast::ExpectKind;
using engine::FindingMode;
using engine::Verdict;

class TestRunner {
 public:
  explicit TestRunner(FileResult& result)
      : result_(result), policy_(*result.policy), program_(policy_.program()) {}

  TestResult run(const ir::Test& test) {
    outcome_ = {&test};
    if (const std::optional<std::string> obstacle = read_test(policy_, test, bound_.request())) {
      outcome_.failures.push_back({.code = Code::UnrunnableTest,
                                   .message = fmt::format("test \"{}\" cannot be run", test.name),
                                   .labels = {{test.span, *obstacle}}});
      return outcome_;
    }
    bound_.bind(policy_);
    decision_.decide(bound_);
    record_coverage();
    // After a wrong verdict, the other expectations would only repeat it.
    if (check_verdict(test)) {
      for (const ir::Expectation& expectation : test.expectations) check(expectation);
    }
    return outcome_;
  }

 private:
  void record_coverage() {
    for (const std::uint32_t rule : decision_.denials()) result_.rules_fired[rule] = true;
    for (const std::uint32_t rule : decision_.advisories()) result_.rules_fired[rule] = true;
    for (const engine::Trial& trial : decision_.trials()) {
      if (trial.status < engine::TrialStatus::Denied) continue;
      for (const ir::Event& event : decision_.events(trial)) {
        if (event.kind == ir::EventKind::Deny) result_.rules_fired[event.id] = true;
      }
      for (const ir::Event& event : decision_.edit_events(trial)) {
        if (event.kind == ir::EventKind::Edit) result_.edits_applied[event.id] = true;
      }
    }
  }

  void fail(Code code, std::vector<Label> labels, std::string help) {
    outcome_.failures.push_back({.code = code,
                                 .message = fmt::format("test \"{}\" fails", outcome_.test->name),
                                 .labels = std::move(labels),
                                 .help = std::move(help)});
  }

  void fail_with_findings(Span span, std::string label) {
    std::vector<std::string> lines;
    for (const engine::Finding& finding : decision_.report().findings) {
      const std::string rule = finding.mode == FindingMode::Notice ? "" : " " + finding.rule;
      lines.push_back(
          printable(fmt::format("found {}{}: {}", name(finding.mode), rule, finding.message)));
    }
    if (lines.empty()) lines.emplace_back("the decision has no findings");
    fail(Code::OtherOutcome, {{span, std::move(label)}}, fmt::to_string(fmt::join(lines, "\n")));
  }

  static std::optional<Verdict> verdict_of(ExpectKind kind) {
    if (kind == ExpectKind::Accept || kind == ExpectKind::Holds) return Verdict::Accept;
    if (kind == ExpectKind::Reject) return Verdict::Reject;
    return kind == ExpectKind::Error ? std::optional(Verdict::Error) : std::nullopt;
  }

  bool check_verdict(const ir::Test& test) {
    const Verdict verdict = decision_.verdict();
    const std::string seen = verdict == Verdict::Error
                                 ? "the verdict is `error`"
                                 : fmt::format("the job is {}ed", name(verdict));
    bool expected = verdict != Verdict::Error;
    for (const ir::Expectation& expectation : test.expectations) {
      const std::optional<Verdict> wanted = verdict_of(expectation.kind);
      if (wanted && wanted != verdict) {
        fail_with_findings(expectation.span, seen);
        return false;
      }
      expected = expected || wanted;
    }
    if (!expected) fail_with_findings(test.span, seen);
    return expected;
  }

  // Any rule if `rule` is empty.
  bool has_finding(FindingMode mode, std::string_view rule, std::string_view text = {}) {
    return std::ranges::any_of(decision_.report().findings, [&](const engine::Finding& finding) {
      return finding.mode == mode && (rule.empty() || finding.rule == rule) &&
             finding.message.find(text) != std::string::npos;
    });
  }

  void check_findings(const ir::Expectation& expectation, FindingMode mode, bool wanted) {
    const std::string_view noun = mode == FindingMode::Deny   ? "denial"
                                  : mode == FindingMode::Warn ? "warning"
                                                              : "audit finding";
    for (const std::string& rule :
         expectation.rules.empty() ? std::vector<std::string>{""} : expectation.rules) {
      if (has_finding(mode, rule) == wanted) continue;
      const std::string_view article = wanted ? "no" : "a";
      fail_with_findings(expectation.span, fmt::format("there is {} {}{}{}", article, noun,
                                                       rule.empty() ? "" : " by ", rule));
      return;
    }
  }

  void check(const ir::Expectation& expectation) {
    const auto says_it = [&](const engine::Finding& finding) {
      return finding.message.find(expectation.text) != std::string::npos ||
             finding.hint.find(expectation.text) != std::string::npos;
    };
    switch (expectation.kind) {
      case ExpectKind::Accept:
      case ExpectKind::Error: break;
      case ExpectKind::Reject: check_findings(expectation, FindingMode::Deny, true); break;
      case ExpectKind::Warn: check_findings(expectation, FindingMode::Warn, true); break;
      case ExpectKind::Audit: check_findings(expectation, FindingMode::Audit, true); break;
      case ExpectKind::NoWarn: check_findings(expectation, FindingMode::Warn, false); break;
      case ExpectKind::Notice:
        if (has_finding(FindingMode::Notice, "", expectation.text)) break;
        fail_with_findings(expectation.span, "there is no such notice");
        break;
      case ExpectKind::Message:
        if (std::ranges::any_of(decision_.report().findings, says_it)) break;
        fail_with_findings(expectation.span, "no finding says this");
        break;
      case ExpectKind::Holds:
        for (const engine::Trial& trial : decision_.trials()) {
          if (trial.status == engine::TrialStatus::Passed && !check_on(expectation, trial)) break;
        }
        break;
    }
  }

  bool check_on(const ir::Expectation& expectation, const engine::Trial& trial) {
    const Candidate& candidate = program_.candidates[trial.candidate];
    const auto fail_there = [&](const std::string& what, const std::vector<std::string>& values) {
      const std::string label = fmt::format("{} on {} nodes of partition {}", what,
                                            program_.cluster.nodes[candidate.node].name,
                                            program_.cluster.partitions[candidate.partition].name);
      fail(Code::FailedExpectation, {{expectation.span, label}},
           fmt::to_string(fmt::join(values, "\n")));
      return false;
    };
    for (const std::uint32_t charge : expectation.charges) {
      if (decision_.charge(trial, charge).kind != engine::Quote::Kind::NoAmount) continue;
      return fail_there(program_.charges[charge].name + " has no amount",
                        {"the job has no time limit: give it one with --time"});
    }
    const std::optional<Wide> holds = decision_.evaluate(trial, expectation.holds);
    if (holds.value_or(0) != 0) return true;

    const auto fault = static_cast<std::size_t>(decision_.evaluate(trial, expectation.holds.fault));
    return fail_there(holds ? "false" : program_.faults[fault].message,
                      term_values(decision_, trial, policy_.sources(), expectation.terms));
  }

  FileResult& result_;
  const engine::Policy& policy_;
  const ir::Program& program_;
  engine::BoundRequest bound_;
  engine::Decision decision_;
  TestResult outcome_;
};

}  // namespace

void run_tests(FileResult& result) {
  if (!result.policy) return;
  const ir::Program& program = result.policy->program();
  result.rules_fired.assign(program.rules.size(), false);
  result.edits_applied.assign(program.edits.size(), false);
  TestRunner runner(result);
  for (const ir::Test& test : program.tests) result.tests.push_back(runner.run(test));
}

}  // namespace gpol::cli
