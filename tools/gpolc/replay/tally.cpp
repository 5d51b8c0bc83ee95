#include "replay/tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gpol::cli {
namespace {

// The bound leaves room for a hundred thousand million jobs.
Wide in_billionths(Fraction amount, std::int64_t times) {
  const double scaled = amount.approximate() * static_cast<double>(times) * 1e9;
  const double rounded = scaled + (scaled < 0 ? -0.5 : 0.5);
  // A conversion to 64 bits is one instruction, and one to 128 a call.
  if (std::abs(rounded) < 1e18) return static_cast<std::int64_t>(rounded);
  return static_cast<Wide>(std::clamp(rounded, -1e27, 1e27));
}

template <typename Entry>
std::vector<const typename ByName<Entry>::Named*> rank_by(const ByName<Entry>& table,
                                                          std::int64_t Entry::* size) {
  std::vector<const typename ByName<Entry>::Named*> rows;
  for (const auto& row : table) {
    if (row.second.*size > 0) rows.push_back(&row);
  }
  std::ranges::sort(rows, [size](const auto* a, const auto* b) {
    return std::tie(b->second.*size, a->first) < std::tie(a->second.*size, b->first);
  });
  return rows;
}

}  // namespace

void JobGroup::add(const JobGroup& other) {
  jobs += other.jobs;
  examples.insert(examples.end(), other.examples.begin(), other.examples.end());
  std::ranges::sort(examples, {}, &JobExample::line);
  examples.resize(std::min(examples.size(), kExamples));
}

std::vector<const ByName<JobGroup>::Named*> ranked(const ByName<JobGroup>& groups) {
  return rank_by(groups, &JobGroup::jobs);
}

std::vector<const ByName<JobShare>::Named*> ranked(const ByName<JobShare>& shares,
                                                   std::size_t most) {
  auto rows = rank_by(shares, &JobShare::affected);
  rows.resize(std::min(rows.size(), most));
  return rows;
}

void ChargeTotal::count(const engine::Quote& quote, std::int64_t array_tasks) {
  if (quote.kind == engine::Quote::Kind::NoAmount) ++without_amount;
  if (quote.kind != engine::Quote::Kind::Amount) return;
  ++jobs;
  const Wide low = in_billionths(quote.least, array_tasks);
  least += low;
  most += quote.most == quote.least ? low : in_billionths(quote.most, array_tasks);
}

void ChargeTotal::add(const ChargeTotal& other) {
  least += other.least;
  most += other.most;
  jobs += other.jobs;
  without_amount += other.without_amount;
}

std::string format_billionths(Wide amount) {
  const Wide millionths = ((amount < 0 ? -amount : amount) + 500) / 1000;
  std::string text =
      fmt::format("{}{}.{:06}", amount < 0 && millionths > 0 ? "-" : "",
                  to_string(millionths / 1'000'000), static_cast<int>(millionths % 1'000'000));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

void PolicyTally::add(const PolicyTally& other) {
  accepted += other.accepted;
  rejected += other.rejected;
  errors.add(other.errors);
  rejections.add(other.rejections);
  warnings.add(other.warnings);
  charges.resize(std::max(charges.size(), other.charges.size()));
  for (std::size_t i = 0; i < other.charges.size(); ++i) charges[i].add(other.charges[i]);
}

void ChangeTally::add(const ChangeTally& other) {
  newly_rejected.add(other.newly_rejected);
  newly_accepted.add(other.newly_accepted);
  edited.add(other.edited);
  repriced.add(other.repriced);
  newly_rejected_by_rule.add(other.newly_rejected_by_rule);
  newly_accepted_by_rule.add(other.newly_accepted_by_rule);
  jobs += other.jobs;
}

void ReplayTally::add(const ReplayTally& other) {
  current.add(other.current);
  old.add(other.old);
  changes.add(other.changes);
  skipped.add(other.skipped);
  steps += other.steps;
  with_submit_line += other.with_submit_line;
  with_unread_date += other.with_unread_date;
  without_contents += other.without_contents;
  users.add(other.users);
  accounts.add(other.accounts);
  states.add(other.states);
}

}  // namespace gpol::cli
