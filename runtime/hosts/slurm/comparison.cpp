#include "hosts/slurm/comparison.hpp"

#include <utility>

#include "engine/report/json_writer.hpp"
#include "hosts/slurm/drift.hpp"
#include "hosts/slurm/update.hpp"

namespace gpol::slurm {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kLongestHold{60};

struct LastJob {
  LastJob() = default;
  LastJob(const LastJob&) = delete;
  LastJob& operator=(const LastJob&) = delete;
  ~LastJob() { Comparison::end_last_job(); }

  std::weak_ptr<Comparison> comparison;
  std::uint64_t number = 0;
};

thread_local LastJob last_job;

}  // namespace

void Comparison::hold(Job job) {
  const std::scoped_lock lock(mutex_);
  job.since = Clock::now();
  held_.emplace(++count_, std::move(job));
  last_job.comparison = weak_from_this();
  last_job.number = count_;
}

void Comparison::accept_last_job(const void* descriptor, void* record,
                                 const char* message) noexcept {
  const std::shared_ptr<Comparison> comparison = std::exchange(last_job.comparison, {}).lock();
  try {
    if (comparison) comparison->accept(last_job.number, descriptor, record, message);
  } catch (...) {
    comparison->controller_.host.log(true, "lost 1 line of the decision log: out of memory");
  }
}

void Comparison::end_last_job() noexcept {
  const std::shared_ptr<Comparison> comparison = std::exchange(last_job.comparison, {}).lock();
  if (!comparison) return;
  try {
    const std::scoped_lock lock(comparison->mutex_);
    comparison->refuse(last_job.number);
  } catch (...) {
    return;  // it is still held, and expire() tries again
  }
}

void Comparison::expire() {
  std::unique_lock lock(mutex_);
  if (held_.empty()) return;
  Clock::time_point over = Clock::now();
  if (controller_.host.wait_for_plugins != nullptr) {
    lock.unlock();
    controller_.host.wait_for_plugins();
    lock.lock();
  } else {
    over -= kLongestHold;
  }
  while (!held_.empty() && held_.begin()->second.since < over) refuse(held_.begin()->first);
}

void Comparison::end_all() {
  const std::scoped_lock lock(mutex_);
  while (!held_.empty()) refuse(held_.begin()->first);
}

void Comparison::refuse(std::uint64_t number) {
  const auto found = held_.find(number);
  if (found == held_.end()) return;
  log_.add(found->second.line + R"(,"old":{"verdict":"reject"}})");
  held_.erase(found);
}

void Comparison::accept(std::uint64_t number, const void* descriptor, void* record,
                        const char* message) {
  std::unique_lock lock(mutex_);
  const auto found = held_.find(number);
  if (found == held_.end()) {
    controller_.log("the old filter accepted a job so late that the decision log has it as refused",
                    true);
    return;
  }
  if (found->second.descriptor != descriptor) {
    refuse(number);
    return;
  }
  const Job job = std::move(held_.extract(found).mapped());
  lock.unlock();
  const std::optional<std::string> left = describe(job, record);
  if (!left) return;
  engine::JsonWriter json;
  json.key("old").open('{').key("verdict").text("accept").raw(*left);
  if (message != nullptr) json.key("message").text(message);
  log_.add(job.line + "," + json.close('}').close('}').take());
}

std::optional<std::string> Comparison::describe(const Job& job, void* record) const {
  Descriptor left = controller_.read(job.descriptor, true);
  if (record == nullptr) return job.sent->describe_foreign(left);

  const gpol_slurm_host& host = controller_.host;
  std::uint32_t id = 0;
  const std::unique_ptr<void, void (*)(void*)> copy(host.copy_job(record, &id), host.free_job);
  if (!copy) return std::nullopt;
  Descriptor before = controller_.read(copy.get(), true);
  const bool started = host.has_started(record);
  readers::slurm::TextPool texts;
  before.exc_nodes = without_lost_hosts(controller_, before.exc_nodes, {}, texts);
  spell_out_resources(left, &before, controller_.release, texts);
  add_implied_changes(controller_, copy.get(), before, started, left);
  const Update update(before, left, started, controller_.release);
  if (!job.checked && job.sent->is_same(update.job_after())) return std::nullopt;
  return job.sent->describe_foreign(update.job_after());
}

}  // namespace gpol::slurm
