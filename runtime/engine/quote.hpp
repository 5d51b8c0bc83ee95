#pragma once

#include "ir/statement.hpp"
#include "schema/fraction.hpp"

namespace gpol::engine {

// What a charge comes to, for one array task, over the candidates that passed.
struct Quote {
  enum class Kind {
    Absent,    // no such candidate charges it
    NoAmount,  // it depends on a time that has no limit
    Amount,
  };
  Kind kind = Kind::Absent;
  Fraction least;
  Fraction most;
};

// What one Charge event comes to.
inline Quote quote_of(const ir::Event& charge) {
  if (charge.b == 0) return {Quote::Kind::NoAmount};
  const Fraction amount = Fraction::of(charge.a, charge.b);
  return {Quote::Kind::Amount, amount, amount};
}

}  // namespace gpol::engine
