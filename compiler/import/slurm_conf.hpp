// The lines of slurm.conf, sorted by kind and with the values of DEFAULT lines filled in.
#pragma once

#include <string>
#include <vector>

#include "import/conf_file.hpp"

namespace gpol::importer {

// Something that the policy does not carry over, or that Slurm itself ignores or corrects.
struct Note {
  std::string place;
  std::string text;
};

using Notes = std::vector<Note>;

// "Key=Value is not carried over: `consequence`"
Note not_carried(const Entry& entry, std::string_view consequence);

// A NodeName, NodeSet or PartitionName line.
struct Record {
  const Entry* name = nullptr;
  Settings settings;
};

struct SlurmConf {
  Settings cluster;
  std::vector<Record> nodes;
  std::vector<Record> node_sets;
  std::vector<Record> partitions;
  Notes notes;  // on unknown keys
};

// The lines must outlive the result.
SlurmConf sort_lines(const std::vector<ConfLine>& lines);

}  // namespace gpol::importer
