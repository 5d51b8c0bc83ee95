#include "analysis/shrink.hpp"

#include <charconv>
#include <cstdlib>

#include "support/calendar.hpp"

namespace gpol::analysis {
namespace {

constexpr int kRounds = 4;
constexpr std::int64_t kGiB = 1024;
constexpr std::int64_t kHour = 60;

class Shrinker {
 public:
  Shrinker(Job& job, const std::function<bool(const Job&)>& keeps) : job_(job), keeps_(keeps) {}

  void drop_options() {
    const Job start = job_;
    attempt([](Job& job) { job.previous.clear(); });
    // The later fields are the rarer ones.
    for (auto i = static_cast<std::uint32_t>(kFields.size()); i-- > 0;) drop(Field{i});
    for (const auto settings : {&Job::options, &Job::facts}) {
      for (const auto& setting : start.*settings) {
        attempt([&](Job& job) { (job.*settings).erase(setting.first); });
      }
    }
  }

  void simplify_values() {
    const Job start = job_;
    for (const auto& number : start.numbers) simplify_number(number.first);
    for (const auto& text : start.texts) {
      const Field field = text.first;
      if (field == Field::event) continue;
      attempt([&](Job& job) { job.texts[field] = field == Field::user ? "ana" : "other"; });
    }
    for (const auto& [field, items] : start.lists) {
      for (std::size_t i = 0; i < items.size(); ++i) simplify_item(field, i);
    }
    for (const auto settings : {&Job::options, &Job::facts}) {
      for (const auto& setting : start.*settings) {
        const std::string& text = setting.second;
        std::int64_t number = 0;
        const char* const end = text.data() + text.size();
        if (text.empty() || std::from_chars(text.data(), end, number).ptr != end) continue;
        approach(0, number, 1, [&](Job& job, std::int64_t value) {
          (job.*settings)[setting.first] = std::to_string(value);
        });
      }
    }
  }

 private:
  using Setter = std::function<void(Job&, std::int64_t)>;

  // True if the job has the change afterwards.
  bool attempt(const std::function<void(Job&)>& change) {
    Job changed = job_;
    change(changed);
    if (changed != job_ && !keeps_(changed)) return false;
    job_ = std::move(changed);
    return true;
  }

  void drop(Field field) {
    attempt([&](Job& job) {
      job.texts.erase(field);
      job.lists.erase(field);
      if (job.numbers.erase(field) == 0) return;
      if (field == Field::nodes) job.numbers.erase(Field::max_nodes);
      if (field == Field::max_nodes) job.numbers[field] = job.numbers[Field::nodes];
    });
    if (!job_.lists.contains(field)) return;
    for (auto i = std::ssize(job_.lists[field]); i-- > 0 && job_.lists[field].size() > 1;) {
      attempt([&](Job& job) { job.lists[field].erase(job.lists[field].begin() + i); });
    }
  }

  void simplify_item(Field field, std::size_t position) {
    if (field != Field::partitions) {
      attempt([&](Job& job) { job.lists[field][position].name = "other"; });
    }
    approach(1, job_.lists[field][position].count, 1,
             [&](Job& job, std::int64_t count) { job.lists[field][position].count = count; });
  }

  // Moves a number that is kept towards `target`, in multiples of `step`. False if it is left as
  // none of those.
  bool approach(std::int64_t target, std::int64_t from, std::int64_t step, const Setter& set) {
    const auto works = [&](std::int64_t steps) {
      return attempt([&](Job& job) { set(job, steps * step); });
    };
    std::int64_t bad = target / step;
    if (works(bad)) return true;
    std::int64_t good = from / step;
    if (!works(good)) {
      ++good;
      if (!works(good)) return false;
    }
    while (std::abs(good - bad) > 1) {
      const std::int64_t middle = bad + ((good - bad) / 2);
      (works(middle) ? good : bad) = middle;
    }
    return true;
  }

  // Its weekday and its time of day may be what matters.
  void simplify_date(std::int64_t from, const Setter& set) {
    const std::int64_t today = midnight_of(local_time());
    for (const std::int64_t minute : {std::int64_t{0}, from % kMinutesPerDay}) {
      const Setter at_minute = [&](Job& job, std::int64_t day) { set(job, day + minute); };
      for (std::int64_t day = 0; day < std::ssize(kWeekdays); ++day) {
        if (attempt([&](Job& job) { at_minute(job, today + day * kMinutesPerDay); })) return;
      }
      if (approach(today, from, kMinutesPerDay, at_minute)) return;
    }
  }

  void simplify_number(Field field) {
    const FieldInfo& about = info(field);
    const std::int64_t from = job_.numbers[field];
    if (about.kind == SlotKind::Flag || about.kind == SlotKind::Maybe) return;
    const bool fixed_nodes = job_.numbers.contains(Field::nodes) &&
                             job_.numbers[Field::nodes] == job_.numbers[Field::max_nodes];
    if (field == Field::max_nodes && fixed_nodes) return;
    const Setter set = [&](Job& job, std::int64_t value) {
      job.numbers[field] = value;
      if (field == Field::nodes && fixed_nodes) job.numbers[Field::max_nodes] = value;
    };
    const std::int64_t round = about.unit == "time"               ? kHour
                               : about.unit.starts_with("memory") ? kGiB
                                                                  : 1;
    if (about.kind == SlotKind::Date) {
      simplify_date(from, set);
    } else if (field == Field::nice) {
      approach(kNiceOffset, from, 1, set);
    } else if (field == Field::het_index) {
      approach(0, from, 1, set);
    } else if (round == 1) {
      // Counts often work only as a multiple of something, which halving would miss.
      for (const std::int64_t small : {1, 2, 3, 4}) {
        if (attempt([&](Job& job) { set(job, small); })) return;
      }
      approach(1, from, 1, set);
    } else if (!approach(round, from, round, set) && from != kUnlimited) {
      approach(1, from, 1, set);
    }
  }

  Job& job_;
  const std::function<bool(const Job&)>& keeps_;
};

}  // namespace

std::size_t intricacy(const Job& job) {
  const auto has = [&](Field field) { return job.numbers.count(field); };
  const std::size_t options = job.numbers.size() - has(Field::max_nodes) + job.texts.size() +
                              job.lists.size() - job.lists.count(Field::partitions) +
                              job.options.size() + job.facts.size();
  return (2 * options) + has(Field::nodes) + has(Field::tasks) + has(Field::exclusive);
}

Job shrink(Job job, const std::function<bool(const Job&)>& keeps) {
  Shrinker shrinker(job, keeps);
  for (int round = 0; round < kRounds; ++round) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the shrinker changes `job`.
    const Job before = job;
    shrinker.drop_options();
    shrinker.simplify_values();
    if (job == before) break;
  }
  return job;
}

}  // namespace gpol::analysis
