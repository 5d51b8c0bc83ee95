#include "readers/slurm/descriptor/descriptor.hpp"

#include "support.hpp"
#include "support/catch.hpp"

namespace gpol::readers::test {
namespace {

Request received(const slurm::Descriptor& job) {
  const std::vector<std::string> site_options{"cmode", "gpu_cmode"};
  Request request;
  slurm::read_descriptor(job, {site_options}, request);
  return request;
}

slurm::Descriptor written(slurm::Descriptor job, const Request& request, SlurmRelease release) {
  static slurm::TextPool texts;
  write_descriptor(request, differences(received(job), request), release, texts, job);
  return job;
}

}  // namespace

TEST_CASE("each width's marker means unset") { CHECK(show(received({})).empty()); }

TEST_CASE("the controller takes a task count of 0 for none") {
  CHECK(show(received({.num_tasks = 0})).empty());
}

TEST_CASE("GPUs are read as any release spells them") {
  for (const char* const text : {"gpu:a100:2", "gres:gpu:a100:2", "gres/gpu:a100:2"}) {
    CHECK(show(received({.tres_per_node = text})) == "gpus_per_node=2 gpu_type=a100");
  }
  for (const char* const text : {"gpu:2", "gres:gpu:2", "cpu:4,gres/gpu:2", "cpu=4,gres/gpu=2"}) {
    CHECK(show(received({.tres_per_task = text})) == "gpus_per_task=2");
  }
  CHECK(show(received({.tres_per_task = "cpu=4"})).empty());
  CHECK(show(received({.tres_per_node = "gres/gpumem:8"})) == "gres=gpumem:8");
  CHECK(show(received({.cpus_per_tres = "gres/gpu:4",
                       .mem_per_tres = "gpu:2048",
                       .tres_bind = "gres/nic:none+gres/gpu:closest"})) ==
        "cpus_per_gpu=4 memory_per_gpu=2G gpu_bind=closest");
}

TEST_CASE("the top bit of the memory field means per CPU") {
  CHECK(show(received({.pn_min_memory = slurm::Descriptor::kMemoryPerCpu | 2048})) ==
        "memory_per_cpu=2G");
}

TEST_CASE("a site's option is found among the SPANK variables") {
  const std::array variables{"OTHER=1", "_SLURM_SPANK_OPTION_my_site_gpu_cmode=a=b"};
  CHECK(show(received({.spank_job_env = variables.data(), .spank_job_env_size = 2})) ==
        "site.gpu_cmode=a=b");
}

TEST_CASE("edits are written in the release's spelling, and nothing else changes") {
  const slurm::Descriptor job{
      .min_cpus = 2,
      .num_tasks = 2,
      .account = "physics",
      .comment = "old",
      .tres_per_task = "license/x:1,gpu:1",
      .bitflags = slurm::Descriptor::kTasksSet | slurm::Descriptor::kDefaultPartition};
  Request request = received(job);
  request.set_number(Field::cpus_per_task, 8);
  request.set_text(Field::gpu_type, "a");
  request.set_item(Field::partitions, "gpu");
  request.unset(Field::comment);
  for (const auto& [release, expected] :
       std::initializer_list<std::pair<SlurmRelease, std::string>>{
           {{20, 11}, "license/x:1,gpu:a:1"},
           {{23, 2}, "license/x:1,gres:gpu:a:1"},
           {{23, 11}, "license/x:1,cpu:8,gres/gpu:a:1"},
           {{24, 5}, "license/x:1,cpu=8,gres/gpu:a=1"}}) {
    const slurm::Descriptor fields = written(job, request, release);
    CHECK(fields.tres_per_task == expected);
    CHECK(fields.partition == std::string("gpu"));
    CHECK(fields.account == job.account);
    CHECK(fields.comment == nullptr);
    CHECK(fields.min_cpus == 16);
    CHECK(fields.pn_min_cpus == 8);
    CHECK(fields.bitflags == (slurm::Descriptor::kTasksSet | slurm::Descriptor::kCpusSet));
  }
}

TEST_CASE("GPUs that follow from the tasks are written down") {
  const slurm::Descriptor job{.min_cpus = 4, .ntasks_per_tres = 2, .num_tasks = 4};
  CHECK(written(job, received(job), {22, 5}).tres_per_job == std::string("gres:gpu:2"));
}

TEST_CASE("the binding that the client implied follows the GPUs per task, and a typed one stays") {
  for (const auto& [before, after] : {std::pair{"gres/gpu:per_task:2", "gres/gpu:per_task:1"},
                                      std::pair{"gres/gpu:closest", "gres/gpu:closest"}}) {
    const slurm::Descriptor job{.num_tasks = 1, .tres_bind = before, .tres_per_task = "gres/gpu=2"};
    Request request = received(job);
    request.set_number(Field::gpus_per_task, 1);
    CHECK(written(job, request, {24, 11}).tres_bind == std::string(after));
  }
}

TEST_CASE("a list of resources is spelled out as the controller will take it") {
  const auto spelled = [](const char* list, const char* old, SlurmRelease release) {
    slurm::TextPool texts;
    slurm::Descriptor asked{.tres_per_task = list};
    const slurm::Descriptor job{.tres_per_task = old};
    const bool changed =
        spell_out_resources(asked, old != nullptr ? &job : nullptr, release, texts);
    return std::string(changed ? asked.tres_per_task : "as it is");
  };
  CHECK(spelled("cpu=2,gres/gpu=1", nullptr, {24, 11}) == "as it is");
  CHECK(spelled("gpu:1,,gres:nic", nullptr, {24, 11}) == "gres/gpu:1,gres/nic");
  CHECK(spelled("gres/gpu:1", nullptr, {20, 11}) == "gpu:1");
  CHECK(spelled("gpu:a:0,gpu:b:2", "gres:gpu:a:1,gres:gpu:b", {22, 5}) ==
        "gres:gpu:a:1,gres:gpu:b:2");
  CHECK(spelled("gres/gpu:b:2", "gres/gpu:a:1", {24, 11}) == "as it is");
  CHECK(spelled("", "gres:gpu:1", {22, 5}) == "gres:gpu:1");
  CHECK(spelled("cpu=2", "cpu=1,gres/gpu:a=1", {24, 11}) == "gres/gpu:a=1,cpu=2");
  CHECK(spelled("cpu=2", "cpu=1,gres/gpu:a=1", {26, 5}) == "as it is");
}

}  // namespace gpol::readers::test
