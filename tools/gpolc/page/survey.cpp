#include "page/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"
#include "page/sample.hpp"
#include "support/text.hpp"

namespace gpol::page {
namespace {

using Argv = std::vector<std::string>;
using Person = decltype(ir::Test::given);

constexpr std::int64_t kSampleMinutes = 60;
constexpr std::int64_t kLongestTried = std::int64_t{10} * 365 * 1440;
constexpr std::size_t kMostPeople = 8;

Argv with_option(Argv argv, std::string option) {
  argv.push_back(std::move(option));
  return argv;
}

std::string time_option(std::int64_t minutes) {
  if (minutes == kUnlimited) return "--time=UNLIMITED";
  return fmt::format("--time={}:{:02}:00", minutes / 60, minutes % 60);
}

// Nobody in particular, and then the first few that the tests speak of.
std::vector<Person> people_of(const ir::Program& program) {
  std::vector<Person> people(1);
  for (const ir::Test& test : program.tests) {
    Person person = test.given;
    std::erase_if(person, [](const auto& given) {
      return given.first == "event" || given.first == "dialect" || given.first == "interactive";
    });
    if (std::ranges::find(people, person) == people.end()) people.push_back(std::move(person));
    if (people.size() > kMostPeople) break;
  }
  return people;
}

class Surveyor {
 public:
  explicit Surveyor(const engine::Policy& policy)
      : policy_(policy), people_(people_of(policy.program())) {}

  Offer offer_of(std::uint32_t index) {
    const Candidate& candidate = policy_.program().candidates[index];
    Offer offer{.partition = &policy_.cluster().partitions[candidate.partition],
                .node = &policy_.cluster().nodes[candidate.node]};
    if (!offer.node->gpus.empty()) offer.gpus = &offer.node->gpus[candidate.gpu];
    if (offer.partition != partition_) answers_.clear();
    partition_ = offer.partition;
    candidate_ = index;

    const std::vector<Argv> ways = ways_to_ask(offer);
    const std::int64_t minutes =
        std::min(kSampleMinutes, partition_->max_time.value_or(kUnlimited));
    for (person_ = 0; person_ < people_.size(); ++person_) {
      for (const Argv& way : ways) {
        if (!ask(with_option(way, time_option(minutes)))) continue;
        offer.range = range_of(*offer.node, way, minutes);
        break;
      }
      if (offer.range) break;
    }
    if (person_ > 0) {
      person_ = 0;
      offer.restriction = refusal_of(with_option(ways.front(), time_option(minutes)));
    }
    return offer;
  }

 private:
  // The simplest first.
  [[nodiscard]] std::vector<Argv> ways_to_ask(const Offer& offer) const {
    const std::string partition = "--partition=" + partition_->name;
    if (offer.gpus == nullptr) return {{partition}, {partition, "--exclusive"}};
    std::vector<std::string> types;
    const bool has_name = offer.node->typed_gpus && !offer.gpus->name.empty();
    if (!has_name || is_only_type(offer.gpus->name)) types.emplace_back();
    if (has_name) types.push_back(offer.gpus->name + ":");
    std::vector<Argv> ways;
    for (std::int64_t count = 1; count <= offer.gpus->count; ++count) {
      for (const std::string& type : types) {
        if (count == 1) ways.push_back({partition, fmt::format("--gpus={}1", type)});
        ways.push_back({partition, "--nodes=1", fmt::format("--gpus-per-node={}{}", type, count)});
      }
    }
    return ways;
  }

  [[nodiscard]] bool is_only_type(const std::string& type) const {
    return std::ranges::all_of(partition_->nodes, [&](std::uint32_t node) {
      return std::ranges::all_of(policy_.cluster().nodes[node].gpus,
                                 [&](const Counted& gpus) { return gpus.name == type; });
    });
  }

  Range range_of(const NodeClass& node, const Argv& way, std::int64_t minutes) {
    const Argv timed = with_option(way, time_option(minutes));
    Range range{.smallest = *ask(timed), .whole_node = ask(with_option(timed, "--exclusive"))};
    range.widest = range.smallest;
    range.advised_cores = range.smallest.held.cores;
    // One by one, as a policy may take only certain counts.
    for (std::int64_t cpus = node.cpus; cpus > 1; --cpus) {
      const auto grant = ask(with_option(timed, fmt::format("--cpus-per-task={}", cpus)));
      if (!grant || grant->held.gpus != range.smallest.held.gpus) continue;
      if (grant->held.cores > range.widest.held.cores) range.widest = *grant;
      if (grant->warnings > range.smallest.warnings) continue;
      range.advised_cores = std::max(range.advised_cores, grant->held.cores);
      break;
    }

    const auto fullest = largest(1, node.memory, [&](std::int64_t memory) {
      return with_option(range.widest.argv, fmt::format("--mem={}M", memory));
    });
    range.most_memory =
        std::max(range.widest.held.memory_mib, fullest ? fullest->held.memory_mib : 0);

    const auto lasting = [&](std::int64_t time) { return with_option(way, time_option(time)); };
    auto longest = ask(lasting(partition_->max_time.value_or(kUnlimited)));
    if (!longest) longest = largest(minutes, kLongestTried, lasting);
    range.longest_time = longest.value_or(range.smallest).time;
    if (const auto untimed = ask(way)) range.default_time = untimed->time;
    return range;
  }

  // The grant for the largest value that is accepted, supposing that all below it are too.
  template <typename Request>
  std::optional<Grant> largest(std::int64_t low, std::int64_t high, const Request& request) {
    std::optional<Grant> best;
    for (std::int64_t value = high; low <= high; value = low + (high - low) / 2) {
      if (auto grant = ask(request(value))) {
        best = std::move(grant);
        low = value + 1;
      } else {
        high = value - 1;
      }
    }
    return best;
  }

  void decide(const Argv& argv) {
    ir::Test test;
    test.submit = shell_join(argv);
    test.given = people_[person_];
    decide_sample(policy_, test, request_, decision_);
  }

  // One decision answers for every candidate of the partition, so answers are kept.
  std::optional<Grant> ask(const Argv& argv) {
    const auto [entry, is_new] = answers_.try_emplace({person_, argv});
    if (is_new) {
      decide(argv);
      for (const engine::Trial& trial : decision_.trials()) {
        if (decision_.verdict() == engine::Verdict::Accept &&
            trial.status == engine::TrialStatus::Passed) {
          entry->second.emplace(trial.candidate, grant_of(trial));
        }
      }
    }
    const auto found = entry->second.find(candidate_);
    if (found == entry->second.end()) return std::nullopt;
    Grant grant = found->second;
    grant.argv = argv;
    return grant;
  }

  [[nodiscard]] Grant grant_of(const engine::Trial& trial) const {
    const ir::Program& program = policy_.program();
    Grant grant{.held = {trial[Placed::held_cpus], trial[Placed::held_cores],
                         trial[Placed::held_gpus], trial[Placed::memory]},
                .time = trial[Placed::time]};
    for (const ir::Event& event : decision_.events(trial)) {
      if (event.kind == ir::EventKind::Advise && program.rules[event.id].mode == ir::Mode::Warn) {
        ++grant.warnings;
      }
    }
    for (std::uint32_t i = 0; i < program.charges.size(); ++i) {
      const engine::Quote quote = decision_.charge(trial, i);
      if (quote.kind == engine::Quote::Kind::Absent) continue;
      grant.bill.push_back({program.charges[i].name, program.charges[i].unit, quote});
    }
    return grant;
  }

  std::string refusal_of(const Argv& argv) {
    decide(argv);
    for (const engine::Trial& trial : decision_.trials()) {
      if (trial.candidate != candidate_ || trial.status != engine::TrialStatus::Denied) continue;
      for (const ir::Event& event : decision_.events(trial)) {
        if (event.kind != ir::EventKind::Deny) continue;
        return decision_.render(trial, policy_.program().rules[event.id].message);
      }
    }
    return "a job of one task is not accepted here";
  }

  const engine::Policy& policy_;
  std::vector<Person> people_;
  engine::BoundRequest request_;
  engine::Decision decision_;
  std::map<std::pair<std::size_t, Argv>, std::map<std::uint32_t, Grant>> answers_;
  const Partition* partition_ = nullptr;
  std::uint32_t candidate_ = 0;
  std::size_t person_ = 0;
};

}  // namespace

std::vector<Offer> survey(const engine::Policy& policy) {
  Surveyor surveyor(policy);
  std::vector<Offer> offers;
  offers.reserve(policy.program().candidates.size());
  for (std::uint32_t i = 0; i < policy.program().candidates.size(); ++i) {
    offers.push_back(surveyor.offer_of(i));
  }
  return offers;
}

}  // namespace gpol::page
