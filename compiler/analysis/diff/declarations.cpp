#include "analysis/diff/declarations.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "analysis/diff/renames.hpp"
#include "analysis/sample_jobs.hpp"
#include "support/input_limits.hpp"

namespace gpol::analysis {
namespace {

using Names = std::vector<std::string>;

template <typename Items>
Names names_of(const Items& items) {
  Names names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

Names in_only_one(Names a, Names b) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  Names names;
  std::ranges::set_symmetric_difference(a, b, std::back_inserter(names));
  return names;
}

// Visits each name with its two declarations, of which one may be null.
template <typename T, typename Visit>
void for_each_name(const std::vector<T>& before, const std::vector<T>& after, Visit visit) {
  std::map<std::string, std::array<const T*, 2>> pairs;
  for (const T& item : before) pairs[item.name][0] = &item;
  for (const T& item : after) pairs[item.name][1] = &item;
  for (const auto& [name, pair] : pairs) visit(name, pair[0], pair[1]);
}

Names classes_of(const Cluster& cluster, const Partition& partition) {
  Names names;
  for (const std::uint32_t node : partition.nodes) names.push_back(cluster.nodes[node].name);
  std::ranges::sort(names);
  return names;
}

Cluster with_new_names(const ir::Program& before, const ir::Program& after) {
  const Renames renames(before, after);
  Cluster cluster = before.cluster;
  for (NodeClass& node : cluster.nodes) node.name = renames.of_class(node.name);
  return cluster;
}

class DeclarationComparer {
 public:
  DeclarationComparer(const ir::Program& before, const ir::Program& after)
      : programs_{&before, &after}, old_(with_new_names(before, after)), new_(after.cluster) {}

  std::vector<Redeclaration> run() {
    if (old_.all_candidates != new_.all_candidates)
      add("the cluster's `candidates`", every_sample());
    if (old_.accept_on_error != new_.accept_on_error) add("the cluster's `on_error`", {});
    if (old_.hard_limits != new_.hard_limits) add("the cluster's `limits`", every_sample());
    if (old_.slurm != new_.slurm) add("the cluster's `slurm`", every_sample());
    if (old_.enforces_min_nodes != new_.enforces_min_nodes)
      add("the cluster's `enforces_min_nodes`", every_sample());
    if (old_.allocation_unit != new_.allocation_unit)
      add("the cluster's `allocation_unit`", every_sample());
    compare_partitions();
    for_each_name(old_.nodes, new_.nodes, [this](auto&&... pair) { compare_classes(pair...); });
    for (const ast::InputKind kind : {ast::InputKind::Option, ast::InputKind::Fact}) {
      std::array<std::vector<ir::Input>, 2> inputs{programs_[0]->inputs, programs_[1]->inputs};
      for (auto& side : inputs)
        std::erase_if(side, [&](const ir::Input& i) { return i.kind != kind; });
      for_each_name(inputs[0], inputs[1], [this](auto&&... pair) { compare_inputs(pair...); });
    }
    compare_shortcuts();
    return std::move(found_);
  }

 private:
  void add(std::string what, std::vector<Job> samples) {
    found_.push_back({std::move(what), std::move(samples)});
  }

  // The samples of both sides, in the partitions that `wanted` takes.
  template <typename Wanted>
  std::vector<Job> samples_in(Wanted wanted, decltype(&plainest_jobs) make) const {
    std::vector<Job> jobs;
    for (const Cluster* cluster : {&old_, &new_}) {
      for (const Partition& partition : cluster->partitions) {
        if (!wanted(*cluster, partition)) continue;
        std::ranges::move(make(*cluster, partition), std::back_inserter(jobs));
      }
    }
    return jobs;
  }

  [[nodiscard]] std::vector<Job> every_sample() const {
    return samples_in([](auto&&...) { return true; }, sample_jobs);
  }

  void compare_partitions() {
    for_each_name(old_.partitions, new_.partitions, [&](const std::string& name, auto* a, auto* b) {
      const auto add_part = [&](const std::string& what) {
        add(what + " of partition " + name,
            samples_in([&](const Cluster&, const Partition& p) { return p.name == name; },
                       sample_jobs));
      };
      if (a == nullptr || b == nullptr || classes_of(old_, *a) != classes_of(new_, *b)) {
        return add_part("the node classes");
      }
      // Placement is lowered without these where no partition has them.
      if (a->min_nodes != b->min_nodes) add_part("`min_nodes`");
      if (a->max_cpus_per_node != b->max_cpus_per_node) add_part("`max_cpus_per_node`");
      if (a->max_memory_per_node != b->max_memory_per_node) add_part("`max_memory_per_node`");
    });
  }

  void compare_classes(const std::string& name, const NodeClass* a, const NodeClass* b) {
    static const NodeClass absent{.count = 0};
    const NodeClass& before = a != nullptr ? *a : absent;
    const NodeClass& after = b != nullptr ? *b : absent;
    const auto plain = [&] {
      const auto has_it = [&](const Cluster& cluster, const Partition& partition) {
        return std::ranges::count(classes_of(cluster, partition), name) > 0;
      };
      return samples_in(has_it, plainest_jobs);
    };
    const auto add_texts = [&](std::string what, Field field, Names texts) {
      if (texts.empty()) return;
      std::vector<Job> samples;
      for (Job job : plain()) {
        for (const std::string& text : {texts.front(), texts.back()}) {
          job.texts[field] = text;
          samples.push_back(job);
        }
      }
      add(std::move(what), std::move(samples));
    };
    const std::string of_class = " of node class " + name;
    const Names hosts = in_only_one(before.host_names, after.host_names);
    add_texts("the hosts" + of_class, Field::nodelist, hosts);
    add_texts("the features" + of_class, Field::constraint,
              in_only_one(before.features, after.features));
    if (a != nullptr && b != nullptr && names_of(a->gpus) != names_of(b->gpus)) {
      add("the GPU types" + of_class, plain());
    }
    if (before.count == after.count || !hosts.empty()) return;
    std::vector<Job> samples;
    for (const Job& job : plain()) {
      const std::string& partition = job.lists.at(Field::partitions).front().name;
      for (const std::int64_t nodes : {std::max(before.count, after.count), nodes_in(partition)}) {
        const std::int64_t gpus = job.numbers.contains(Field::gpus) ? 1 : kUnset;
        samples.push_back(job_in(partition, {{Field::nodes, nodes}, {Field::gpus_per_node, gpus}}));
      }
    }
    add("the size" + of_class, std::move(samples));
  }

  // On the side that has more.
  [[nodiscard]] std::int64_t nodes_in(const std::string& name) const {
    std::int64_t most = 0;
    for (const Cluster* cluster : {&old_, &new_}) {
      const auto partition = std::ranges::find(cluster->partitions, name, &Partition::name);
      if (partition == cluster->partitions.end()) continue;
      std::int64_t nodes = 0;
      for (const std::uint32_t node : partition->nodes) nodes += cluster->nodes[node].count;
      most = std::max(most, nodes);
    }
    return most;
  }

  // A fact that only one side declares is one that the host gives to that side alone.
  void compare_inputs(const std::string& name, const ir::Input* a, const ir::Input* b) {
    const bool is_option = (a != nullptr ? a : b)->kind == ast::InputKind::Option;
    const auto reads = [](const ir::Input& input) {
      return std::tuple(input.type, input.list, input.unit.scale, input.unit.dimension,
                        std::set(input.choices.begin(), input.choices.end()));
    };
    if (a != nullptr && b != nullptr ? reads(*a) == reads(*b) : !is_option) return;
    std::set<std::string> values{"1", "2027-06-30"};
    for (const ir::Input* input : {a, b}) {
      if (input != nullptr) values.insert(input->choices.begin(), input->choices.end());
    }
    std::vector<Job> samples;
    for (Job job : samples_in([](auto&&...) { return true; }, plainest_jobs)) {
      for (const std::string& value : values) {
        (is_option ? job.options : job.facts)[name] = value;
        samples.push_back(job);
      }
    }
    add((is_option ? "the values of option " : "the values of fact ") + name, std::move(samples));
  }

  // The engine skips steps that a policy has no need of. In these cases that can show.
  void compare_shortcuts() {
    const auto& [before, after] = programs_;
    const auto is_vast = [&](const Partition& p) {
      return nodes_in(p.name) > limits::kNodeCountsTried;
    };
    if (before->rules_read_placement != after->rules_read_placement &&
        std::ranges::any_of(new_.partitions, is_vast)) {
      add("how far a wide node range is capped", {});
    }
    // No fewer than the engine tries, on all node counts together.
    const auto has_many_allocations = [&](const Partition& p) {
      const bool by_cores = before->rules_read_cores || after->rules_read_cores;
      const std::int64_t nodes = nodes_in(p.name);
      return std::ranges::any_of(p.nodes, [&](std::uint32_t position) {
        const NodeClass& node = new_.nodes[position];
        std::int64_t gpus = 0;
        for (const Counted& type : node.gpus) gpus += type.count;
        Wide allocations = 0;
        for (Wide n = 1; n <= nodes; ++n)
          allocations += (n * gpus + 2) * (by_cores ? n * node.cores + 1 : 2);
        return allocations >= limits::kAllocationsTried;
      });
    };
    if (new_.hard_limits &&
        (before->rules_read_placement != after->rules_read_placement ||
         before->rules_read_cores != after->rules_read_cores) &&
        std::ranges::any_of(new_.partitions, has_many_allocations)) {
      add("which large jobs have too many allocations to check", {});
    }
    const auto is_mixed = [](const NodeClass& node) { return node.gpus.size() > 1; };
    if (before->edits.empty() != after->edits.empty() &&
        std::ranges::any_of(new_.nodes, is_mixed)) {
      add("which GPU type is pinned", every_sample());
    }
  }

  std::array<const ir::Program*, 2> programs_;
  Cluster old_;
  const Cluster& new_;
  std::vector<Redeclaration> found_;
};

}  // namespace

std::vector<Redeclaration> compare_declarations(const ir::Program& before,
                                                const ir::Program& after) {
  return DeclarationComparer(before, after).run();
}

std::vector<std::array<std::uint32_t, 2>> pair_candidates(const ir::Program& before,
                                                          const ir::Program& after) {
  const auto names = [](const Cluster& cluster, const Candidate& candidate) {
    return std::tuple(candidate.constants[index(Constant::partition)],
                      cluster.nodes[candidate.node].name,
                      candidate.constants[index(Constant::gpu_type)]);
  };
  const Cluster old = with_new_names(before, after);
  std::map<std::tuple<std::int64_t, std::string, std::int64_t>, std::uint32_t> earlier;
  for (std::uint32_t i = 0; i < before.candidates.size(); ++i)
    earlier[names(old, before.candidates[i])] = i;
  std::vector<std::array<std::uint32_t, 2>> pairs;
  for (std::uint32_t i = 0; i < after.candidates.size(); ++i) {
    const auto found = earlier.find(names(after.cluster, after.candidates[i]));
    if (found != earlier.end()) pairs.push_back({found->second, i});
  }
  return pairs;
}

}  // namespace gpol::analysis
