#include "readers/slurm/script/foreign.hpp"

#include <utility>

#include <fmt/core.h>

#include <array>
#include <span>

#include "request/problems.hpp"
#include "schema/option_values.hpp"
#include "schema/scan.hpp"

namespace gpol::readers::slurm {
namespace {

struct ForeignOption {
  char letter;
  bool takes_value;
  std::string_view sbatch;  // empty if sbatch drops it, or if no policy could tell it was there
};

constexpr auto kBsubOptions = std::to_array<ForeignOption>({
    {'c', true, "chdir"},
    {'e', true, "error"},
    {'J', true, "job-name"},
    {'m', true, "nodelist"},
    {'M', true, "mem-per-cpu"},
    {'n', true, "ntasks"},
    {'o', true, "output"},
    {'q', true, "partition"},
    {'W', true, "time"},
    {'x', false, "exclusive"},
});

constexpr auto kPbsOptions = std::to_array<ForeignOption>({
    {'a', true, "begin"},     {'A', true, "account"},  {'c', true, ""},       {'C', true, ""},
    {'e', true, "error"},     {'h', false, "hold"},    {'I', false, ""},      {'j', true, ""},
    {'J', true, "array"},     {'k', true, ""},         {'l', true, ""},       {'m', true, ""},
    {'M', true, "mail-user"}, {'N', true, "job-name"}, {'o', true, "output"}, {'p', true, "nice"},
    {'q', true, "partition"}, {'r', true, ""},         {'S', true, ""},       {'t', true, "array"},
    {'u', true, ""},          {'v', true, ""},         {'V', false, ""},      {'W', true, ""},
    {'z', false, ""},
});

class Translation {
 public:
  // False if the directives are refused.
  bool read(const Directives& from, bool is_pbs, Request& request) {
    const auto known = is_pbs ? std::span<const ForeignOption>(kPbsOptions) : kBsubOptions;
    for (std::size_t i = 0; i < from.words.size(); ++i) {
      line_ = from.lines[i];
      const std::string& word = from.words[i];
      std::string_view rest = word == "-cwd" ? std::string_view("-c") : word;
      bool is_known = take(rest, "-") && !rest.empty();
      while (is_known && !rest.empty()) {
        const auto option = std::ranges::find(known, rest[0], &ForeignOption::letter);
        rest.remove_prefix(1);
        const bool more_follows = !rest.empty() || i + 1 < from.words.size();
        is_known = option != known.end() && (more_follows || !option->takes_value);
        if (!is_known) break;
        std::string_view value;
        if (option->takes_value) value = rest.empty() ? from.words[++i] : std::exchange(rest, {});
        is_pbs ? add_pbs(*option, value) : add_bsub(*option, value);
      }
      if (is_known) continue;
      refuse(request, rules::kBadScript,
             fmt::format("line {}: sbatch cannot read {} in a {} directive", line_,
                         backquoted(word), is_pbs ? "#PBS" : "#BSUB"),
             "remove the line, or submit with --ignore-pbs");
      return false;
    }
    return true;
  }

  Directives result;

 private:
  void add(std::string_view name, std::string_view value) {
    if (name.empty()) return;
    result.words.push_back(value.empty() && (name == "hold" || name == "exclusive")
                               ? fmt::format("--{}", name)
                               : fmt::format("--{}={}", name, value));
    result.lines.push_back(line_);
  }

  void add_bsub(const ForeignOption& option, std::string_view typed) {
    std::string value(typed);
    if (option.letter == 'm') std::ranges::replace(value, ' ', ',');
    if (option.letter == 'M' && !value.empty() && is_digit(value.back())) value += 'K';
    if (option.letter == 'n') value.erase(0, value.find(',') + 1);  // the greater of MIN,MAX
    add(option.sbatch, value);
  }

  void add_pbs(const ForeignOption& option, std::string_view value) {
    option.letter == 'l' ? add_resources(value) : add(option.sbatch, value);
  }

  void add_resources(std::string_view list) {
    chunk_ = {};
    while (!list.empty()) {
      std::string_view value = take_until(list, ',');
      if (take(value, "nodes=")) {
        add_nodes(value);
      } else if (take(value, "walltime=") || take(value, "cput=") || take(value, "pcput=")) {
        add("time", value);
      } else {
        while (!value.empty()) add_resource(take_until(value, ':'));
      }
    }
    if (chunk_.selected && chunk_.processes > 0 && chunk_.cpus > chunk_.processes) {
      add("cpus-per-task", std::to_string(chunk_.cpus / chunk_.processes));
    }
    if (chunk_.gpus > 0) add("gres", fmt::format("gpu:{}", chunk_.gpus));
  }

  void add_resource(std::string_view value) {
    const std::string_view name = take_until(value, '=');
    const std::int64_t count = parse_count(value).value_or(0);
    if (name == "mem" || name == "file") {
      if (value.ends_with('b') || value.ends_with('B')) value.remove_suffix(1);
      add(name == "mem" ? "mem" : "tmp", value);
    } else if (same_word(name, "select")) {
      chunk_.selected = true;
      add("nodes", value);
    } else if (same_word(name, "ncpus")) {
      chunk_.cpus = count;
      add("mincpus", value);
    } else if (same_word(name, "mpiprocs")) {
      chunk_.processes = count;
      add("ntasks-per-node", value);
    } else if (same_word(name, "naccelerators")) {
      chunk_.gpus = count;
    } else if (same_word(name, "accelerator") && same_word(value, "true")) {
      chunk_.gpus = std::max<std::int64_t>(chunk_.gpus, 1);
    } else if (name == "proc") {
      add("constraint", value);
    }
  }

  // "2:ppn=8:gpus=1+n01"
  void add_nodes(std::string_view list) {
    std::int64_t nodes = 0;
    std::int64_t per_node = 0;
    std::string hosts;
    while (!list.empty()) {
      for (std::string_view group = take_until(list, '+'); !group.empty();) {
        std::string_view part = take_until(group, ':');
        if (take(part, "gpus=")) {
          add("gpus-per-node", part);
        } else if (take(part, "ppn=")) {
          per_node = std::clamp<std::int64_t>(per_node + take_number(part).value_or(0), 0, kHuge);
        } else if (!part.empty() && is_digit(part[0])) {
          nodes = std::min(nodes + *take_number(part), kHuge);
        } else if (!part.empty()) {
          hosts.append(hosts.empty() ? "" : ",").append(part);
        }
      }
    }
    if (nodes > 0) add("nodes", std::to_string(nodes));
    if (per_node > 0) {
      add("ntasks", std::to_string(product(per_node, std::max<std::int64_t>(nodes, 1))));
    }
    if (!hosts.empty()) add("nodelist", hosts);
  }

  // What one -l option has said so far.
  struct Chunk {
    bool selected = false;
    std::int64_t cpus = 0;
    std::int64_t processes = 0;
    std::int64_t gpus = 0;
  };
  Chunk chunk_;
  std::size_t line_ = 0;
};

}  // namespace

Directives translate_foreign(const Script& script, Request& request) {
  Translation translation;
  if (translation.read(script.bsub, false, request)) translation.read(script.pbs, true, request);
  return std::move(translation.result);
}

}  // namespace gpol::readers::slurm
