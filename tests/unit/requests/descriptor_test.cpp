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
  CHECK(show(received({.spank_job_env = variables})) == "site.gpu_cmode=a=b");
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
       std::initializer_list<std::pair<slurm::Release, std::string>>{
           {{20, 11}, "license/x:1,gpu:a:1"},
           {{23, 2}, "license/x:1,gres:gpu:a:1"},
           {{23, 11}, "license/x:1,cpu:8,gres/gpu:a:1"},
           {{24, 5}, "license/x:1,cpu=8,gres/gpu:a=1"}}) {
    const slurm::EditedDescriptor edited(job, request, release);
    const slurm::Descriptor& fields = edited.fields();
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
  const slurm::EditedDescriptor edited(job, received(job), {22, 5});
  CHECK(edited.fields().tres_per_job == std::string("gres:gpu:2"));
}

}  // namespace gpol::readers::test
