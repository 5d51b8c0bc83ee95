#include "engine/decide/quotes.hpp"

#include <algorithm>
#include <bit>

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

std::optional<Quote> quote_over(const Outcome& outcome, const ComponentOutcome& result,
                                std::uint32_t charge) {
  std::optional<Quote> range;
  if (outcome.tables->hard_limits && outcome.tables->has_charges) {
    const auto component = static_cast<std::size_t>(&result - outcome.components.data());
    range = outcome.other_quotes[component * outcome.program->charges.size() + charge];
  }
  for (const Trial& trial : result.trials) {
    if (trial.status != TrialStatus::Passed) continue;
    const std::optional<Quote> quote = quote_on(outcome, trial, charge);
    if (!quote) return std::nullopt;
    widen(range, *quote);
  }
  return range;
}

}  // namespace

void widen(std::optional<Quote>& range, const Quote& quote) {
  range = !range ? quote
                 : Quote{joint_kind(*range, quote), std::min(range->least, quote.least),
                         std::max(range->most, quote.most)};
}

std::optional<Quote> quote_on(const Outcome& outcome, const Trial& trial, std::uint32_t charge) {
  return quote_in(*outcome.program, outcome.events_in(trial.events), charge);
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

std::optional<Quote> quote_for_job(const Outcome& outcome, std::uint32_t charge) {
  std::optional<Quote> total = Quote{};
  if (outcome.verdict != Verdict::Accept) return total;
  for (const ComponentOutcome& result : outcome.all_components()) {
    const std::optional<Quote> quote = quote_over(outcome, result, charge);
    total = total && quote ? sum_of_quotes(*total, *quote) : std::nullopt;
  }
  return total;
}

}  // namespace gpol::engine
