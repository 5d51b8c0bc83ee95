#include <fmt/format.h>

#include "readers/submission.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace gpol::readers {
namespace {

Request read_as(const Dialect& dialect, std::string_view line) {
  const std::vector<std::string> words = shell_split(line).value();
  const std::vector<std::string_view> argv(words.begin(), words.end());
  Request request;
  read({.dialect = &dialect, .argv = argv}, request);
  REQUIRE(request.problems.empty());
  return request;
}

std::string written(const Request& request) {
  const std::optional<Dialect::Options> options = request.dialect->write(request);
  return options ? fmt::to_string(fmt::join(*options, " ")) : "nothing";
}

TEST_CASE("a request is written back in its own dialect") {
  const auto [dialect, line] = GENERATE(table<const Dialect*, std::string>({
      {&Dialect::kSlurm, "--ntasks=2 --time=01:00:00 --comment='a b'"},
      {&Dialect::kPbs, "-l select=1"},
      {&Dialect::kPbs, "-l select=64 -l walltime=48:00:00 -A lab -P p -N 'a b' -J 1-9 -q gpu"},
      {&Dialect::kPbs, "-l select=2:ncpus=8:mpiprocs=4:ngpus=2:gpu_type=a100:mem=32gb"},
      {&Dialect::kPbs, "-l select=2:ncpus=3:ngpus=1:mem=1000mb -l place=scatter:excl"},
      {&Dialect::kPbs, "-l select=1:host=n1:ib=true:big=true -P p"},
      {&Dialect::kPbs, "-l select=1:ncpus=2+4:ncpus=8:ngpus=1 -q gpu"},
      {&Dialect::kPbs, "-l select=1 -l max_walltime=02:00:00 -l min_walltime=01:00:00"},
      {&Dialect::kSge, ""},
      {&Dialect::kSge, "-pe smp 8 -l ngpus=2 -l mem_free=4G -l h_rt=30:00:00 -l gpu_model=a100"},
      {&Dialect::kSge, "-pe mpi 64 -l h_vmem=500M -l s_rt=01:00:00 -l exclusive -q a.q,b.q"},
      {&Dialect::kSge, "-pe mpi 4 -l h_rt=INFINITY -l hostname=n1 -t 1-9:2"},
  }));
  CHECK(written(read_as(*dialect, line)) == line);
}

TEST_CASE("what qsub cannot ask for is not written") {
  const auto changed = [](const Dialect& dialect, std::string_view line, Field field,
                          std::int64_t value) {
    Request request = read_as(dialect, line);
    request.set_number(field, value);
    return written(request);
  };
  CHECK(changed(Dialect::kPbs, "-l select=2:ngpus=1", Field::gpus, 4) == "-l select=2:ngpus=2");
  CHECK(changed(Dialect::kPbs, "-l select=2:ngpus=1", Field::gpus, 3) == "nothing");
  CHECK(changed(Dialect::kPbs, "-l select=2", Field::memory_per_node, 1024) == "nothing");
  CHECK(changed(Dialect::kPbs, "", Field::cpus_per_gpu, 4) == "nothing");
  CHECK(changed(Dialect::kPbs, "", Field::time, kUnlimited) == "nothing");
  CHECK(changed(Dialect::kSge, "-pe smp 8", Field::cpus_per_task, 4) == "-pe smp 4");
  CHECK(changed(Dialect::kSge, "", Field::cpus_per_task, 4) == "nothing");
  CHECK(changed(Dialect::kSge, "-pe mpi 8", Field::nodes, 2) == "nothing");
}

TEST_CASE("a request that is used again keeps nothing of the last") {
  Request request = read_as(Dialect::kSge, "-pe smp 2 -q a,b,c -N first");
  request.clear();
  CHECK(request.items(Field::partitions).empty());
  request.set_item(Field::partitions, "b");
  CHECK(written(request) == "--partition=b");
  CHECK(option_for(request, Field::cpus_per_task) == "--cpus-per-task");
}

}  // namespace
}  // namespace gpol::readers
