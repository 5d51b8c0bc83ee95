#include "hosts/slurm/job_check.hpp"

#include <fmt/core.h>

#include <ctime>

#include "hosts/slurm/job_path.hpp"
#include "support/calendar.hpp"
#include "support/input_limits.hpp"

namespace gpol::slurm {
namespace {

using engine::FindingMode;
using engine::Verdict;

// Whether Slurm by itself holds back a job that gpol refuses for this cause.
bool keeps_from_starting(std::string_view rule) {
  return rule == "slurm.does_not_fit" || rule == "slurm.memory_limit" ||
         rule == "slurm.no_such_feature" || rule == "slurm.node_limit" ||
         rule == "slurm.time_limit";
}

}  // namespace

JobCheck::JobCheck(const Controller& controller, std::shared_ptr<const api::Loaded> loaded)
    : controller_(controller),
      loaded_(std::move(loaded)),
      policy_(loaded_->policy),
      site_options_(policy_.site_options()),
      has_charges_(!policy_.program().charges.empty()),
      has_audits_(std::ranges::count(policy_.program().rules, ir::Mode::Audit, &ir::Rule::mode) >
                  0) {
  for (const Field field :
       {Field::user, Field::groups, Field::actor, Field::default_account, Field::now}) {
    looked_up_[index(field)] = policy_.reads(field);
  }
}

void JobCheck::begin(const Descriptor& job, uid_t sender, bool update) {
  texts.clear();
  update_ = update;
  interactive_ = job.script == nullptr && job.script_buf == nullptr;
  owner_ = is_set(job.user_id) ? job.user_id : sender;
  sender_ = sender;
}

void JobCheck::describe_sender(Request& request) {
  const auto wants = [&](Field field) { return looked_up_[index(field)]; };
  if (wants(Field::user)) request.set_text(Field::user, identities_.find(owner_).user);
  if (wants(Field::actor)) request.set_text(Field::actor, identities_.find(sender_).user);
  if (wants(Field::groups)) {
    for (const std::string& group : identities_.find(owner_).groups) {
      // One past the limit is enough to have the job refused.
      if (request.items(Field::groups).size() > limits::kListedNames) break;
      request.set_item(Field::groups, group);
    }
  }
  if (wants(Field::default_account)) {
    const char* const account = controller_.host.default_account(owner_);
    if (account != nullptr) request.set_text(Field::default_account, account);
  }
  if (wants(Field::now)) {
    const std::int64_t minute = std::time(nullptr) / 60;
    if (std::exchange(minute_, minute) != minute) today_ = local_time();
    request.set_number(Field::now, today_);
  }
}

Verdict JobCheck::decide(const Descriptor& job) {
  Request& request = bound_.request();
  read_descriptor(job, site_options_, request);
  if (looked_up_.any()) describe_sender(request);
  if (interactive_) request.set_number(Field::interactive, 1);
  if (update_) request.set_text(Field::event, "modify");
  bound_.bind(policy_);
  return decision_.decide(bound_);
}

std::optional<Answer> JobCheck::conclude(bool shadow) {
  const Verdict verdict = decision_.verdict();
  // The admin should see these: the user cannot be relied on to pass them on.
  if (shadow || verdict == Verdict::Error || (update_ && verdict == Verdict::Reject) ||
      (has_audits_ && is_audited())) {
    log(shadow ? "shadow" : "decided");
  }
  if (shadow || is_excused()) return Answer{};
  if (verdict == Verdict::Accept) return std::nullopt;
  prefetch_refusal_path();
  std::string_view error = decision_.slurm_error();
  // Before 23.02 an update carries no message, so its code has to say something.
  if (error.empty() && update_) error = "access_denied";
  const int code = error.empty() ? -1 : controller_.host.error_code((texts.next() = error).c_str());
  return Answer{code, decision_.message(!update_)};
}

std::string_view JobCheck::apply(Descriptor& job) {
  std::string_view message = decision_.message(false);
  if (!message.empty()) message = texts.next() = message;
  // An update keeps its quote: Slurm refuses an ordinary user's update that touches admin_comment,
  // even at our hands.
  if (update_ || !has_charges_) {
    edit(job);
    return message;
  }
  // The quote comes first and ends at the first semicolon, so no text after it can pass for one.
  constexpr std::string_view kLabel = "gpol quote: ";
  std::string& comment = texts.next() += kLabel;
  decision_.append_quote(comment);
  comment += comment.size() == kLabel.size() ? "none;" : ";";
  edit(job);
  if (job.admin_comment != nullptr) comment.append(" ").append(job.admin_comment);
  job.admin_comment = comment.c_str();
  return message;
}

void JobCheck::edit(Descriptor& job) {
  const FieldSet changed = decision_.apply(bound_.request());
  write_descriptor(bound_.request(), changed, controller_.release, texts, job);
}

[[gnu::cold]] std::set<std::string> JobCheck::objections(const Descriptor& job) {
  std::set<std::string> rules;
  if (decide(job) == Verdict::Accept || is_excused()) return rules;
  for (const engine::Finding& finding : decision_.report().findings) {
    if (finding.mode == FindingMode::Deny || finding.mode == FindingMode::Error) {
      rules.emplace(finding.rule);
    }
  }
  return rules;
}

[[gnu::cold]] bool JobCheck::is_harmless(const Descriptor& job) {
  if (decide(job) == Verdict::Accept) {
    Descriptor edited = job;
    edit(edited);
    return edited == job;
  }
  if (decision_.verdict() == Verdict::Error) return is_excused();
  return std::ranges::all_of(decision_.report().findings, [](const engine::Finding& finding) {
    return finding.mode != FindingMode::Deny || keeps_from_starting(finding.rule);
  });
}

[[gnu::cold]] bool JobCheck::has_harmless_preference(Descriptor job) {
  job.features = job.prefer;
  return job.features == nullptr || *job.features == '\0' || is_harmless(job);
}

[[gnu::cold]] void JobCheck::log(std::string_view label) {
  controller_.log(fmt::format(R"({} {{"event":"{}","uid":{},"decision":{}}})", label,
                              update_ ? "modify" : "submit", owner_, to_json(decision_.report())));
}

bool JobCheck::is_audited() {
  return std::ranges::any_of(decision_.advisories(), [&](std::uint32_t rule) {
    return policy_.program().rules[rule].mode == ir::Mode::Audit;
  });
}

bool JobCheck::is_excused() const {
  return decision_.verdict() == Verdict::Error && decision_.lets_through();
}

}  // namespace gpol::slurm
