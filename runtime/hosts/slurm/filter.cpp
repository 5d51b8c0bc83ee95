// Decides submissions and updates: the functions of gpol/slurm.h.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>

#include "hosts/slurm/job_path.hpp"
#include "hosts/slurm/log_line.hpp"
#include "hosts/slurm/update.hpp"
#include "hosts/slurm/watcher.hpp"
#include "support/text.hpp"

namespace gpol::slurm {
namespace {

// One call of a hook, with the watcher's mutex held. In shadow mode it works out the same answer
// for the decision log, and leaves the job alone.
class Call {
 public:
  Call(const Controller& controller, JobCheck* check, bool shadow, DecisionLog& log,
       Comparison& comparison)
      : controller_(controller),
        check_(check),
        shadow_(shadow),
        log_(log),
        comparison_(comparison) {}

  Answer submit(void* original, uid_t sender) {
    if (check_ == nullptr) return without_policy(controller_.read(original, false), sender);
    Descriptor job = read(original);
    check_->begin(job, sender, false);
    if (spell_out_resources(job, nullptr, controller_.release, check_->texts)) store(job, original);
    if (check_->logs()) [[unlikely]]
      note_sent(job, original);
    check_->decide(job);
    if (const std::optional<Answer> answer = check_->conclude(shadow_)) return end(*answer, job);
    std::string_view message = check_->apply(job);
    if (job.prefer != nullptr) message = check_preference(job, message);
    if ((job.bitflags & Descriptor::kSpreadJob) != 0 && check_->cluster().hard_limits) {
      job.bitflags &= ~Descriptor::kSpreadJob;
      message = with_warning(message, "--spread-job is ignored, since it can pass a node limit");
    }
    // The job of srun or salloc gets its environment from them, and not from the controller.
    if (job.script == nullptr && job.environment == nullptr) check_->variables.clear();
    if (shadow_) return end({}, job);
    const Answer answer = end({0, message}, job);
    controller_.write(job, original);
    if (job.spank_job_env_size > 0 || job.array_inx != nullptr || job.job_size_str != nullptr ||
        is_set(job.het_job_offset) || is_set(job.ntasks_per_tres) || job.has_rare_members) {
      add_notes(original);
    }
    return answer;
  }

  [[gnu::cold]] Answer modify(void* original, void* record, uid_t sender) {
    const gpol_slurm_host& host = controller_.host;
    Descriptor changes = read(original);
    const bool started = host.has_started(record);
    const FieldSet rare = check_ != nullptr ? check_->rare_fields() : FieldSet();
    const bool recounts = !started && recounts_tasks(changes, controller_.release);
    if (!recounts && !concerns_policy(changes, started, rare) && !compares()) return {};
    const std::unique_ptr<void, void (*)(void*)> copy(host.copy_job(record, &id_), host.free_job);
    Descriptor job = copy ? read(copy.get()) : Descriptor{};
    if (recounts) add_recount(job, changes);
    const bool concerns = concerns_policy(changes, started, rare);
    if (!concerns && !(copy && compares())) return {};
    if (!copy) {
      controller_.log(fmt::format("this controller cannot copy a job's record, so an update by "
                                  "uid {} cannot be checked: rule gpol.update",
                                  sender),
                      true);
      if (shadow_) return {};
      return {host.error_code("not_supported"),
              "this job cannot be changed; cancel it and submit it again"};
    }
    if (check_ == nullptr) return without_policy(job, sender);
    check_->begin(job, sender, true);
    // A waiting job may exclude hosts that have gone since, which the policy may not know either.
    job.exc_nodes = without_lost_hosts(controller_, job.exc_nodes, {}, check_->texts);
    if (spell_out_resources(changes, &job, controller_.release, check_->texts)) {
      store(changes, original);
    }
    add_implied_changes(controller_, copy.get(), job, started, changes);
    const Update update(job, changes, started, controller_.release);
    const Descriptor asked = update.job_after();
    if (check_->logs()) note_sent(asked, original);
    if (!concerns) return pass_unchecked(update);
    if (started) return end(modify_started(update), asked);

    check_->set_previous(update.job_before());
    check_->decide(asked);
    // The job's note could not follow, so later updates would be checked without the list.
    if (changes.job_size_str != nullptr && (!shadow_ || check_->logs())) {
      check_->record();
      return end(
          refuse_update("a list of node counts can only be submitted; give a count or a range"),
          asked);
    }
    if (const std::optional<Answer> answer = check_->conclude(shadow_)) return end(*answer, asked);
    Descriptor edited = asked;
    const std::string_view message = check_->apply(edited);
    add_changes(asked, edited, changes);
    const Answer answer =
        end(finish_update(job, edited, changes).value_or(Answer{0, message}), edited);
    if (!shadow_ && answer.code == 0) controller_.write(changes, original);
    return answer;
  }

 private:
  [[nodiscard]] Descriptor read(const void* job) const {
    return controller_.read(job, check_ != nullptr && check_->needs_rare_members());
  }

  [[gnu::cold]] void store(Descriptor& job, void* original) const {
    if (shadow_) return;
    controller_.write(job, original);
    job = read(original);
  }

  [[gnu::cold]] void add_notes(void* original) const {
    note_for_updates(controller_, read(original), check_->rare_fields(), original);
    if (controller_.host.set_environment == nullptr) return;
    for (const std::string& variable : check_->variables) {
      controller_.host.set_environment(original, variable.c_str());
    }
  }

  [[nodiscard]] bool compares() const {
    return shadow_ && controller_.has_gpol_after && check_ != nullptr && check_->logs();
  }

  [[gnu::cold]] void note_sent(const Descriptor& job, const void* original) {
    if (!compares()) return;
    sent_ = std::make_unique<SentJob>(controller_, job, check_->site_options(),
                                      check_->logs_contents());
    original_ = original;
  }

  // Gives the answer that Slurm is to get. `left` is the job as gpol leaves it.
  Answer end(Answer answer, const Descriptor& left) {
    if (check_->logs()) [[unlikely]]
      end_line(answer.code == 0, left);
    return shadow_ ? Answer{} : answer;
  }

  [[gnu::cold]] void end_line(bool accepted, const Descriptor& left, bool checked = true) {
    std::string line = std::move(check_->line);
    add_ending(line, {.shadow = shadow_, .accepted = accepted, .job = id_, .reason = reason_});
    if (!sent_) {
      log_.add(line + "}");
      return;
    }
    if (accepted) line += R"(,"left":{)" + sent_->describe(left, check_->variables) + "}";
    comparison_.hold({std::move(line), std::move(sent_), original_, checked});
  }

  // The old filter may still refuse or edit such an update.
  Answer pass_unchecked(const Update& update) {
    check_->set_previous(update.job_before());
    check_->record_unchecked(update.job_after());
    end_line(true, update.job_after(), false);
    return {};
  }

  [[gnu::cold]] [[nodiscard]] Answer without_policy(const Descriptor& job, uid_t sender) const {
    if (shadow_) return {};
    const uid_t owner = is_set(job.user_id) ? job.user_id : sender;
    controller_.log(fmt::format("rejected a job of {} (uid {}): rule gpol.no_policy",
                                printable(Identities().find(owner).user), owner));
    return {-1,
            "the site's job policy could not be loaded, so no job can be taken; please tell the "
            "administrators, who will find the cause in the controller's log"};
  }

  // Gives a refusal unless `changes` can be made to turn `job` into `edited` safely.
  std::optional<Answer> finish_update(const Descriptor& job, const Descriptor& edited,
                                      Descriptor& changes) {
    const SlurmRelease release = controller_.release;
    if (moves_max_nodes(job, changes)) {
      return refuse_update(
          "Slurm could spread the new tasks over too many nodes; set NumNodes first, in an update "
          "of its own");
    }
    Descriptor taken = changes;
    spell_out_resources(taken, &job, release, check_->texts);
    if (const auto lost =
            check_->lost_edit(edited, Update(job, taken, false, release).job_after())) {
      return refuse_update(check_->texts.next() = fmt::format(
                               "the site's policy edits the job's {} in a way that an update "
                               "cannot; cancel the job and submit it again",
                               info(*lost).name));
    }
    if (check_->cluster().hard_limits) {
      if (const char* effect = unforeseeable_effect(check_->cluster(), job, changes)) {
        return refuse_update(check_->texts.next() =
                                 fmt::format("{}; cancel the job and submit it again", effect));
      }
      pin_cpus(edited, changes);
    }
    return check_side_effects(Update(job, changes, false, release));
  }

  [[gnu::cold]] std::string_view check_preference(Descriptor& job, std::string_view message) {
    if (check_->has_harmless_preference(job)) return message;
    job.prefer = nullptr;
    return with_warning(message, "--prefer is ignored, since the site's policy would not allow it");
  }

  [[gnu::cold]] std::string_view with_warning(std::string_view message, std::string_view warning) {
    std::string& text = check_->texts.next().append(message);
    return text.append(message.empty() ? "" : "\n").append("warning: ").append(warning);
  }

  // Slurm can no longer narrow such a job, and its user cannot mend it. So it answers only for what
  // the update adds.
  Answer modify_started(const Update& update) {
    const std::set<std::string> before = check_->objections(update.job_before());
    // Only now, since beside itself the job would be excused for every rule.
    check_->set_previous(update.job_before());
    const std::set<std::string> after = check_->objections(update.job_after());
    if (!after.empty() && std::ranges::includes(before, after)) {
      check_->record();
      return {};
    }
    return check_->conclude(shadow_).value_or(Answer{});
  }

  std::optional<Answer> check_side_effects(const Update& update) {
    if (!check_->has_harmless_preference(update.job_after())) {
      return refuse_update("the site's policy would not allow its preference; clear Prefer");
    }
    for (const Descriptor& halfway : update.jobs_halfway(check_->rare_fields())) {
      if (check_->is_harmless(halfway) && check_->has_harmless_preference(halfway)) continue;
      return refuse_update(
          "Slurm might apply only a part, which breaks the site's policy; make these changes in "
          "separate updates");
    }
    return std::nullopt;
  }

  Answer refuse_update(std::string_view reason) {
    reason_ = reason;
    if (!shadow_) {
      controller_.log(fmt::format("refused an update of job {}: {}; user {}, rule gpol.update", id_,
                                  reason, check_->owner()));
    }
    return {controller_.host.error_code("access_denied"), reason};
  }

  const Controller& controller_;
  JobCheck* check_;
  bool shadow_;
  DecisionLog& log_;
  Comparison& comparison_;
  std::uint32_t id_ = 0;           // of the job that is being updated
  std::string_view reason_;        // for refusing an update that the policy accepts
  std::unique_ptr<SentJob> sent_;  // if the job is to be compared
  const void* original_ = nullptr;
};

// A plugin before us in the chain may have left a message of its own.
void add_message(const Controller& controller, std::string_view text, char*& message) {
  std::string joined = message != nullptr ? std::string(message) + "\n" : "";
  controller.replace_text(message, joined.append(text).c_str());
}

}  // namespace
}  // namespace gpol::slurm

struct gpol_slurm_filter {
  explicit gpol_slurm_filter(const gpol_slurm_host& host)
      : controller(host),
        log(controller),
        comparison(std::make_shared<gpol::slurm::Comparison>(controller, log)),
        watcher(controller, log, *comparison) {}
  gpol_slurm_filter(const gpol_slurm_filter&) = delete;
  gpol_slurm_filter& operator=(const gpol_slurm_filter&) = delete;
  ~gpol_slurm_filter() { gpol_slurm_flush(this); }

  template <class Hook>
  [[gnu::always_inline]] int run(char** message, Hook hook) noexcept {
    const bool shadow = watcher.shadowing;
    try {
      if (controller.has_gpol_after) gpol::slurm::Comparison::end_last_job();
      const std::scoped_lock lock(watcher.mutex);
      gpol::slurm::Call call(controller, watcher.check.get(), shadow, log, *comparison);
      const gpol::slurm::Answer answer = hook(call);
      if (message != nullptr && !answer.message.empty()) {
        gpol::slurm::add_message(controller, answer.message, *message);
      }
      return answer.code;
    } catch (...) {
      return shadow ? 0 : -1;
    }
  }

  gpol::slurm::Controller controller;
  gpol::slurm::DecisionLog log;
  std::shared_ptr<gpol::slurm::Comparison> comparison;
  gpol::slurm::Watcher watcher;
  pid_t process = getpid();
};

gpol_slurm_filter* gpol_slurm_open(const gpol_slurm_host* host) {
  if (host == nullptr || host->size < offsetof(gpol_slurm_host, submit_plugins)) return nullptr;
  try {
    return new gpol_slurm_filter(*host);
  } catch (const std::exception& failure) {
    host->log(true, "cannot start, so every job will be refused");
    host->log(true, failure.what());
    return nullptr;
  }
}

void gpol_slurm_close(gpol_slurm_filter* filter) { delete filter; }

void gpol_slurm_flush(gpol_slurm_filter* filter) {
  // A child of the controller has none of its threads.
  if (filter == nullptr || filter->process != getpid()) return;
  try {
    filter->comparison->end_all();
    filter->log.flush();
  } catch (...) {
    filter->controller.host.log(true, "the last lines of the decision log may be lost");
  }
}

void gpol_slurm_after(const void* job, void* record, const char* message) {
  gpol::slurm::Comparison::accept_last_job(job, record, message);
}

int gpol_slurm_submit(gpol_slurm_filter* filter, void* job, uint32_t sender, char** message) {
  if (filter == nullptr) return -1;
  gpol::slurm::prefetch_job_path();
  return filter->run(message, [&](auto& call) { return call.submit(job, sender); });
}

int gpol_slurm_modify(gpol_slurm_filter* filter, void* job, void* record, uint32_t sender,
                      char** message) {
  if (filter == nullptr) return -1;
  return filter->run(message, [&](auto& call) { return call.modify(job, record, sender); });
}
