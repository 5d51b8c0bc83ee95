// The inside of a BoundRequest.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/bind/match.hpp"
#include "engine/verdict.hpp"
#include "ir/symbols.hpp"
#include "jit/jit.hpp"

namespace gpol::engine {

class Policy;
struct PolicyTables;

// A job, or one component of a heterogeneous job.
struct Component {
  const Request* request = nullptr;
  const jit::FusedCode* fused = nullptr;  // by candidate, if there is code for the request's form
  std::vector<std::int64_t> frame;        // the IR's Request space
  std::vector<std::uint32_t> partitions;  // those it names, in the order in which they are tried
  std::vector<Problem> problems;          // found in binding; the request has the reader's
  bool matchable = true;                  // what Matcher::read said
  Matcher matcher;                        // has read the unedited request
};

struct Binding {
  const Policy* policy = nullptr;
  const PolicyTables* tables = nullptr;
  const ir::Program* program = nullptr;
  std::uint32_t size = 0;  // components
  std::uint32_t most_trials = 0;
  bool modifies = false;
  // Accept unless a problem settles the verdict before any candidate is tried.
  Verdict verdict = Verdict::Accept;
  Component first;
  ir::Symbols symbols;
  // A Matcher must not move, as it holds views of its own texts.
  std::vector<std::unique_ptr<Component>> later;

  std::vector<ir::Entry> entries;  // scratch
  Constraint constraint;

  Component& component(std::uint32_t i) { return i == 0 ? first : *later[i - 1]; }
  [[nodiscard]] const Component& component(std::uint32_t i) const {
    return i == 0 ? first : *later[i - 1];
  }
};

}  // namespace gpol::engine
