// A set of requests, as a frame of terms.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "analysis/job.hpp"
#include "analysis/symbolic/terms.hpp"

namespace gpol::analysis {

// Proofs range over Every. Examples are sought in the others, in this order; those keep to what
// can be typed, and need be neither complete nor exact, since the engine has the last word.
enum class Breadth {
  Single,   // one task, and the commonest options
  Small,    // a few nodes and tasks
  Ranged,   // the same, with a node range
  Common,   // any size, and --exclusive
  Unusual,  // the remaining options, and pools of node classes
  Every,
};

enum class Event { Submit, Modify, Either };

inline bool has_edits(const ir::Program& program, Event event) {
  return event == Event::Modify ? program.edits_updates : !program.edits.empty();
}

using Frame = std::array<Term, kFields.size()>;

// The value of each term that a solution says anything about.
using Solution = std::function<std::optional<Wide>(Term)>;

class Scope {
 public:
  Scope(Terms& shared, std::span<const ir::Program* const> programs, Breadth wanted, Event event);

  [[nodiscard]] Term operator[](Field field) const { return request[index(field)]; }
  // A slot of a program's Request frame. Options and facts of one name and type are shared.
  Term slot(const ir::Program& program, const ir::Node& load);
  // Any value that an edit could leave in a field.
  Term any_value(const std::string& name, Field field);

  [[nodiscard]] Job job(const Solution& solution) const;

  Terms& terms;
  const Breadth breadth;
  Frame request{};
  Term modifies{};
  Term assumed{};  // holds for every request of the set

 private:
  struct InputTerms {
    const ir::Input* input = nullptr;
    std::array<Term, 3> slots{};
  };

  void cover_every_request();
  const InputTerms& input_terms(const ir::Input& input);
  Term previous_slot(std::uint32_t offset, ir::Range range);

  // In typed_requests.cpp.
  void cover_typed_requests(std::span<const ir::Program* const> programs);
  Term typed_value(Field field);
  Term typed_word(const std::string& name, Wide least);
  Term typed_date(const std::string& name);
  Term typed_list(const std::string& name, Wide longest, ir::Range values);
  [[nodiscard]] Job previous_job(const Solution& solution) const;
  void follow_the_client(SlurmRelease release);
  [[nodiscard]] std::string host_text(const InputTerms& input, const Solution& solution) const;

  std::string prefix_;
  std::map<std::string, InputTerms> inputs_;
  std::map<std::uint32_t, Term> previous_;                    // by ir::previous_slots
  std::vector<std::pair<std::int64_t, std::int64_t>> words_;  // texts that need no quotes
};

}  // namespace gpol::analysis
