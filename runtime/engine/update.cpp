#include "engine/update.hpp"

#include "engine/decide/changes.hpp"
#include "engine/decide/walk.hpp"
#include "request/derived.hpp"
#include "request/passed_fields.hpp"

namespace gpol::engine {
namespace {

// Without the job before it, so many fields are left out in every combination.
constexpr std::size_t kMostFieldsLeftOut = 5;

void copy_field(const Request& from, Field field, Request& to) {
  to.unset(field);
  if (!from.has(field)) return;
  if (is_list(info(field).kind)) {
    for (const Counted& item : from.items(field)) to.append_item(field, item.name);
  } else if (is_text(info(field).kind)) {
    to.set_text(field, from.text(field));
  } else {
    to.set_number(field, from.number(field));
  }
}

// The first that holds the job, or else the first that has placed it.
Trial* best_trial(std::span<Trial> trials) {
  Trial* best = nullptr;
  for (Trial& trial : trials) {
    if (!trial.is_placed()) continue;
    if (trial.fit() == Fit::Fits) return &trial;
    if (best == nullptr) best = &trial;
  }
  return best;
}

// Those that edits, routes or narrowing can give a job.
FieldSet written_fields(const PolicyTables& tables) {
  FieldSet written = tables.edited;
  for (const Field field : {Field::partitions, Field::exclude, Field::gpu_type, Field::nodes,
                            Field::max_nodes, Field::use_min_nodes}) {
    written.set(index(field));
  }
  return written;
}

}  // namespace

void UpdateJudge::complete(Binding& update) {
  const Request& request = *update.first.request;
  update.is_fixed = request.as_it_stands;
  update.is_excused_within_invariants = true;
  if (update.verdict != Verdict::Accept) return;
  excuses_.assign(update.size, {});
  if (request.previous) {
    compare_with_previous(update);
  } else if (!request.as_it_stands && update.size == 1) {
    excuse_own_work(update);
  }
  for (std::uint32_t i = 0; i < update.size; ++i) {
    if (excuses_[i].pairs.empty()) continue;
    update.component(i).excuses = &excuses_[i];
    update.component(i).fused = nullptr;
  }
}

Verdict UpdateJudge::decide_other(const Binding& update) {
  other_.bind(*update.policy);
  decide(other_.binding(), outcome_, scratch_);
  return outcome_.verdict;
}

void UpdateJudge::compare_with_previous(Binding& update) {
  const Request& after = *update.first.request;
  Request& before = other_.request() = *after.previous;
  for (const Field field : kSharedFields) {
    if (field != Field::env || !before.has(field)) copy_field(after, field, before);
  }
  copy_field(after, Field::default_account, before);
  before.facts = after.facts;
  before.previous.reset();
  before.as_it_stands = true;
  decide_other(update);

  const Binding& earlier = other_.binding();
  bool changes_nothing = earlier.size == update.size;
  for (std::uint32_t i = 0; i < std::min(earlier.size, update.size); ++i) {
    const Request& was = *earlier.component(i).request;
    const Request& is = *update.component(i).request;
    const FieldSet changed = differences(was, is);
    changes_nothing = changes_nothing && changed.none() && was.other_options == is.other_options;
    if (update.program->previous_slot != 0) write_previous(update, i);
    if (was.site_options != is.site_options) {
      changes_nothing = false;
      continue;
    }
    for (const Trial& trial : outcome_.components[i].trials) {
      for (const ir::Event& event : outcome_.events_in(trial.events)) {
        if (event.kind != ir::EventKind::Deny) continue;
        const ir::Rule& rule = update.program->rules[event.id];
        if (!rule.judges_updates && (rule.watched & changed).none()) {
          excuses_[i].pairs.emplace(event.id, trial.candidate);
        }
      }
    }
  }
  if (!changes_nothing) return;
  update.is_fixed = true;
  update.is_excused_within_invariants = false;
  for (Excuses& excuses : excuses_) excuses.pairs = {{Excuses::kEvery, Excuses::kEvery}};
}

void UpdateJudge::write_previous(Binding& update, std::uint32_t position) {
  namespace slots = ir::previous_slots;
  const Request& was = *other_.binding().component(position).request;
  std::int64_t* const frame = &update.component(position).frame[update.program->previous_slot];
  std::int64_t* const fields = frame + slots::kFirstField;
  const auto text = [&](const Request& of, Field field) {
    return of.has(field) ? update.symbols.intern(of.text(field)) : kUnset;
  };
  frame[slots::kKnown] = 1;
  std::ranges::copy_n(other_.binding().component(position).frame.begin(), kFields.size(), fields);
  for (const Field field : {Field::qos, Field::account, Field::reservation})
    fields[index(field)] = text(was, field);
  const Request& first = other_.request();
  if (!was.has(Field::account)) {
    fields[index(Field::account)] =
        text(first, first.has(Field::account) ? Field::account : Field::default_account);
  }
  fields[index(Field::user)] = update.symbols.intern(first.text(Field::user));
  for (const Field field : {Field::partitions, Field::licenses, Field::gres, Field::groups}) {
    update.entries.clear();
    for (const Counted& item : (field == Field::groups ? first : was).items(field)) {
      update.entries.push_back({update.symbols.intern(item.name),
                                std::clamp<std::int64_t>(item.count, 0, ir::kMaxInput)});
    }
    fields[index(field)] = update.symbols.intern(update.entries);
  }
  fields[index(Field::gpu_type)] = kUnset;

  Trial* const trial = best_trial(outcome_.components[position].trials);
  if (trial == nullptr) return;
  CandidateEvaluator(outcome_, scratch_, position).complete(*trial);
  frame[slots::kIsPlaced] = 1;
  std::copy_n(trial->placed, kPlaced.size(), frame + slots::kFirstPlaced);
  if ((*trial)[Placed::held_gpus] > 0) {
    fields[index(Field::gpu_type)] =
        outcome_.candidate(*trial).constants[index(Constant::gpu_type)];
  }
}

// The job before it is not known. An option is the policy's own work if a job without it would be
// given just this one.
void UpdateJudge::excuse_own_work(const Binding& update) {
  const std::vector<ir::Rule>& rules = update.program->rules;
  FieldSet asked;
  for (const ir::Rule& rule : rules) {
    if (rule.mode == ir::Mode::Deny && !rule.judges_updates) asked |= rule.asked;
  }
  asked &= written_fields(*update.tables);
  std::vector<std::uint32_t> suspects;
  for (std::uint32_t i = 0; i < kFields.size() && suspects.size() < kMostFieldsLeftOut; ++i) {
    if (asked[i] && update.first.request->has(Field{i})) suspects.push_back(i);
  }
  for (unsigned subset = (1U << suspects.size()) - 1; subset > 0; --subset) {
    FieldSet left_out;
    for (std::size_t i = 0; i < suspects.size(); ++i)
      left_out[suspects[i]] = (subset >> i & 1U) != 0;
    if (!is_own_work(update, left_out)) continue;
    for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
      if (!rules[rule].judges_updates && (rules[rule].asked & left_out).any()) {
        excuses_[0].pairs.emplace(rule, Excuses::kEvery);
      }
    }
    return;
  }
}

bool UpdateJudge::is_own_work(const Binding& update, const FieldSet& fields) {
  Request& job = other_.request() = *update.first.request;
  job.unset(Field::event);
  for (std::uint32_t i = 0; i < kFields.size(); ++i) {
    if (!fields[i]) continue;
    job.unset(Field{i});
    readers::slurm::drop_passed_option(job, Field{i});
  }
  if (!job.has(Field::nodes)) job.unset(Field::max_nodes);
  if (readers::rederive(job) || decide_other(update) != Verdict::Accept) return false;
  add_details(outcome_, scratch_);
  CandidateEvaluator evaluator(outcome_, scratch_, 0);
  apply_changes(evaluator, job);
  const FieldSet changed = differences(job, *update.first.request);
  for (std::uint32_t i = 0; i < kFields.size(); ++i) {
    const bool is_option = kFields[i].view == View::Request || kFields[i].view == View::Both;
    if (changed[i] && is_option && Field{i} != Field::env && Field{i} != Field::admin_comment)
      return false;
  }
  return true;
}

}  // namespace gpol::engine
