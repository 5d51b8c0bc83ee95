// Decides submissions and updates: the functions of gpol/slurm.h.
#include <algorithm>

#include "hosts/slurm/job_path.hpp"
#include "hosts/slurm/update.hpp"
#include "hosts/slurm/watcher.hpp"

namespace gpol::slurm {
namespace {

// One call of a hook, with the watcher's mutex held.
class Call {
 public:
  Call(const Controller& controller, JobCheck* check, bool shadow)
      : controller_(controller), check_(check), shadow_(shadow) {}

  Answer submit(void* original, uid_t sender) {
    if (check_ == nullptr) return without_policy();
    Descriptor job = controller_.read(original);
    check_->begin(job, sender, false);
    spell_out(job, nullptr, original);
    check_->decide(job);
    if (const std::optional<Answer> answer = check_->conclude(shadow_)) return *answer;
    std::string_view message = check_->apply(job);
    if (job.prefer != nullptr) message = check_preference(job, message);
    if ((job.bitflags & Descriptor::kSpreadJob) != 0 && check_->cluster().hard_limits) {
      job.bitflags &= ~Descriptor::kSpreadJob;
      message = with_warning(message, "--spread-job is ignored, since it can pass a node limit");
    }
    controller_.write(job, original);
    if (job.spank_job_env_size > 0 || job.array_inx != nullptr || job.job_size_str != nullptr ||
        is_set(job.het_job_offset)) {
      note_for_updates(controller_, job, original);
    }
    return {0, message};
  }

  [[gnu::cold]] Answer modify(void* original, void* record, uid_t sender) {
    const gpol_slurm_host& host = controller_.host;
    Descriptor changes = controller_.read(original);
    const bool started = host.has_started(record);
    const bool recounts = !started && recounts_tasks(changes, controller_.release);
    if (!recounts && !concerns_policy(changes, started)) return {};
    const std::unique_ptr<void, void (*)(void*)> copy(host.copy_job(record, &id_), host.free_job);
    const Descriptor job = copy ? controller_.read(copy.get()) : Descriptor{};
    if (recounts) add_recount(job, changes);
    if (!concerns_policy(changes, started)) return {};
    if (!copy) {
      controller_.log("this controller cannot copy a job's record, so updates cannot be checked",
                      true);
      if (shadow_) return {};
      return {host.error_code("not_supported"),
              "this job cannot be changed; cancel it and submit it again"};
    }
    if (check_ == nullptr) return without_policy();
    // The job's note could not follow, so later updates would be checked without the list.
    if (changes.job_size_str != nullptr && !started && !shadow_) {
      return refuse_update("a list of node counts can only be submitted; give a count or a range");
    }
    check_->begin(job, sender, true);
    spell_out(changes, &job, original);

    if (started && changes.end_time != 0) add_moved_end(job, host.end_time(copy.get()), changes);
    if (!started && moves_max_nodes(job, changes)) changes.max_nodes = changes.num_tasks;
    const Update update(job, changes, started);
    if (started) return modify_started(update);
    const Descriptor asked = update.job_after();
    check_->decide(asked);
    if (const std::optional<Answer> answer = check_->conclude(shadow_)) return *answer;
    Descriptor narrowed = asked;
    const std::string_view message = check_->apply(narrowed);
    add_changes(asked, narrowed, changes);
    if (moves_max_nodes(job, changes)) {
      return refuse_update(
          "Slurm could spread the new tasks over too many nodes; set NumNodes first, in an update "
          "of its own");
    }
    if (check_->cluster().hard_limits) {
      if (may_multiply_cpus(check_->cluster(), job, changes)) {
        return refuse_update(
            "Slurm could multiply the new CPUsPerTask for the job's memory; cancel the job and "
            "submit it again");
      }
      pin_cpus(narrowed, changes);
    }
    if (const std::optional<Answer> refusal = check_side_effects(Update(job, changes, started))) {
      return *refusal;
    }
    controller_.write(changes, original);
    return {0, message};
  }

 private:
  [[gnu::cold]] [[nodiscard]] Answer without_policy() const {
    if (shadow_) return {};
    return {-1,
            "the site's job policy could not be loaded, so no job can be taken; please tell the "
            "administrators, who will find the cause in the controller's log"};
  }

  void spell_out(Descriptor& asked, const Descriptor* job, void* original) {
    if (shadow_ || !spell_out_resources(asked, job, controller_.release, check_->texts)) return;
    controller_.write(asked, original);
    asked = controller_.read(original);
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
    const std::set<std::string> after = check_->objections(update.job_after());
    if (!after.empty() && std::ranges::includes(before, after)) return {};
    return check_->conclude(shadow_).value_or(Answer{});
  }

  std::optional<Answer> check_side_effects(const Update& update) {
    if (!check_->has_harmless_preference(update.job_after())) {
      return refuse_update("the site's policy would not allow its preference; clear Prefer");
    }
    for (const Descriptor& halfway : update.jobs_halfway()) {
      if (check_->is_harmless(halfway) && check_->has_harmless_preference(halfway)) continue;
      return refuse_update(
          "Slurm might apply only a part, which breaks the site's policy; make these changes in "
          "separate updates");
    }
    return std::nullopt;
  }

  Answer refuse_update(const char* reason) {
    controller_.log("refused an update of job " + std::to_string(id_) + ": " + reason);
    return {controller_.host.error_code("access_denied"), reason};
  }

  const Controller& controller_;
  JobCheck* check_;
  bool shadow_;
  std::uint32_t id_ = 0;  // of the job that is being updated
};

// A plugin before us in the chain may have left a message of its own.
void add_message(const Controller& controller, std::string_view text, char*& message) {
  std::string joined = message != nullptr ? std::string(message) + "\n" : "";
  controller.replace_text(message, joined.append(text).c_str());
}

}  // namespace
}  // namespace gpol::slurm

struct gpol_slurm_filter {
  explicit gpol_slurm_filter(const gpol_slurm_host& host) : controller(host), watcher(controller) {}

  template <class Hook>
  [[gnu::always_inline]] int run(char** message, Hook hook) noexcept {
    const bool shadow = watcher.shadowing;
    try {
      const std::scoped_lock lock(watcher.mutex);
      gpol::slurm::Call call(controller, watcher.check.get(), shadow);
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
  gpol::slurm::Watcher watcher;
};

gpol_slurm_filter* gpol_slurm_open(const gpol_slurm_host* host) {
  if (host == nullptr || host->size < sizeof *host) return nullptr;
  try {
    return new gpol_slurm_filter(*host);
  } catch (const std::exception& failure) {
    host->log(true, "cannot start, so every job will be refused");
    host->log(true, failure.what());
    return nullptr;
  }
}

void gpol_slurm_close(gpol_slurm_filter* filter) { delete filter; }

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
