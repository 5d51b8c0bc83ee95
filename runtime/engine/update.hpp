// What an update is judged against: the job as it stood.
//
// A waiting job can break a rule through no fault of its owner: the policy's own edits now stand in
// `request`, the policy has been tightened, or time has passed. So an update is excused from a rule
// that the job already broke on that candidate, if it changes no field that the rule watches. It is
// excused from none if the job would break an invariant, since proofs count on every rule.
#pragma once

#include <deque>

#include "engine/bind/bound_request.hpp"
#include "engine/decide/scratch.hpp"

namespace gpol::engine {

class UpdateJudge {
 public:
  // Adds `previous.*` and the excuses to an update that has just been bound.
  void complete(Binding& update);

 private:
  void compare_with_previous(Binding& update);
  void excuse_broken_rules(std::uint32_t position, const FieldSet& changed);
  void write_previous(Binding& update, std::uint32_t position);
  void excuse_own_work(const Binding& update);
  bool is_own_work(const Binding& update, const FieldSet& fields);
  Verdict decide_other(const Binding& update);

  BoundRequest other_;  // the job before the update, or one that could have been submitted
  Outcome outcome_;
  Scratch scratch_;
  std::deque<Excuses> excuses_;  // by component
};

}  // namespace gpol::engine
