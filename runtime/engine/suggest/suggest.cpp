#include "engine/suggest/suggest.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"
#include "engine/policy.hpp"
#include "engine/suggest/variations.hpp"
#include "readers/submission.hpp"
#include "schema/hostlist.hpp"
#include "support/input_limits.hpp"

namespace gpol::engine {
namespace {

using Argv = std::vector<std::string>;

constexpr std::size_t kMostSuggestions = 3;
constexpr int kMostChanges = 3;
constexpr std::size_t kFewestDecisions = 50;  // that make a search worth starting

bool is_refused(const Request& request) {
  return std::ranges::any_of(
             request.problems,
             [](const Problem& found) { return found.kind != Problem::Kind::Warning; }) ||
         std::ranges::any_of(request.later_components, is_refused);
}

Argv words_not_in(const Argv& words, const Argv& others) {
  std::multiset<std::string> unmatched(others.begin(), others.end());
  Argv missing;
  for (const std::string& word : words) {
    if (unmatched.extract(word).empty()) missing.push_back(word);
  }
  return missing;
}

// Roughly what it costs to read a request again, in bytes of options.
std::size_t weight_of(const Request& request) {
  constexpr std::size_t kForEachHost = 32;
  std::size_t weight = 0;
  for (const Field field : {Field::nodelist, Field::exclude}) {
    weight += kForEachHost * expand_hosts(request.text(field)).names.size();
  }
  for (const Field field : {Field::partitions, Field::licenses, Field::gres, Field::groups}) {
    weight += request.items(field).size() * request.items(field).size() / 4;
  }
  for (const Setting& fact : request.facts) weight += fact.value.size() + request.facts.size();
  for (const Request& component : request.later_components) weight += weight_of(component);
  return weight;
}

std::size_t affordable_decisions(const Request& request) {
  std::size_t weight = 1 + weight_of(request);
  for (const std::string& word : readers::to_argv(request)) weight += word.size();
  return std::min(limits::kSuggestionDecisions, limits::kSuggestionBytes / weight);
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

class SuggestionSearch {
 public:
  SuggestionSearch(const Policy& policy, const Request& rejected)
      : policy_(policy), rejected_(rejected) {}

  std::vector<Suggestion> run() {
    explore({rejected_, 0}, 1);
    // Where no one change clears any reason, two together may.
    if (accepted_.empty()) {
      const Argv own = readers::to_argv(rejected_);
      const auto differs = [&](const Request& other) { return readers::to_argv(other) != own; };
      std::vector<Variation> starts = vary_all({rejected_, 0}, differs);
      std::ranges::stable_sort(starts, std::greater{}, &Variation::distance);
      for (const Variation& start : starts) {
        if (accepted_.empty()) explore(start, kMostChanges);
      }
    }
    return write();
  }

 private:
  struct Answer {
    bool accepted = false;
    bool readable = false;
    std::set<std::string> reasons;
  };

  // Decides the options as the user would type them, so that the client's checks apply.
  bool decide(const Argv& argv) {
    const std::vector<std::string_view> words(argv.begin(), argv.end());
    Request& request = bound_.request();
    readers::read({.argv = words,
                   .interactive = rejected_.has(Field::interactive),
                   .site_options = policy_.site_options()},
                  request);
    request.facts = rejected_.facts;
    request.set_number(Field::now, rejected_.number(Field::now));
    for (const Field field : {Field::user, Field::default_account, Field::actor, Field::event}) {
      if (rejected_.has(field)) request.set_text(field, rejected_.text(field));
    }
    for (const Counted& group : rejected_.items(Field::groups)) {
      request.set_item(Field::groups, group.name);
    }
    bound_.bind(policy_);
    return decision_.decide(bound_) == Verdict::Accept;
  }

  [[nodiscard]] bool is_spent() const { return answers_.size() >= most_decisions_; }

  const Answer& ask(const Request& request) {
    static const Answer unknown;
    Argv argv = readers::to_argv(request);
    if (const auto known = answers_.find(argv); known != answers_.end()) return known->second;
    if (is_spent()) return unknown;

    Answer answer{.accepted = decide(argv)};
    answer.readable = decision_.verdict() != Verdict::Error && !is_refused(bound_.request());
    for (const std::uint32_t rule : decision_.denials()) {
      answer.reasons.insert(policy_.program().rules[rule].name);
    }
    if (const std::string_view rule = decision_.refusal(); !rule.empty())
      answer.reasons.emplace(rule);
    return answers_.emplace(std::move(argv), std::move(answer)).first->second;
  }

  // Varies each component in turn. `test` sees, and the results are, whole jobs.
  std::vector<Variation> vary_all(const Variation& base, const RequestTest& test) {
    std::vector<Variation> all;
    const std::vector<Request>& later = base.request.later_components;
    for (std::size_t i = 0; i <= later.size() && !is_spent(); ++i) {
      const auto whole = [&](const Request& component) {
        Request job = i == 0 ? component : base.request;
        if (i > 0) job.later_components[i - 1] = component;
        return job;
      };
      const auto passes = [&](const Request& part) { return test(i == 0 ? part : whole(part)); };
      for (const Variation& found :
           vary(policy_.cluster(), i == 0 ? base.request : later[i - 1], passes)) {
        all.push_back({whole(found.request), base.distance + found.distance});
      }
    }
    std::ranges::stable_sort(all, {}, &Variation::distance);
    return all;
  }

  // Looks for one change that is enough; failing that, goes on from those that clear a reason.
  void explore(const Variation& base, int changes) {
    const std::vector<Variation> enough =
        vary_all(base, [&](const Request& request) { return ask(request).accepted; });
    accepted_.insert(accepted_.end(), enough.begin(), enough.end());
    if (!enough.empty() || changes == kMostChanges) return;

    const std::set<std::string>& reasons = ask(base.request).reasons;
    const auto is_progress = [&](const Request& request) {
      const Answer& answer = ask(request);
      const auto is_built_in = [](const std::string& rule) { return rule.starts_with("slurm."); };
      const bool worse = std::ranges::any_of(answer.reasons, is_built_in) &&
                         std::ranges::none_of(reasons, is_built_in);
      return answer.readable && !worse && !std::ranges::includes(answer.reasons, reasons);
    };
    for (const Variation& step : vary_all(base, is_progress)) {
      if (accepted_.size() < kMostSuggestions) explore(step, changes + 1);
    }
  }

  std::vector<Suggestion> write() {
    std::ranges::stable_sort(accepted_, {}, &Variation::distance);
    const Argv own = readers::to_argv(rejected_);
    std::vector<Suggestion> suggestions;
    for (const Variation& variation : accepted_) {
      const Argv argv = readers::to_argv(variation.request);
      const bool is_new = std::ranges::count(suggestions, argv, &Suggestion::argv) == 0;
      if (suggestions.size() == kMostSuggestions || !is_new || argv == own) continue;
      decide(argv);
      suggestions.push_back({argv, words_not_in(argv, own), words_not_in(own, argv),
                             decision_.report().charges, differing_components(argv, own)});
    }
    return suggestions;
  }

  const Policy& policy_;
  const Request& rejected_;
  std::size_t most_decisions_ = affordable_decisions(rejected_);
  BoundRequest bound_;
  Decision decision_;
  std::map<Argv, Answer> answers_;
  std::vector<Variation> accepted_;
};

}  // namespace

std::vector<Suggestion> find_suggestions(const Policy& policy, const Request& rejected) {
  // What the client refuses has been read only in part, so a variation would lose the rest.
  if (is_refused(rejected) || affordable_decisions(rejected) < kFewestDecisions) return {};
  return SuggestionSearch(policy, rejected).run();
}

}  // namespace gpol::engine
