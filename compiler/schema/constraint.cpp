#include "schema/constraint.hpp"

#include <algorithm>
#include <charconv>

#include "schema/frame.hpp"
#include "support/input_limits.hpp"

namespace gpol {

// Each step returns false once it has set the error.
class Constraint::Reader {
 public:
  Reader(Constraint& constraint, std::string_view text) : out_(constraint), rest_(text) {}

  bool read_all() {
    Join join = Join::And;
    // Slurm ignores an operator at the very end.
    while (!rest_.empty()) {
      if (!read_term(join)) return false;
      if (!rest_.empty() && !read_join(join)) return fail_at_next();
    }
    return !in_brackets_ || fail("a bracket is never closed");
  }

 private:
  static constexpr std::string_view kSigns = "&|,*()[]";

  bool read_term(Join join) {
    if (take('[')) {
      if (had_brackets_) return fail("only one pair of brackets is allowed");
      in_brackets_ = had_brackets_ = true;
      first_bracketed_ = out_.terms_.size();
    }
    Term term{.first = name_count(), .join = join, .bracketed = in_brackets_};
    if (!(take('(') ? read_group() : read_name(Join::And))) return false;
    term.end = name_count();
    out_.terms_.push_back(term);
    if (take('*') && !read_count()) return false;
    if (!in_brackets_ || !take(']')) return true;
    in_brackets_ = false;
    take_word();
    if (take('*') && !read_count()) return false;
    return settle_brackets();
  }

  bool read_group() {
    Join join = Join::And;
    while (read_name(join)) {
      if (take(')')) {
        take_word();
        return true;
      }
      if (rest_.empty()) return fail("a parenthesis is never closed");
      if (rest_.front() == '*') return fail("a node count cannot stand inside parentheses");
      if (!read_join(join)) return fail_at_next();
    }
    return false;
  }

  bool read_name(Join join) {
    const std::string_view feature = take_word();
    if (feature.empty()) {
      return rest_.starts_with('(') ? fail("parentheses cannot be nested")
                                    : fail("a feature's name is missing");
    }
    static_assert(limits::kConstraintTerms == 1000);
    if (out_.names_.size() == limits::kConstraintTerms) {
      return fail("it is over the limit of 1000 features");
    }
    out_.names_.push_back({feature, join});
    if (std::ranges::find(out_.features_, feature) == out_.features_.end()) {
      out_.features_.push_back(feature);
    }
    return true;
  }

  bool read_count() {
    const std::string_view word = take_word();
    std::int64_t nodes = 0;
    std::from_chars(word.data(), word.data() + word.size(), nodes);
    if (nodes <= 0 || nodes > kMax31) return fail("a node count must be a whole number from 1");
    Term& term = out_.terms_.back();
    term.counted = true;
    if (!in_brackets_) out_.counts_outside_ = true;
    out_.quotas_.push_back({static_cast<std::uint32_t>(out_.terms_.size() - 1), nodes});
    return true;
  }

  bool read_join(Join& join) {
    join = take('|') ? Join::Or : Join::And;
    return join == Join::Or || take('&') || take(',');
  }

  // Brackets hold either alternatives, `[a|b]`, or quotas, `[a*1&b*2]`.
  bool settle_brackets() {
    const std::span<Term> terms = std::span(out_.terms_).subspan(first_bracketed_);
    if (terms.size() == 1) {
      terms.front().bracketed = false;
      return true;
    }
    const Join join = terms[1].join;
    const bool counted = join == Join::And;
    for (std::uint32_t i = 0; i < terms.size(); ++i) {
      if (terms[i].counted != counted || (i > 0 && terms[i].join != join)) {
        return fail("brackets hold either alternatives, [a|b], or node counts, [a*1&b*2]");
      }
      terms[i].alternative = counted ? 0 : i;
    }
    if (!counted) out_.alternatives_ = terms.size();
    for (Quota& quota : out_.quotas_) quota.separate = out_.terms_[quota.term].bracketed;
    return true;
  }

  bool take(char sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // Also skips what follows a closing sign, which Slurm ignores.
  std::string_view take_word() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kSigns));
    rest_.remove_prefix(word.size());
    return word;
  }

  [[nodiscard]] std::uint32_t name_count() const {
    return static_cast<std::uint32_t>(out_.names_.size());
  }

  bool fail_at_next() {
    switch (rest_.front()) {
      case ')': return fail("a parenthesis is closed but never opened");
      case ']': return fail("a bracket is closed but never opened");
      default: return fail("an & or | is missing");
    }
  }

  bool fail(std::string_view error) {
    out_.error_ = error;
    return false;
  }

  Constraint& out_;
  std::string_view rest_;
  bool in_brackets_ = false;
  bool had_brackets_ = false;
  std::size_t first_bracketed_ = 0;
};

bool Constraint::parse(std::string_view text) {
  names_.clear();
  terms_.clear();
  quotas_.clear();
  features_.clear();
  alternatives_ = 1;
  counts_outside_ = false;
  error_ = {};
  return Reader(*this, text).read_all();
}

std::size_t Constraint::alternatives() const { return alternatives_; }

bool Constraint::allows(std::span<const std::string> node, std::size_t alternative) const {
  bool outside = true;
  bool has_brackets = false;
  bool inside = false;
  for (const Term& term : terms_) {
    if (term.bracketed) {
      has_brackets = true;
      inside = inside || (term.alternative == alternative && holds(term, node));
    } else if (term.join == Join::And) {
      outside = outside && holds(term, node);
    } else {
      outside = outside || holds(term, node);
    }
  }
  // Once a constraint counts nodes, Slurm leaves the rest of them free.
  return (outside || !quotas_.empty()) && (inside || !has_brackets);
}

bool Constraint::counts_towards(std::span<const std::string> node, const Quota& quota) const {
  return holds(terms_[quota.term], node);
}

bool Constraint::holds(const Term& term, std::span<const std::string> node) const {
  bool result = true;
  for (const Name& name : std::span(names_).subspan(term.first, term.end - term.first)) {
    const bool has = std::ranges::find(node, name.feature) != node.end();
    result = name.join == Join::And ? result && has : result || has;
  }
  return result;
}

}  // namespace gpol
