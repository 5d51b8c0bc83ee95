// One request as a line of JSON: {"id": 7, "argv": ["-G", "1"], "user": "ana"}.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "readers/submission.hpp"

namespace gpol::readers {

// Keeps its buffers from line to line. One for each thread.
class JsonRequestReader {
 public:
  // `site_options` must outlive the reader. `dialect` is for the lines that name none.
  explicit JsonRequestReader(SiteOptions site_options = {},
                             const Dialect* dialect = &Dialect::kSlurm);
  ~JsonRequestReader();

  // Clears `request` and fills it. A line that is no request leaves an Unreadable problem. What the
  // line does not give (the user or the date, say) stays unset.
  void read(std::string_view line, Request& request);

  // The last line's `id` as JSON text; empty if it had none. The line must still be there.
  [[nodiscard]] std::string id() const;

  // Whether the last line was of a decision log that keeps no scripts and environments.
  [[nodiscard]] bool lacks_contents() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gpol::readers
