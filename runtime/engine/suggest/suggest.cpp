#include "engine/suggest/suggest.hpp"

#include <algorithm>

#include "engine/decide/blame.hpp"
#include "engine/decide/walk.hpp"
#include "engine/report/findings.hpp"
#include "engine/report/write_report.hpp"
#include "request/derived.hpp"
#include "request/problems.hpp"
#include "request/writer.hpp"
#include "schema/hostlist.hpp"
#include "support/input_limits.hpp"

namespace gpol::engine {
namespace {

using Argv = std::vector<std::string>;

constexpr std::uint64_t kFewestDecisions = 50;  // that make a search worth starting
constexpr double kUsualDistance = 3;            // a little more than that of halving a number

Argv words_not_in(const Argv& words, const Argv& others) {
  Argv missing;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (std::count(words.begin(), word, *word) >= std::ranges::count(others, *word)) {
      missing.push_back(*word);
    }
  }
  return missing;
}

// Roughly what a decision costs beside its placements, with a placement as the unit.
std::uint64_t weight_of(const PolicyTables& tables, const Request& request) {
  constexpr std::size_t kBytesInUnit = 16;
  std::size_t bytes = kBytesInUnit * (kBytesInUnit + request.other_options.size());
  for (const Field field : tables.read_texts) bytes += request.text(field).size();
  for (const Field field : tables.read_lists) {
    const std::size_t count = request.items(field).size();
    bytes += count * (field == Field::env ? kBytesInUnit : count);
  }
  for (const Setting& fact : request.facts) bytes += fact.value.size() + request.facts.size();
  // What is not read is only copied.
  constexpr std::size_t kCopiesInUnit = 64;
  bytes += (request.text(Field::script).size() + kCopiesInUnit * request.items(Field::env).size()) /
           kCopiesInUnit;
  std::uint64_t weight = bytes / kBytesInUnit;
  for (const Field field : {Field::nodelist, Field::exclude}) {
    if (request.has(field)) weight += expand_hosts(request.text(field)).names.size() / 2;
  }
  for (const Request& component : request.later_components) weight += weight_of(tables, component);
  return weight;
}

std::vector<Argv> split_components(const Argv& words) {
  std::vector<Argv> components(1);
  for (const std::string& word : words) {
    if (word == ":") {
      components.emplace_back();
    } else {
      components.back().push_back(word);
    }
  }
  return components;
}

std::vector<std::uint32_t> differing_components(const Argv& words, const Argv& others) {
  const std::vector<Argv> one = split_components(words);
  const std::vector<Argv> other = split_components(others);
  std::vector<std::uint32_t> differing;
  for (std::uint32_t i = 0; one.size() > 1 && i < std::min(one.size(), other.size()); ++i) {
    if (one[i] != other[i]) differing.push_back(i);
  }
  return differing;
}

}  // namespace

std::vector<Suggestion> Suggester::find(const Binding& rejected, std::size_t most) {
  const Request& job = *rejected.first.request;
  weight_ = weight_of(*rejected.tables, job);
  // What the client refuses has been read only in part, so a variation would lose the rest.
  if (most == 0 || readers::is_refused(job) ||
      weight_ * kFewestDecisions > limits::kSuggestionWork) {
    return {};
  }
  rejected_ = &rejected;
  most_ = most;
  copied_ = nullptr;
  scratch_.placements = 0;
  accepted_.clear();
  explore({}, 1);
  // Where no one change clears any reason, two together may.
  if (accepted_.empty()) {
    std::vector<Variation> starts = vary_all(job, {[](const Variation&) { return true; }});
    std::ranges::stable_sort(starts, std::greater{}, &Variation::distance);
    for (const Variation& start : starts) {
      if (accepted_.empty()) explore({{start}, 1, start.distance}, kMostChanges);
    }
  }
  return write();
}

// Looks for one change that is enough; failing that, goes on from those that clear a reason.
void Suggester::explore(const Path& path, std::size_t changes) {
  const Request& base = follow(path);
  const auto extended = [&](const Variation& step) {
    Path longer = path;
    longer.steps[longer.size++] = step;
    longer.distance *= step.distance;
    return longer;
  };
  const auto is_enough = [&](const Variation& step) {
    return decide_varied(base, &step) == Verdict::Accept &&
           (base.dialect == &Dialect::kSlurm || base.dialect->write(bound_.request()));
  };
  std::vector<Variation> enough;
  // The nearest is seldom far, and looking far along options that are not to blame is costly.
  if (most_ == 1) enough = vary_all(base, {std::cref(is_enough), true, kUsualDistance});
  if (enough.empty()) enough = vary_all(base, {std::cref(is_enough), most_ == 1});
  for (const Variation& step : enough) accepted_.push_back(extended(step));
  if (!enough.empty() || changes == kMostChanges ||
      decide_varied(base, nullptr) == Verdict::Error) {
    return;
  }
  Reasons reasons;
  find_reasons(reasons);
  const auto is_progress = [&](const Variation& step) {
    return clears_a_reason(base, step, reasons);
  };
  for (const Variation& step : vary_all(base, {std::cref(is_progress)})) {
    if (accepted_.size() < most_) explore(extended(step), changes + 1);
  }
}

std::vector<Variation> Suggester::vary_all(const Request& base, VariationSearch search) {
  for (std::uint32_t i = 0; i < rejected_->size && scratch_.placements < limits::kSuggestionWork;
       ++i) {
    vary(rejected_->program->cluster, base, i, search);
  }
  if (search.nearest_only && search.found.size() > 1) {
    search.found.erase(search.found.begin(), search.found.end() - 1);
  } else if (search.found.size() > 1) {
    std::ranges::stable_sort(search.found, {}, &Variation::distance);
  }
  return std::move(search.found);
}

const Request& Suggester::follow(const Path& path) {
  if (path.size == 0) return *rejected_->first.request;
  Request& job = followed_[path.size - 1] = *rejected_->first.request;
  for (std::size_t i = 0; i < path.size; ++i) path.steps[i].apply(job);
  copied_ = nullptr;
  return job;
}

// An error stands for options that sbatch would refuse, and for a budget that is spent.
Verdict Suggester::decide_varied(const Request& base, const Variation* variation) {
  if (scratch_.placements >= limits::kSuggestionWork) return Verdict::Error;
  scratch_.placements += weight_;
  Request& job = bound_.request();
  const bool numbers_only = variation == nullptr || variation->changes_only_numbers();
  const bool is_bound = copied_ == &base && numbers_only;
  if (is_bound) {
    job.copy_numbers(base);
  } else {
    copied_ = nullptr;
    job = base;
  }
  if (variation != nullptr) variation->apply(job);
  const auto is_refused = [](Request& component) {
    return readers::rederive(component).has_value();
  };
  if (is_refused(job) || std::ranges::any_of(job.later_components, is_refused))
    return Verdict::Error;
  is_bound ? bound_.bind_numbers() : bound_.bind(*rejected_->policy);
  if (numbers_only) copied_ = &base;
  decide(bound_.binding(), outcome_, scratch_);
  return outcome_.verdict;
}

void Suggester::find_reasons(Reasons& reasons) {
  add_details(outcome_, scratch_);
  list_broken_rules(outcome_, true, reasons.rules);
  reasons.built_in = built_in_refusal(outcome_, scratch_, reasons.built_in);
}

bool Suggester::clears_a_reason(const Request& base, const Variation& variation,
                                const Reasons& before) {
  const Verdict verdict = decide_varied(base, &variation);
  if (verdict != Verdict::Reject) return verdict == Verdict::Accept;
  find_reasons(reasons_);
  if (reasons_.built_in != before.built_in) return !before.built_in.empty();
  return !std::ranges::includes(reasons_.rules, before.rules);
}

std::vector<Suggestion> Suggester::write() {
  std::vector<Suggestion> suggestions;
  if (accepted_.empty()) return suggestions;
  if (accepted_.size() > 1) std::ranges::stable_sort(accepted_, {}, &Path::distance);
  const Argv own = readers::to_argv(*rejected_->first.request);
  for (const Path& path : accepted_) {
    if (suggestions.size() == most_) break;
    const Request& job = follow(path);
    Argv argv = readers::to_argv(job);
    if (argv == own || std::ranges::count(suggestions, argv, &Suggestion::argv) > 0) continue;
    Suggestion& found = suggestions.emplace_back();
    found.added = words_not_in(argv, own);
    found.removed = words_not_in(own, argv);
    if (rejected_->size > 1) found.components = differing_components(argv, own);
    found.argv = std::move(argv);
    // The one suggestion that goes into a message shows no charges.
    scratch_.placements = 0;
    if (job.dialect != &Dialect::kSlurm) {
      decide_varied(job, nullptr);
      const Argv before = job.dialect->write(*rejected_->first.request).value_or(Argv());
      const Argv after = job.dialect->write(bound_.request()).value_or(Argv());
      found.own_added = words_not_in(after, before);
      found.own_removed = words_not_in(before, after);
      if (after == before) {
        suggestions.pop_back();
        continue;
      }
    }
    if (most_ > 1 && decide_varied(job, nullptr) == Verdict::Accept)
      found.charges = bill_of(outcome_);
  }
  return suggestions;
}

}  // namespace gpol::engine
