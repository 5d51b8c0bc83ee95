// A request in the form that one policy's code reads. Fill request(), call bind(), then decide it
// any number of times, from any thread. Used again, it keeps its memory.
#pragma once

#include "engine/bind/binding.hpp"
#include "request/request.hpp"

namespace gpol::engine {

class UpdateJudge;

class BoundRequest {
 public:
  BoundRequest() = default;
  BoundRequest(const BoundRequest&) = delete;
  BoundRequest& operator=(const BoundRequest&) = delete;
  ~BoundRequest() = default;

  // Call bind() after any change.
  [[nodiscard]] Request& request() { return request_; }
  [[nodiscard]] const Request& request() const { return request_; }

  // `policy` must outlive the binding. What is wrong with the request shows in its decision: an
  // unknown partition or a bad site option rejects it, and a bad fact gives the verdict `error`.
  // Left unset, `user` is empty, `actor` is the user, `event` is "submit" and `array_tasks` is 1.
  void bind(const Policy& policy);

  // Enough if only numbers have changed since bind(), and none that the host alone sets.
  void bind_numbers();

  // Null until it is bound.
  [[nodiscard]] const Policy* policy() const { return binding_.policy; }

  // For the engine alone.
  [[nodiscard]] const Binding& binding() const { return binding_; }

 private:
  Binding binding_;  // first, as deciding reads nothing else
  Request request_;
  std::shared_ptr<UpdateJudge> update_;  // made for the first update
};

}  // namespace gpol::engine
