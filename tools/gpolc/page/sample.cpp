#include "page/sample.hpp"

#include "command.hpp"
#include "decide/test_request.hpp"
#include "support/calendar.hpp"

namespace gpol::page {

void decide_sample(const engine::Policy& policy, const ir::Test& test, engine::BoundRequest& bound,
                   engine::Decision& decision) {
  Request& request = bound.request();
  if (const auto obstacle = cli::read_test(policy, test, request)) {
    throw cli::Failure(policy.sources().location(test.span) +
                       ": this test cannot be run: " + *obstacle);
  }
  if (!request.has(Field::now)) request.set_number(Field::now, local_time());
  bound.bind(policy);
  decision.decide(bound);
}

}  // namespace gpol::page
