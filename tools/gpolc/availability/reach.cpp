#include "availability/reach.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "accounts.hpp"
#include "decide/request_flags.hpp"
#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"
#include "readers/submission.hpp"
#include "support/calendar.hpp"

namespace gpol::cli {
namespace {

using ProbeWords = std::vector<std::string>;

// Each of `requests` as it is, then with each of `additions`.
void vary(std::vector<ProbeWords>& requests, const std::vector<ProbeWords>& additions) {
  const std::size_t plain = requests.size();
  for (const ProbeWords& addition : additions) {
    for (std::size_t i = 0; i < plain; ++i) {
      requests.push_back(requests[i]);
      requests.back().insert(requests.back().end(), addition.begin(), addition.end());
    }
  }
}

// Requests that could land on the candidate, the plainest first.
std::vector<ProbeWords> probes_for(const Cluster& cluster, const Candidate& candidate) {
  const NodeClass& node = cluster.nodes[candidate.node];
  const Partition& partition = cluster.partitions[candidate.partition];
  std::vector<ProbeWords> requests(1);
  if (!node.gpus.empty()) {
    const Counted& gpu = node.gpus[candidate.gpu];
    const std::string type = node.typed_gpus && !gpu.name.empty() ? gpu.name + ":" : "";
    requests = {{fmt::format("--gres=gpu:{}1", type)},
                {},
                {fmt::format("--gres=gpu:{}{}", type, gpu.count)}};
  }
  const std::int64_t longest = partition.max_time.value_or(kUnlimited);
  vary(requests, {{fmt::format("--time={}", std::min<std::int64_t>(longest, 10))},
                  {fmt::format("--time={}", longest == kUnlimited ? 43200 : longest)}});
  vary(requests,
       {{"--exclusive"}, {fmt::format("--mem={}", node.memory)}, {"--exclusive", "--nodes=2"}});
  std::string features;
  for (const std::string& feature : node.features) features += "&" + feature;
  if (!features.empty()) vary(requests, {{"--constraint=" + features.substr(1)}});
  // A policy may refuse jobs that name a partition, and route them itself.
  std::vector<ProbeWords> all = requests;
  for (ProbeWords& request : all) request.push_back("--partition=" + partition.name);
  for (const Declared& qos : cluster.qos) {
    for (std::size_t i = 0; i < std::min<std::size_t>(requests.size(), 9); ++i) {
      all.push_back(all[i]);
      all.back().push_back("--qos=" + qos.name);
    }
  }
  all.insert(all.end(), requests.begin(), requests.end());
  return all;
}

class Prober {
 public:
  Prober(const engine::Policy& policy, Asker asker) : policy_(policy), asker_(std::move(asker)) {
    if (!asker_.user) asker_.user = calling_user();
    if (asker_.groups.empty()) asker_.groups = groups_of(*asker_.user);
    reach_.any_job.resize(policy.program().candidates.size());
    reach_.gpu_job.resize(policy.program().candidates.size());
    read({});
    for (const Problem& problem : bound_.request().problems) {
      if (problem.kind != Problem::Kind::Warning) throw Failure(problem.message);
    }
  }

  Reach run() {
    const std::vector<Candidate>& candidates = policy_.program().candidates;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (is_settled(i)) continue;
      const std::vector<ProbeWords> probes = probes_for(policy_.cluster(), candidates[i]);
      for (std::size_t next = 0; next < probes.size() && !is_settled(i); ++next) ask(probes[next]);
      if (!is_settled(i) && advised_.insert(probes.front()).second) follow_advice(probes.front());
    }
    return std::move(reach_);
  }

 private:
  [[nodiscard]] bool is_settled(std::size_t candidate) const {
    const NodeClass& node = policy_.cluster().nodes[policy_.program().candidates[candidate].node];
    return node.gpus.empty() ? reach_.any_job[candidate] : reach_.gpu_job[candidate];
  }

  void read(const ProbeWords& words) {
    std::vector<std::string_view> argv(words.begin(), words.end());
    argv.insert(argv.end(), asker_.further.begin(), asker_.further.end());
    Request& request = bound_.request();
    readers::read({.argv = argv, .site_options = policy_.site_options()}, request);
    request.set_text(Field::user, asker_.user.value_or(""));
    for (const std::string& list : asker_.groups) add_groups(request, list);
    if (asker_.account) request.set_text(Field::default_account, *asker_.account);
    request.set_number(Field::now, local_time());
  }

  engine::Verdict decide(const ProbeWords& words) {
    read(words);
    bound_.bind(policy_);
    return decision_.decide(bound_);
  }

  void ask(const ProbeWords& words) {
    if (!asked_.insert(words).second || decide(words) != engine::Verdict::Accept) return;
    for (const engine::Trial& trial : decision_.trials()) {
      if (trial.status != engine::TrialStatus::Passed) continue;
      reach_.any_job[trial.candidate] = true;
      if (trial[Placed::held_gpus] > 0) reach_.gpu_job[trial.candidate] = true;
    }
  }

  void follow_advice(const ProbeWords& words) {
    if (decide(words) != engine::Verdict::Reject) return;
    const std::vector<engine::Suggestion> suggestions = decision_.suggest().suggestions;
    for (const engine::Suggestion& suggestion : suggestions) ask(suggestion.argv);
  }

  const engine::Policy& policy_;
  Asker asker_;
  engine::BoundRequest bound_;
  engine::Decision decision_;
  std::set<ProbeWords> asked_;
  std::set<ProbeWords> advised_;
  Reach reach_;
};

}  // namespace

void Asker::describe(Options& options) {
  options.option("--user", "NAME", user, "Whom to answer for; by default you");
  options.option("--group", "NAME", groups,
                 "One of their groups; by default this machine's for them");
  options.option("--account", "NAME", account, "The account that they submit with");
  options.rest("SBATCH_OPTIONS", further, "What each of their jobs has, such as a QoS");
}

Reach find_reach(const engine::Policy& policy, Asker asker) {
  return Prober(policy, std::move(asker)).run();
}

}  // namespace gpol::cli
