// Finds requests near a rejected one that the policy accepts. It knows nothing of the policy's
// rules: it changes a bound copy of the request, and decides that.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/bind/bound_request.hpp"
#include "engine/decide/scratch.hpp"
#include "engine/report/report.hpp"
#include "engine/suggest/variations.hpp"

namespace gpol::engine {

// One for each thread. Keeps its memory.
class Suggester {
 public:
  // At most `most`, nearest first, for limits::kSuggestionWork.
  std::vector<Suggestion> find(const Binding& rejected, std::size_t most);

 private:
  static constexpr std::size_t kMostChanges = 3;

  struct Path {
    std::array<Variation, kMostChanges> steps;
    std::size_t size = 0;
    double distance = 1;
  };

  // Why a request is rejected.
  struct Reasons {
    std::vector<std::uint32_t> rules;
    std::string built_in;
  };

  void explore(const Path& path, std::size_t changes);
  std::vector<Variation> vary_all(const Request& base, VariationSearch search);
  const Request& follow(const Path& path);
  Verdict decide_varied(const Request& base, const Variation* variation);
  void find_reasons(Reasons& reasons);
  bool clears_a_reason(const Request& base, const Variation& variation, const Reasons& before);
  std::vector<Suggestion> write();

  const Binding* rejected_ = nullptr;
  std::size_t most_ = 0;
  std::uint64_t weight_ = 0;         // the work of a decision, beside its placements
  const Request* copied_ = nullptr;  // `bound_` is this, but for its numbers
  std::vector<Path> accepted_;
  BoundRequest bound_;
  Outcome outcome_;
  Scratch scratch_;
  Reasons reasons_;
  std::array<Request, kMostChanges> followed_;  // by the length of the path
};

}  // namespace gpol::engine
