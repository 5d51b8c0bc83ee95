// Defaults that the policy's own rules reject.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/lints/linter.hpp"
#include "analysis/sample_jobs.hpp"

namespace gpol::analysis {
namespace {

struct Default {
  Field field = Field::time;
  std::optional<std::int64_t> value;  // a partition's
  std::optional<std::uint32_t> edit;
};

class DefaultsLint {
 public:
  explicit DefaultsLint(Linter& linter) : linter_(linter), program_(linter.program) {}

  // The plainest job is rejected, yet passes with another value in place of one default.
  void try_plain_job(const Partition& partition, const Job& job) {
    const Observation plain = linter_.observe(job);
    if (plain.accepted || plain.attempts.empty()) return;
    const Attempt& attempt = plain.attempts.front();
    const auto denial = std::ranges::find(attempt.events, ir::EventKind::Deny, &ir::Event::kind);
    if (denial == attempt.events.end()) return;
    for (const Default& suspect : defaults_of(partition, attempt)) {
      if (!is_to_blame(suspect, job, denial->id)) continue;
      const std::string example = "this job is rejected:\n  " + linter_.oracle.describe(job);
      if (suspect.edit) {
        warn(*suspect.edit, denial->id, example);
      } else {
        warn(partition.span, fmt::format("its default_{}", info(suspect.field).name), denial->id,
             example);
      }
      return;
    }
  }

  // One rule rejects every job that gets the default.
  void try_every_job(std::uint32_t edit) {
    if (reported_.contains({program_.edits[edit].span.file, program_.edits[edit].span.begin}))
      return;
    Terms& terms = linter_.terms;
    const auto gets_it = [&](Trial& trial) {
      return terms.all({trial.edited.applied[edit], trial.fits(), is_tried(trial)});
    };
    if (!linter_.never_after_edits([&](Trial& t) { return terms.all({gets_it(t), t.passes()}); }))
      return;
    if (linter_.never_after_edits(gets_it)) return;
    for (std::uint32_t rule = 0; rule < program_.rules.size(); ++rule) {
      if (program_.rules[rule].mode != ir::Mode::Deny) continue;
      const auto escapes = [&](Trial& t) {
        return terms.all({gets_it(t), terms.no(t.fires(rule))});
      };
      if (!linter_.never_after_edits(escapes)) continue;
      warn(edit, rule, "every job that gets the default is rejected");
      return;
    }
  }

 private:
  [[nodiscard]] std::vector<Default> defaults_of(const Partition& partition,
                                                 const Attempt& attempt) const {
    std::vector<Default> defaults;
    for (const ir::Event& event : attempt.events) {
      if (event.kind != ir::EventKind::Edit) continue;
      const ir::Edit& edit = program_.edits[event.id];
      if (edit.kind != ast::EditKind::Default || info(edit.fields[0]).kind != SlotKind::Number)
        continue;
      defaults.push_back({edit.fields[0], {}, event.id});
    }
    for (const Default& declared : {Default{Field::time, partition.default_time},
                                    {Field::memory_per_cpu, partition.default_memory_per_cpu},
                                    {Field::memory_per_gpu, partition.default_memory_per_gpu},
                                    {Field::memory_per_node, partition.default_memory_per_node},
                                    {Field::cpus_per_gpu, partition.default_cpus_per_gpu}}) {
      if (declared.value) defaults.push_back(declared);
    }
    return defaults;
  }

  bool is_to_blame(const Default& suspect, Job job, std::uint32_t rule) {
    // A rule that only asks for the option to be given has nothing against the value.
    const auto passes_with = [&](std::int64_t value) {
      job.numbers[suspect.field] = value;
      return linter_.observe(job).accepted;
    };
    if (suspect.value) return !passes_with(*suspect.value) && passes_with(1);
    return passes_with(1) && is_denied_as_edited(*suspect.edit, rule);
  }

  // Whether the rule reads the edited job at all, and not only the request.
  bool is_denied_as_edited(std::uint32_t edit, std::uint32_t rule) {
    Scope& jobs = linter_.context.scope(Breadth::Every, Event::Submit);
    return std::ranges::any_of(linter_.everywhere, [&](std::uint32_t candidate) {
      Trial& with = linter_.context.own_trial(jobs, candidate);
      Trial without = with_own_edits(with.where, edit);
      return with.fires(rule) != without.fires(rule);
    });
  }

  void warn(std::uint32_t edit, std::uint32_t rule, const std::string& help) {
    warn(program_.edits[edit].span, "this default", rule, help);
  }

  void warn(Span span, const std::string& what, std::uint32_t rule, const std::string& help) {
    if (!reported_.emplace(span.file, span.begin).second) return;
    linter_.warn(Code::RejectedDefault,
                 fmt::format("rule `{}` rejects a default", program_.rules[rule].name),
                 {{span, what}, {program_.rules[rule].span, "rejects it"}}, help);
  }

  Linter& linter_;
  const ir::Program& program_;
  std::set<std::pair<FileId, std::uint32_t>> reported_;
};

}  // namespace

void lint_defaults(Linter& linter) {
  const ir::Program& program = linter.program;
  if (std::ranges::count(program.rules, ir::Mode::Deny, &ir::Rule::mode) == 0) return;
  DefaultsLint lint(linter);
  for (const Partition& partition : program.cluster.partitions) {
    for (const Job& job : plainest_jobs(program.cluster, partition)) {
      linter.ask([&] { lint.try_plain_job(partition, job); });
    }
  }
  if (std::ranges::count(linter.closed, true) > 0) return;
  for (std::uint32_t i = 0; i < program.edits.size(); ++i) {
    if (program.edits[i].kind != ast::EditKind::Default || linter.seen.passed_with[i]) continue;
    linter.ask([&] { lint.try_every_job(i); });
  }
}

}  // namespace gpol::analysis
