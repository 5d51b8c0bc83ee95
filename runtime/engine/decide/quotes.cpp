// Adds a decision's charge events up into quotes.
#include <algorithm>
#include <bit>

#include "engine/decide/deliberation.hpp"
#include "engine/report/placement.hpp"

namespace gpol::engine {
namespace {

// An absent charge counts as 0, and one without an amount takes the amount from the result.
Quote::Kind joint_kind(const Quote& a, const Quote& b) {
  if (a.kind == Quote::Kind::NoAmount || b.kind == Quote::Kind::NoAmount) {
    return Quote::Kind::NoAmount;
  }
  return std::max(a.kind, b.kind);
}

std::optional<Quote> sum_of_quotes(const Quote& a, const Quote& b) {
  if (a.kind == Quote::Kind::Absent) return b;
  const std::optional<Fraction> least = add(a.least, b.least);
  const std::optional<Fraction> most = add(a.most, b.most);
  if (!least || !most) return std::nullopt;
  return Quote{joint_kind(a, b), *least, *most};
}

int bits_of_magnitude(Wide value) {
  if (value < 0) value = ~value;
  const auto high = static_cast<std::uint64_t>(value >> 64);
  return static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                    : std::bit_width(static_cast<std::uint64_t>(value)));
}

std::optional<Quote> quote_in(const ir::Program& program, std::span<const ir::Event> events,
                              std::uint32_t charge) {
  std::optional<Quote> total = Quote{};
  for (const ir::Event& event : events) {
    if (event.kind != ir::EventKind::Charge) continue;
    if (program.charge_terms[event.id].charge != charge) continue;
    total = sum_of_quotes(*total, quote_of(event));
    if (!total) break;
  }
  return total;
}

void widen(std::optional<Quote>& range, const Quote& quote) {
  range = !range ? quote
                 : Quote{joint_kind(*range, quote), std::min(range->least, quote.least),
                         std::max(range->most, quote.most)};
}

std::optional<Quote> quote_over(const Deliberation& state, const Ruling& ruling,
                                std::uint32_t charge) {
  std::optional<Quote> range;
  for (const Trial& trial : ruling.trials) {
    if (trial.outcome != Outcome::Passed) continue;
    const std::optional<Quote> quote = quote_on(state, trial, charge);
    if (!quote) return std::nullopt;
    widen(range, *quote);
  }
  return range;
}

// A shortcut takes no charges that could overflow.
Quote glimpsed_quote(const Deliberation& state, std::uint32_t charge) {
  std::optional<Quote> range;
  const ir::Event* begin = state.glimpse.events.data();
  for (const ir::Event* end : std::span(state.glimpse.ends).first(state.glimpse.passed)) {
    widen(range, *quote_in(*state.program, {begin, end}, charge));
    begin = end;
  }
  return *range;
}

}  // namespace

std::optional<Quote> quote_on(const Deliberation& state, const Trial& trial, std::uint32_t charge) {
  return quote_in(*state.program, state.events_in(trial.events), charge);
}

bool sum_may_overflow(std::span<const ir::Event> charges) {
  int numerator_bits = 0;
  int denominator_bits = 0;
  for (const ir::Event& event : charges) {
    numerator_bits = std::max(numerator_bits, bits_of_magnitude(event.a));
    denominator_bits = std::min(denominator_bits + bits_of_magnitude(event.b) + 1, 128);
  }
  return numerator_bits + denominator_bits > 126;
}

bool add_up_charges(Deliberation& state) {
  state.quotes.assign(state.program->charges.size(), {});
  if (state.verdict != Verdict::Accept) return true;
  for (std::uint32_t charge = 0; charge < state.quotes.size(); ++charge) {
    if (!state.walked) {
      state.quotes[charge] = glimpsed_quote(state, charge);
      continue;
    }
    for (const Ruling& ruling : state.all_rulings()) {
      std::optional<Quote> quote = quote_over(state, ruling, charge);
      if (quote) quote = sum_of_quotes(state.quotes[charge], *quote);
      if (!quote) return false;
      state.quotes[charge] = *quote;
    }
  }
  return true;
}

}  // namespace gpol::engine
