#include <fmt/core.h>

#include "readers/slurm/options/option_table.hpp"
#include "request/derived.hpp"
#include "request/problems.hpp"
#include "support.hpp"
#include "support/catch.hpp"
#include "support/input_limits.hpp"
#include "support/text.hpp"

namespace gpol::readers::test {

using OptionRows = std::initializer_list<std::pair<std::string, std::string>>;

TEST_CASE("options are read in every spelling, and written back") {
  for (const auto& [options, expected] : OptionRows{
           {"-n2", "tasks=2 min_cpus=2"},
           {"-n 2", "tasks=2 min_cpus=2"},
           {"--ntasks 2", "tasks=2 min_cpus=2"},
           {"-HOn2", "tasks=2 overcommit --hold"},
           {"--part=a --res=r", "reservation=r partitions=a"},
           {"--segm 4", "--segment=4"},
           {"-k --nice --no-kill=off", "--no-kill=off --nice"},
           {"--mail-type=END --mail-type FAIL", "--mail-type=END,FAIL"},
           {"--gpu_cmode shared --gpu_cm=other", "site.gpu_cmode=other"},
           {"--comment : -J 'a b'", "comment=: name=a b"},
           {"-A a --account=", ""},
           {"--exclusive --exclusive=user", "--exclusive=user"},
           {"-s --exclusive", "exclusive"},
           {"--gres-flags=one-task-per-sharing,enforce-binding",
            "enforce_binding --gres-flags=one-task-per-sharing,enforce-binding"},
           {"-t 1-2:03:04 --time-min=0", "time=1-02:04:00 time_min=UNLIMITED"},
           {"--mem=1536m", "memory_per_node=1536M"},
           {"-N 2-9:3", "nodes=2 max_nodes=8 node_step=3"},
           {"-N 2-0", "nodes=2 min_cpus=2"},
           {"-B 2:4", "tasks=8 sockets_per_node=2 cores_per_socket=4 min_cpus=8"},
           {"-B '*:*:1' -n 3", "tasks=3 threads_per_core=1 min_cpus=3"},
           {"-w 'n[1-3],n2'", "nodes=3 nodelist=n[1-3],n2 min_cpus=3 nodes_filled listed_hosts=3"},
           {"-w 'n[1-3]' -N 1", "nodes=1 max_nodes=1 nodelist=n[1-3] listed_hosts=3"},
           {"-L 'a:2,b;a@db,a'", "licenses=a:3,b,a@db"},
           {"-L 'a:2|b'", "licenses=a:2|b"},
           {"--gres=shard:a:2,shard:b:3,nvme:1k", "gres=shard:a:2,shard:b:3,nvme:1024"},
           {"--gres=gpu:2,gpu:0", "gpus_per_node=2"},
           {"-G 0 --gres=gpu:a:1", "gpus=0 gpus_per_node=1 gpu_type=a"},
           {"-G a:1,b:2,a:3", "gpus=5 several_gpu_types gpu_types=a,b gpus_by_type=a:3,b:2"},
           {"-n 2 --tres-per-task=cpu=4,gres/gpu:a=2",
            "tasks=2 cpus_per_task=4 min_cpus_per_node=4 gpus_per_task=2 gpu_type=a min_cpus=8 "
            "min_cpus_per_node_filled"},
           {"-a 1-9,5-12:2,3", "array=1-9,5-12:2,3 array_tasks=10"},
           {"-t 5 -p a -G 1 : -n 2",
            "gpus=1 time=00:05:00 partitions=a het_index=0 : "
            "tasks=2 time=00:05:00 het_index=1 min_cpus=2"},
       }) {
    INFO(options);
    const Request request = read_line(options);
    CHECK(show(request) == expected);
    CHECK(show_problems(request).empty());
    CHECK(show(read_words(to_argv(request))) == expected);
  }
}

TEST_CASE("requests that filters have misread") {
  for (const auto& [options, expected] : OptionRows{
           {"-p gpu --gpus=1", "gpus=1 partitions=gpu"},
           {"--gres=gpu:a100:2", "gpus_per_node=2 gpu_type=a100"},
           {"--gres=gres:gpu:a100:2", "gpus_per_node=2 gpu_type=a100"},
           {"--gres=gpu:h100_2g.24gb:1", "gpus_per_node=1 gpu_type=h100_2g.24gb"},
           {"--gres=gpu:1g.10gb", "gpus_per_node=1 gpu_type=1g.10gb"},
           {"-G 2 --mem-per-gpu=100G", "gpus=2 memory_per_gpu=100G"},
           {"--gres=gpu", "gpus_per_node=1"},
           {"--gres=gpu:a100", "gpus_per_node=1 gpu_type=a100"},
           {"-N 3 --gres=gpu:2", "nodes=3 max_nodes=3 gpus_per_node=2 min_cpus=3"},
           {"-n 6 --gpus-per-task=1", "tasks=6 gpus_per_task=1 min_cpus=6"},
           {"--gres=gpu:0", "gpus_per_node=0"},
           {"--gres=gpumem:8G", "gres=gpumem:8589934592"},
           {"-p cpu,gpu", "partitions=cpu,gpu"},
           {"", ""},
           {"--mem-per-cpu=2G", "memory_per_cpu=2G"},
           {"--array=0-15:4%2", "array=0-15:4%2 array_tasks=4"},
       }) {
    INFO(options);
    CHECK(show(read_line(options)) == expected);
  }
  CHECK(read_line("-p cpu,gpu").items(Field::partitions).size() == 2);
}

TEST_CASE("a problem says why, and what to type") {
  for (const auto& [options, expected] : OptionRows{
           {"--partiton=a",
            "refuse slurm.unknown_option: unknown option `--partiton` (did you mean --partition?)"},
           {"--gpu=1", "ambiguous (write one of --gpu-bind, --gpu-freq, --gpus,"},
           {"-y", "unknown option `-y`"},
           {"\u2010G 1", "holds a Unicode hyphen (U+2010)"},
           {"\u2013\u2013gpus=1", "holds an en dash (U+2013)"},
           {"-\u2011gpus=1", "(U+2011)"},
           {"--mem\u2010per-cpu=1G", "(U+2010)"},
           {"-t 1\u20130", "refuse slurm.bad_value: `1\u20130` holds an en dash"},
           {"--exclusive user", "`user` is not an option"},
           {"--hold=yes", "--hold takes no value"},
           {"-G", "--gpus needs a value"},
           {"--mem=1.5G --mem=1G", "refuse slurm.bad_value: `1.5G` is not a valid value of --mem"},
           {"-n '\x1b[2J'", "`\\x1b[2J`"},
           {"--mail-type=sometimes", "not a valid value of --mail-type"},
           {"-G 1.5", "`1.5` is not a count of GPUs"},
           {"--gres=gpu:-1", "`gpu:-1` is not a count"},
           {"-N 0", "refuse slurm.bad_value: the job asks for no nodes"},
           {"-a 5-1", "not a list of array indices"},
           {"-a 4000001", "not a list of array indices"},
           {"-p ''", "names no partition"},
           {"-w 'n[1-'", "is not a host list"},
           {"-L 'a, b'", "is not a licence"},
           {"-G 2 --gres=gpu:a:1", "refuse slurm.conflict: GPUs are asked for both with a type"},
           {"-G 3 --gres=gpu:2", "--gpus=3 is not a multiple of the 2 GPUs on each node"},
           {"-c 2 --tres-per-task=cpu=2", "cannot be used together"},
           {"--tres-per-task=mem=2", "not a valid value of --tres-per-task"},
           {"-S 1 --thread-spec=1", "--core-spec and --thread-spec cannot be used together"},
           {"--mem=1G : --mem-per-cpu=1G", "component 1: --mem and --mem-per-cpu cannot"},
           {"-n 1 : -n x", "component 1: `x` is not"},
           {"-a 1-2 : -n 1", "a heterogeneous job cannot be an array"},
           {"-N 4 -n 2", "warn slurm.changed_value: the job gets 2 of the 4 nodes"},
           {"-B 2:2:65534", "warn slurm.changed_value: Slurm keeps --threads-per-core in 16 bits"},
           {"-c 70000", "warn slurm.changed_value: Slurm keeps --cpus-per-task in 16 bits"},
           {"--hint=multithread -B 1", "warn slurm.ignored_option"},
           {"--hint=multithread --sockets-per-node=1", "Slurm ignores --sockets-per-node beside"},
           {"-F hosts", "warn slurm.not_checked: the hosts in the file `hosts`"},
           {"--tres-per-task=gres/shard=1", "warn slurm.not_checked"},
           {"--pty", "warn slurm.other_command: --pty is an option of srun or salloc"},
       }) {
    INFO(options);
    CHECK_THAT(show_problems(read_line(options)), Catch::Matchers::Contains(expected));
  }
}

TEST_CASE("every option is found by its name and by its letter") {
  for (const slurm::Option& option : slurm::all_options()) {
    INFO(option.name);
    const bool interactive = !option.belongs_to(false);
    CHECK(slurm::find_option(option.name, interactive) == &option);
    if (option.letter != 0)
      CHECK(slurm::find_option(option.letter, interactive)->letter == option.letter);
  }
}

TEST_CASE("srun and salloc take their own options, variables and a command") {
  const Extras srun{.environment = {{"SLURM_NTASKS", "2"}, {"SBATCH_GPUS", "8"}},
                    .interactive = true};
  const Request request = read_line("-W 5 --pty bash -G 4", srun);
  CHECK(show(request) == "tasks=2 interactive min_cpus=2 --wait=5 --pty");
  CHECK(request.problems.empty());
  CHECK(is_refused(read_line("--array=1-2", srun)));
}

TEST_CASE("edited fields are written so that they hold") {
  Request request = read_line("-N 2 --ntasks-per-node=3 -G 4 --exclusive=user");
  request.set_number(Field::tasks_per_node, 4);
  request.set_number(Field::exclusive, 1);
  request.set_text(Field::gpu_type, "a");
  request.set_text(Field::admin_comment, "sbatch cannot set this");
  CHECK(shell_join(to_argv(request)) == "--nodes=2 --ntasks-per-node=4 --gpus=a:4 --exclusive");
  CHECK(!rederive(request));
  CHECK(request.number(Field::tasks) == 8);
  request.set_number(Field::gpus, 1);
  CHECK(rederive(request).value().problem().rule == "slurm.conflict");

  for (const auto& [line, field] : {std::pair{"--mem=1G", Field::memory_per_cpu},
                                    {"-G 2 --ntasks-per-gpu=2", Field::tasks_per_node},
                                    {"-G 2 -c 2", Field::cpus_per_gpu}}) {
    request = read_line(line);
    request.set_number(field, 2);
    CHECK_THAT(rederive(request).value().problem().message,
               Catch::Matchers::EndsWith("cannot be used together"));
  }

  request = read_line("-n 8 -G 2");
  request.set_number(Field::max_nodes, 2);
  CHECK(to_argv(request).at(0) == "--nodes=1-2");
}

TEST_CASE("a request past a limit is refused, naming it") {
  const auto listed = [](std::string word, std::string_view pattern, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) word += fmt::format(fmt::runtime(pattern), i);
    return std::vector{word};
  };
  for (const std::vector<std::string>& words :
       {std::vector<std::string>(limits::kOptions + 1, "-H"),
        std::vector<std::string>(limits::kComponents, ":"),
        listed("--gres=", "a:1,", limits::kListedNames + 1), listed("--array=", "0-4000000,", 5)}) {
    CHECK_THAT(
        show_problems(read_words(words)),
        Catch::Matchers::StartsWith("error request.too_large: the request is past the limit"));
  }
}

TEST_CASE("a later component inherits the fields that the table of options says it does") {
  using slurm::Option;
  for (const Option& option : slurm::all_options()) {
    if (option.reading < Option::Reading::Text || option.reading > Option::Reading::List) continue;
    Request first;
    if (is_text(info(option.field).kind)) {
      first.set_text(option.field, "x");
    } else if (is_list(info(option.field).kind)) {
      first.set_item(option.field, "x");
    } else {
      first.set_number(option.field, 1);
    }
    Request later;
    later.inherit_fields(first);
    CAPTURE(option.name);
    CHECK(later.has(option.field) == (option.scope == Option::Scope::Inherited));
  }
}

}  // namespace gpol::readers::test
