#include "readers/sacct/row_reader.hpp"
#include "support.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace gpol::readers::test {
namespace {

struct SacctCase {
  std::string header;
  std::string row;
  std::string expected;  // the job's options, "step", "blank", or its problem
};

std::string read_sacct_row(const SacctCase& given) {
  sacct::RowReader reader(sacct::parse_header(given.header).value(), {});
  Request request;
  const sacct::RowReader::Result result = reader.read(given.row, request);
  if (result == sacct::RowReader::Result::Step) return "step";
  if (result == sacct::RowReader::Result::Blank) return "blank";
  return request.problems.empty() ? shell_join(to_argv(request)) : request.problems[0].message;
}

void check_sacct(std::initializer_list<SacctCase> cases) {
  for (const SacctCase& given : cases) {
    INFO(given.header << "\n" << given.row);
    CHECK(read_sacct_row(given) == given.expected);
  }
}

}  // namespace

TEST_CASE("sacct's values are read in their old and new forms") {
  check_sacct({
      {"JobID|ReqMem", "1|4Gc", "--mem-per-cpu=4G"},
      {"JobID|ReqMem", "1|4Gn", "--mem=4G"},
      {"JobID|ReqMem", "1|0n", "--mem=0"},
      {"JobID|ReqMem", "1|62.50G", "--mem=64000M"},
      {"JobID|ReqMem|NNodes", "1|16G|2", "--nodes=2 --mem=8G"},
      {"JobID|ReqMem|Timelimit", "1||Partition_Limit", ""},
      {"JobID|ReqMem|Timelimit", "1||UNLIMITED", "--time=UNLIMITED"},
      {"JobID|ReqMem|Timelimit", "1||1-02:00:00", "--time=1-02:00:00"},
      {"JobID|ReqMem|TimelimitRaw", "1||90", "--time=01:30:00"},
      {"JobID|AllocTRES", "1|gres/gpu:a100=2", "--gpus=a100:2"},
      {"JobID|AllocTRES", "1|gres/gpu:a100=2,gres/gpu=2", "--gpus=a100:2"},
      {"JobID|AllocTRES", "1|gres/gpu=3,gres/gpu:a100=2", "--gpus=3"},
      {"JobID|NNodes|ReqTRES", "1|2|billing=9,cpu=16,gres/gpu=4,mem=64G,node=1,license/x=2",
       "--nodes=2 --ntasks=2 --gpus=4 --cpus-per-task=8 --mem=32G --licenses=x:2"},
      {"JobID|ReqTRES|AllocTRES", "1|cpu=1,node=1|cpu=64,node=1,gres/gpu=4", "--nodes=1"},
      {"JobID|NNodes|ReqTRES|State", "1|1|cpu=200,mem=400G,node=1|PENDING",
       "--ntasks=200 --mem-per-cpu=2G"},
      {"JobID|AllocTRES", "1|gres/gpu:a=1,gres/gpu:b=2", "--gpus=3"},
      {"JobID|ReqTRES", "1|gres/gpu:a=1,gres/gpu:b=2", "--gpus=a:1,b:2"},
      {"JobID|NNodes", "1|1K", "--nodes=1024"},
      {"JobID|NNodes", "71_3|1", "--nodes=1"},
      {"JobID|NNodes", "71+1|1", "--nodes=1"},
      {"JobID|NNodes", "71.batch|1", "step"},
      {"JobID|NNodes", "71_3.extern|1", "step"},
      {"JobID|NNodes", "71+1.0|1", "step"},
      {"JobID|NNodes", "71|many", "NNodes `many` cannot be read"},
      {"JobID|ReqTRES", "71|cpu=4,gres/g+",
       "ReqTRES `cpu=4,gres/g+` was cut to the column's width"},
  });
}

TEST_CASE("sacct's columns may have any order, case and separator") {
  check_sacct({
      {"nnodes|Elapsed|PARTITION|jobid|", "2|00:01|a|7|", "--partition=a --nodes=2"},
      {"JobID;NNodes", " 7 ; 2 ", "--nodes=2"},
      {"JobID^|^NNodes", "7^|^2", "--nodes=2"},
      {R"("JobID","ReqTRES")", R"(7,"node=1,gres/gpu=1")", "--gpus=1"},
      {"JobID|NNodes", "JobID|NNodes", "blank"},
      {"JobID|NNodes", "|", "blank"},
      {"JobID|NNodes", "7", "the row has 1 cells and the header 2"},
      {"JobID|Constraints|NNodes", "7|a|b|2", "--nodes=2 --constraint='a|b'"},
      {"JobID|JobName|SubmitLine|NNodes", "7|j|sbatch -G 1 --wrap ls | wc|1", "--gpus=1 --wrap=ls"},
  });
}

TEST_CASE("SubmitLine comes first, and the columns stand in for the script") {
  const std::string header = "JobID|Partition|Timelimit|ReqTRES|NNodes|SubmitLine";
  const std::string cells = "7|a|01:00:00|cpu=8,mem=8G,node=1,gres/gpu=2|1|";
  check_sacct({
      {header, cells + "/usr/bin/sbatch -n 2 --gres=gpu:1 job.sh -t 5",
       "--partition=a --nodes=1 --ntasks=2 --gpus-per-node=1 --cpus-per-task=4 --mem=8G "
       "--time=01:00:00"},
      {header, cells + "srun -G 2 -c 8 hostname -n", "--gpus=2 --cpus-per-task=8"},
      {header, cells + "sbatch -c 8 --wrap=true", "--cpus-per-task=8 --wrap=true"},
      {header, cells + "sbatch --local-option job.sh",
       "--partition=a --nodes=1 --ntasks=1 --gpus=2 --cpus-per-task=8 --mem=8G --time=01:00:00"},
      {"JobID|SubmitLine", "7|sbatch --local-option job.sh", "unknown option `--local-option`"},
  });
}

}  // namespace gpol::readers::test
