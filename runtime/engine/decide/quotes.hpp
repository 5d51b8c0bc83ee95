// Adds a decision's charge events up into quotes.
#pragma once

#include <optional>
#include <span>

#include "engine/decide/outcome.hpp"
#include "engine/quote.hpp"

namespace gpol::engine {

// Both are empty on overflow.
std::optional<Quote> quote_on(const Outcome& outcome, const Trial& trial, std::uint32_t charge);
std::optional<Quote> quote_for_job(const Outcome& outcome, std::uint32_t charge);

void widen(std::optional<Quote>& range, const Quote& quote);

bool sum_may_overflow(std::span<const ir::Event> charges);

}  // namespace gpol::engine
