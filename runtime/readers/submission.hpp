// Reads what a user typed into a Request, and writes a Request back as options.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "request/request.hpp"

namespace gpol::readers {

enum class Dialect { Slurm, Pbs, Sge };

std::optional<Dialect> find_dialect(std::string_view name);

struct Submission {
  Dialect dialect = Dialect::Slurm;
  std::span<const std::string_view> argv;  // options only
  std::optional<std::string_view> script;  // its text
  std::span<const Setting> environment;
  bool interactive = false;  // srun or salloc
  SiteOptions site_options;
};

// Clears `request` and fills it. What cannot be read is among its problems. The caller sets the
// user, the groups, the date and the facts afterwards, on the first component alone.
void read(const Submission& submission, Request& request);

// sbatch options that read back as this request: one word each, in long form, without the values
// that the client fills in. Components are separated by ":".
std::vector<std::string> to_argv(const Request& request);

// Works out again what the client fills in (min_cpus and the fields marked as filled), as it would
// for to_argv(request). For one component, after edits. Where the client would refuse the edited
// options, it changes nothing and says why.
std::optional<Problem> rederive(Request& request);

// A field's value as its option takes it: "01:00:00", "8G". Empty if it is unset.
std::optional<std::string> option_value(const Request& request, Field field);

}  // namespace gpol::readers
