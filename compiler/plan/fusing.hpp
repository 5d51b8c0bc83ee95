// Runs a program's functions on expressions in place of numbers. With a request's form known, and
// nothing stored between the functions, most of placement drops out and the rest has no branches.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "ir/program.hpp"
#include "plan/fused.hpp"
#include "plan/request_forms.hpp"
#include "plan/specialiser.hpp"
#include "plan/step.hpp"

namespace gpol::ir {

using Functions = std::array<Steps, kFunctionCount>;

class Fuser {
 public:
  Fuser(const Program& program, Graph& graph, const Functions& functions, Form form);

  // With no candidate, the steps read the Candidate frame.
  Steps fuse(Fused routine, const Candidate* candidate);
  // False if no request of the form leaves Slurm a choice of node counts.
  bool leaves_nodes_open();

 private:
  using Frames = std::map<std::pair<Space, std::uint32_t>, Value>;

  void begin(const Candidate* candidate, Value nodes);
  Steps edit();
  Steps judge();
  Steps survey(Value nodes);

  Value read(const Node& load);
  Specialiser on_frames();
  Steps now(Function function);
  void run(const Steps& steps, Value reached, Steps& emitted);
  void place();
  void append_unbranched(const Steps& steps, Value reached, Steps& out);
  Value may_refuse(const Steps& steps);
  Value& placed(Placed slot) { return frames_[{Space::Placed, index(slot)}]; }

  const Program& program_;
  Graph& graph_;
  const Functions& functions_;
  Form form_;
  Range node_counts_{1, 1};
  Frames edited_;  // the Edited frame, whichever candidate has written it
  const Candidate* candidate_ = nullptr;
  Frames frames_;
};

}  // namespace gpol::ir
