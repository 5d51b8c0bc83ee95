// The readers against what a real sbatch and controller did with each recorded command line.
#include <simdjson.h>

#include <deque>
#include <map>

#include "readers/slurm/descriptor/descriptor.hpp"
#include "request/problems.hpp"
#include "support.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace gpol::readers::test {
namespace {

using slurm::Descriptor;

struct Recorded {
  std::vector<std::string> argv;
  std::string refused_by;
  std::optional<Descriptor> descriptor;
  std::deque<std::string> texts;
};

void load_descriptor(simdjson::dom::object json, Recorded& recorded) {
  Descriptor& job = recorded.descriptor.emplace();
  slurm::for_each_member([&]<class Type>(const char* name, Type Descriptor::* member) {
    const auto value = json[name];
    if (value.error() != simdjson::SUCCESS) return;
    if constexpr (std::is_pointer_v<Type>) {
      job.*member = recorded.texts.emplace_back(value.get_string().value()).c_str();
    } else {
      job.*member = static_cast<Type>(value.get_uint64().value());
    }
  });
  if (json["MEM_PER_CPU"].is_bool()) job.pn_min_memory |= Descriptor::kMemoryPerCpu;
  static const std::map<std::string_view, std::uint64_t> kFlags{
      {"JOB_NTASKS_SET", Descriptor::kTasksSet},
      {"JOB_CPUS_SET", Descriptor::kCpusSet},
      {"GRES_ENFORCE_BIND", Descriptor::kEnforceBinding},
      {"GRES_DISABLE_BIND", Descriptor::kDisableBinding},
      {"USE_DEFAULT_ACCT", Descriptor::kDefaultAccount},
      {"USE_DEFAULT_PART", Descriptor::kDefaultPartition},
      {"USE_DEFAULT_QOS", Descriptor::kDefaultQos},
      {"USE_DEFAULT_WCKEY", Descriptor::kDefaultWckey}};
  for (const std::string_view flag : json["bitflags"]) job.bitflags |= kFlags.at(flag);
}

const std::deque<Recorded>& recordings() {
  static const std::deque<Recorded> kAll = [] {
    std::deque<Recorded> all;
    simdjson::dom::parser parser;
    for (const std::string cluster : {"sites", "threaded"}) {
      for (auto json : parser.load_many("tests/conformance/recorded/" + cluster + "/cases.jsonl")) {
        Recorded& recorded = all.emplace_back();
        for (const std::string_view word : json["argv"]) recorded.argv.emplace_back(word);
        recorded.refused_by = json["refused_by"].get_string().value();
        if (json["descriptor"].is_object()) load_descriptor(json["descriptor"], recorded);
      }
    }
    return all;
  }();
  return kAll;
}

Request read_recorded(const Recorded& recorded) {
  const std::vector<std::string_view> argv(recorded.argv.begin(), recorded.argv.end());
  Request request;
  read({.argv = argv}, request);
  return request;
}

Request from_descriptor(const Descriptor& job) {
  Request request;
  slurm::read_descriptor(job, {}, request);
  return request;
}

bool has_wrapped(const Request& request) {
  return show_problems(request).find("16 bits") != std::string::npos;
}

struct Edit {
  Field field;
  std::int64_t value;
};

}  // namespace

TEST_CASE("what the client refused is refused, and nothing that Slurm accepted") {
  REQUIRE(recordings().size() == 6708);
  for (const Recorded& recorded : recordings()) {
    if (recorded.refused_by == "controller") continue;
    const Request request = read_recorded(recorded);
    INFO(shell_join(recorded.argv) << "\n" << show_problems(request));
    // Only the cluster can tell that it has no such resource.
    const bool needs_cluster = request.has(Field::gres);
    CHECK((is_refused(request) || needs_cluster) == (recorded.refused_by == "client"));
  }
}

TEST_CASE("options and the descriptor that they gave are the same request") {
  for (const Recorded& recorded : recordings()) {
    if (!recorded.descriptor) continue;
    Request typed = read_recorded(recorded);
    typed.unset(Field::name);  // which was not recorded
    const Request received = from_descriptor(*recorded.descriptor);
    INFO(shell_join(recorded.argv));
    CHECK(show(typed) == show(received));
    CHECK(is_refused(typed) == is_refused(received));
  }
}

TEST_CASE("a request that is written out reads back the same") {
  for (const Recorded& recorded : recordings()) {
    const Request request = read_recorded(recorded);
    if (is_refused(request) || has_wrapped(request)) continue;
    const Request again = read_words(to_argv(request));
    INFO(shell_join(recorded.argv) << "\n" << shell_join(to_argv(request)));
    CHECK(show(again) == show(request));
    CHECK(show_problems(again).empty());
  }
}

TEST_CASE("an edit comes to the same through options as through the descriptor") {
  constexpr auto kEdits = std::to_array<Edit>({{Field::cpus_per_task, 3},
                                               {Field::threads_per_core, 1},
                                               {Field::tasks, 4},
                                               {Field::time, 90},
                                               {Field::gpus_per_node, 2},
                                               {Field::exclusive, 1},
                                               {Field::cpus_per_gpu, 2}});
  constexpr std::array<SlurmRelease, 4> kReleases{{{20, 11}, {22, 5}, {23, 11}, {26, 5}}};
  std::size_t turn = 0;
  std::size_t compared = 0;
  for (const Recorded& recorded : recordings()) {
    if (recorded.refused_by != "nobody") continue;
    Request edited = from_descriptor(*recorded.descriptor);
    const auto [field, value] = kEdits[++turn % kEdits.size()];
    if (edited.has(Field::several_gpu_types) || edited.has(Field::multithread_hint)) continue;
    edited.set_number(field, value);
    if (const auto flag = find_field(std::string(info(field).name) + "_filled"))
      edited.unset(*flag);
    const Request typed = read_words(to_argv(edited));
    if (is_refused(typed)) continue;
    rederive(edited);
    Descriptor written = *recorded.descriptor;
    slurm::TextPool texts;
    write_descriptor(edited, differences(from_descriptor(written), edited),
                     kReleases[turn % kReleases.size()], texts, written);
    INFO(shell_join(recorded.argv) << "\n" << shell_join(to_argv(edited)));
    CHECK(typed.has(field));
    // There the descriptor gains the GPU total.
    if (typed.has(Field::tasks_per_gpu) && written.tres_per_job != nullptr &&
        typed.number(Field::gpus) <= 0) {
      continue;
    }
    CHECK(show(from_descriptor(written)) == show(typed));
    ++compared;
  }
  CHECK(compared > 3000);
}

}  // namespace gpol::readers::test
