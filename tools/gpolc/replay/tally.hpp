// What a replay counts. Each thread keeps its own, and their sum does not depend on who saw what:
// amounts are whole numbers, and the examples are those with the lowest line numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/report/report.hpp"

namespace gpol::cli {

struct JobExample {
  std::int64_t line = 0;
  std::string id;  // as JSON text; empty if there is none
  std::string user;
  std::vector<std::string> argv;
  std::string message;
};

struct JobGroup {
  static constexpr std::size_t kExamples = 3;

  std::int64_t jobs = 0;
  std::vector<JobExample> examples;

  // Lines must come in rising order. `describe` is called only if an example is wanted.
  template <typename Describe>
  void count(const Describe& describe) {
    ++jobs;
    if (examples.size() < kExamples) examples.push_back(describe());
  }
  void add(const JobGroup& other);
};

// The jobs of one user, account or final state.
struct JobShare {
  std::int64_t jobs = 0;
  std::int64_t affected = 0;  // not accepted; or, against another policy, treated differently

  void add(const JobShare& other) {
    jobs += other.jobs;
    affected += other.affected;
  }
};

template <typename Entry>
class ByName {
 public:
  using Named = std::pair<const std::string, Entry>;

  Entry& operator[](std::string_view name) {
    const auto found = entries_.find(name);
    return found != entries_.end() ? found->second : entries_[std::string(name)];
  }
  void add(const ByName& other) {
    for (const auto& [name, entry] : other.entries_) entries_[name].add(entry);
  }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, Entry, Hash, std::equal_to<>> entries_;
};

// The largest first, then by name. Shares that are not affected are left out.
std::vector<const ByName<JobGroup>::Named*> ranked(const ByName<JobGroup>& groups);
std::vector<const ByName<JobShare>::Named*> ranked(const ByName<JobShare>& shares,
                                                   std::size_t most);

struct ChargeTotal {
  Wide least = 0;  // in billionths of the unit
  Wide most = 0;
  std::int64_t jobs = 0;
  std::int64_t without_amount = 0;  // jobs that have no time limit

  void count(const engine::Quote& quote, std::int64_t array_tasks);
  void add(const ChargeTotal& other);
};

// "12.5", to six places.
std::string format_billionths(Wide amount);

// What one policy made of the jobs.
struct PolicyTally {
  std::int64_t accepted = 0;
  std::int64_t rejected = 0;
  JobGroup errors;
  ByName<JobGroup> rejections;
  ByName<JobGroup> warnings;         // warn and audit rules
  std::vector<ChargeTotal> charges;  // by Program::charges

  [[nodiscard]] std::int64_t jobs() const { return accepted + rejected + errors.jobs; }
  void add(const PolicyTally& other);
};

struct ChangeTally {
  JobGroup newly_rejected;
  JobGroup newly_accepted;
  // Of the jobs that both policies accept.
  JobGroup edited;
  JobGroup repriced;
  ByName<JobGroup> newly_rejected_by_rule;
  ByName<JobGroup> newly_accepted_by_rule;  // the old policy's rule
  std::int64_t jobs = 0;                    // with any change

  void add(const ChangeTally& other);
};

struct ReplayTally {
  PolicyTally current;
  PolicyTally old;
  ChangeTally changes;
  JobGroup skipped;
  std::int64_t steps = 0;
  std::int64_t with_submit_line = 0;
  std::int64_t with_unread_date = 0;
  std::int64_t without_contents = 0;
  ByName<JobShare> users;
  ByName<JobShare> accounts;
  ByName<JobShare> states;

  void add(const ReplayTally& other);
};

}  // namespace gpol::cli
