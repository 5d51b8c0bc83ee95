// What the columns of one row say about a job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "readers/sacct/table.hpp"
#include "request/request.hpp"

namespace gpol::readers::sacct {

// Counts are totals for the job, and 0 where the row does not tell.
struct Record {
  bool is_step = false;
  std::int64_t array_tasks = 1;  // that the row stands for
  std::int64_t het_index = kUnset;
  std::int64_t submitted = kUnset;
  std::int64_t time = kUnset;

  std::int64_t nodes = 0;
  bool nodes_are_least = false;  // the figure was requested, not allocated
  std::int64_t cpus = 0;
  bool cpus_are_allocated = false;  // so threads and whole cores may have added to them
  std::int64_t memory = 0;
  // Before 21.08, ReqMem says which option was given.
  std::int64_t memory_per_node = kUnset;
  std::int64_t memory_per_cpu = kUnset;
  std::vector<Counted> gpus;  // by type; untyped ones have an empty name
  std::vector<Counted> gres;
  std::vector<Counted> licenses;
};

std::int64_t total_of(const std::vector<Counted>& items);

// Returns what is wrong with the row, if anything is.
std::optional<std::string> read_record(const Header& header, const Row& row, Record& record);

// Adds the sbatch options that come to the record's figures, where `typed` says nothing of them.
void add_options(const Row& row, const Record& record, const Request& typed,
                 std::vector<std::string>& options);

}  // namespace gpol::readers::sacct
