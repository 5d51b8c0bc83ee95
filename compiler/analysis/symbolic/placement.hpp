// The place function, run on terms.
#pragma once

#include <array>
#include <optional>

#include "analysis/symbolic/indexed_program.hpp"
#include "analysis/symbolic/scope.hpp"
#include "analysis/symbolic/translator.hpp"

namespace gpol::analysis {

// One candidate of one program, for a set of requests.
struct ScopedCandidate {
  Scope& scope;
  const IndexedProgram& indexed;
  std::uint32_t position = 0;

  [[nodiscard]] const ir::Program& program() const { return indexed.program; }
  [[nodiscard]] const Candidate& candidate() const { return program().candidates[position]; }
  [[nodiscard]] const NodeClass& node() const { return program().cluster.nodes[candidate().node]; }
  [[nodiscard]] const Partition& partition() const {
    return program().cluster.partitions[candidate().partition];
  }
};

// The slots that the engine writes before it places a job. walk.hpp fills them.
struct WalkSlots {
  std::array<std::optional<Term>, kPlaced.size()> slots;
  Term matches{};  // the class has a node that the job may use
};

class Placement {
 public:
  Placement(const ScopedCandidate& where, const Frame& edited, const WalkSlots& walk);
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

  Term operator[](Placed slot);
  // What a Load reads, with this as the Placed frame.
  Term load(const ir::Node& node);

 private:
  void relate(Placed slot);

  ScopedCandidate where_;
  Frame edited_;
  std::array<std::optional<Term>, kPlaced.size()> slots_;
  Translator translate_;
};

// What a Load of any frame but Placed reads.
Term load_unplaced(const ScopedCandidate& where, const Frame& edited, const ir::Node& node);

}  // namespace gpol::analysis
