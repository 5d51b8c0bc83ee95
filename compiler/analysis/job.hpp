// A request as its user would give it, and what the engine makes of one.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/program.hpp"

namespace gpol::analysis {

// What the other components of a heterogeneous job ask for, in the same partitions.
enum class Companions { OneTask, OneGpu, TheSame };

// Only what is typed or supplied; the reader fills in the rest.
struct Job {
  std::map<Field, std::int64_t> numbers;  // also flags and the date
  std::map<Field, std::string> texts;
  std::map<Field, std::vector<Counted>> lists;
  std::map<std::string, std::string> options;  // the site's own
  std::map<std::string, std::string> facts;
  // At most one: the options in which the job differed before this update. An empty text is unset.
  std::vector<Job> previous;
  Companions companions = Companions::OneTask;  // if it has a het_index

  bool operator==(const Job&) const = default;
};

// A candidate that can hold the job.
struct Attempt {
  std::uint32_t candidate = 0;
  bool passed = false;
  std::vector<ir::Event> events;      // of its edits, then of its rules and charges
  std::vector<std::uint32_t> broken;  // the invariants that do not hold, if it passed
};

struct Observation {
  bool accepted = false;
  std::vector<Attempt> attempts;
  std::vector<std::uint32_t> faults;  // into Program::faults: those that the decision reports
};

// The real reader and engine. Nothing that the solver finds is shown until they agree.
class Oracle {
 public:
  virtual ~Oracle() = default;

  virtual Observation observe(const Job& job) = 0;
  // Whether the job is accepted, and breaks the invariant on the fewest nodes that a busy cluster
  // may give it.
  virtual bool breaks_on_fewest_nodes(const Job& job, std::uint32_t invariant) = 0;
  // "sbatch --gpus=2", with a second line for what sbatch's options cannot say.
  virtual std::string describe(const Job& job) = 0;
};

}  // namespace gpol::analysis
