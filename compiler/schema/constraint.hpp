// Slurm's constraint expressions: `a&b`, `a|b`, `a,b`, `(a|b)&c`, `[a|b]`, `a*2`, `[a*1&b*2]`.
// There is no precedence: `a|b&c` is `(a|b)&c`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpol {

// Keeps its memory, so one that is used again allocates nothing.
class Constraint {
 public:
  // So many of the job's nodes must satisfy a term.
  struct Quota {
    std::uint32_t term = 0;
    std::int64_t nodes = 0;
    bool separate = false;  // in brackets: its nodes count towards no other quota
  };

  // False if Slurm would refuse the text. The empty text allows every node. The text must outlive
  // the use of features().
  bool parse(std::string_view text);
  // Why the last parse failed, as a phrase: "a bracket is never closed".
  [[nodiscard]] std::string_view error() const { return error_; }

  // In the order written, each once.
  [[nodiscard]] std::span<const std::string_view> features() const { return features_; }

  // All nodes of a job must satisfy the same one of these. 1 unless there is a `[a|b]`.
  [[nodiscard]] std::size_t alternatives() const;
  // Whether a node with these features may be among the job's nodes.
  [[nodiscard]] bool allows(std::span<const std::string> node, std::size_t alternative) const;

  [[nodiscard]] std::span<const Quota> quotas() const { return quotas_; }
  // Whether a count stands outside brackets, and there are several features: `a*1&b`.
  [[nodiscard]] bool has_loose_count() const { return counts_outside_ && names_.size() > 1; }
  [[nodiscard]] bool counts_towards(std::span<const std::string> node, const Quota& quota) const;

 private:
  enum class Join : std::uint8_t { And, Or };

  struct Name {
    std::string_view feature;
    Join join = Join::And;  // to the names before it in its term
  };

  // One name, or several in parentheses.
  struct Term {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    Join join = Join::And;  // to the terms before it
    bool bracketed = false;
    bool counted = false;
    std::uint32_t alternative = 0;
  };

  class Reader;

  [[nodiscard]] bool holds(const Term& term, std::span<const std::string> node) const;

  std::vector<Name> names_;
  std::vector<Term> terms_;
  std::vector<Quota> quotas_;
  std::vector<std::string_view> features_;
  std::size_t alternatives_ = 1;
  bool counts_outside_ = false;
  std::string_view error_;
};

}  // namespace gpol
