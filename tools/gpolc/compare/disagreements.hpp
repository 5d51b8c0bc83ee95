// Counts the jobs on which gpol and an old filter disagree, by cause.
#pragma once

#include <array>
#include <cstdint>
#include <set>

#include "compare/logged_job.hpp"

namespace gpol::cli {

enum class Disagreement { OnlyOldRejects, OnlyGpolRejects, DifferentEdits };

struct DisagreementGroup {
  Disagreement kind{};
  std::string cause;
  std::int64_t count = 0;
  LoggedJob example;
  std::vector<std::string> options;  // that were edited differently
};

class Disagreements {
 public:
  void add(LoggedJob job);

  // By kind, and then the largest first.
  [[nodiscard]] std::vector<DisagreementGroup> groups() const;
  [[nodiscard]] std::int64_t count(Disagreement kind) const {
    return counts_[static_cast<std::size_t>(kind)];
  }

  std::int64_t jobs = 0;
  std::int64_t agree = 0;
  std::int64_t narrowed = 0;  // of those that agree
  std::set<std::string> policies;

 private:
  using Traits = std::set<std::string>;

  void group_refusals(std::vector<DisagreementGroup>& groups) const;

  std::array<std::int64_t, 3> counts_{};
  std::map<std::pair<Disagreement, std::string>, DisagreementGroup> groups_;
  // The old filter's reason is not known, so it is guessed from what sets its refusals apart.
  std::map<Traits, DisagreementGroup> refusals_;
  std::array<Traits, 2> accepted_;  // in submissions and in updates
};

}  // namespace gpol::cli
