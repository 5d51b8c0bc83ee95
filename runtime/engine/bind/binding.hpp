// The inside of a BoundRequest.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/bind/match.hpp"
#include "engine/decide/shortcut.hpp"
#include "engine/report/report.hpp"
#include "ir/symbols.hpp"

namespace gpol::engine {

class Policy;

// A job, or one component of a heterogeneous job.
struct Component {
  const Request* request = nullptr;
  std::vector<std::int64_t> frame;        // the IR's Request space
  std::vector<std::uint32_t> partitions;  // those it names, ascending
  Matcher matcher;                        // has read the unedited request
  bool matchable = true;                  // what Matcher::read said
  std::vector<Problem> problems;          // found in binding; the request has the reader's
};

struct Binding {
  const Policy* policy = nullptr;
  Departure departure;
  ir::Symbols symbols;
  // The first `size` are in use. A Matcher must not move, as it holds views of its own texts.
  std::vector<std::unique_ptr<Component>> components;
  std::uint32_t size = 0;
  std::size_t most_trials = 0;
  bool modifies = false;
  // Accept unless a problem settles the verdict before any candidate is tried.
  Verdict verdict = Verdict::Accept;

  Constraint constraint;  // scratch
  std::vector<ir::Entry> entries;
};

}  // namespace gpol::engine
