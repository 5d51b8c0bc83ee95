// A job that the analysis found, as it is shown and as it is decided: by reading what is shown.
#pragma once

#include <string>
#include <vector>

#include "analysis/job.hpp"
#include "engine/report/json_writer.hpp"
#include "request/request.hpp"

namespace gpol::engine {
class Policy;
}

namespace gpol::cli {

class Example {
 public:
  explicit Example(analysis::Job job);

  // "sbatch --gpus=2"
  [[nodiscard]] std::string command() const;
  // What sbatch's options cannot say, as options of `gpolc eval`: "--user ana". May be empty.
  [[nodiscard]] std::string circumstances() const;
  // Both, on one line or two. `indent` goes before the second.
  [[nodiscard]] std::string lines(std::string_view indent) const;
  // The members of a request for `gpolc eval --batch`.
  void write_members(engine::JsonWriter& json) const;

  // Leaves out the facts that `policy` does not declare, as its host would.
  void read(const engine::Policy& policy, std::int64_t today, Request& request) const;

 private:
  analysis::Job job_;
  std::vector<std::string> argv_, previous_argv_;
};

}  // namespace gpol::cli
