// Decides the forms that a job may take, by one policy. It keeps its memory from job to job, and
// serves one thread at a time.
#pragma once

#include <set>

#include "api/handles.hpp"
#include "hosts/slurm/controller.hpp"
#include "hosts/slurm/identity.hpp"

namespace gpol::slurm {

struct Answer {
  int code = 0;
  std::string_view message;  // for the user
};

class JobCheck {
 public:
  JobCheck(const Controller& controller, std::shared_ptr<const api::Loaded> loaded);

  [[nodiscard]] bool uses(const api::Loaded& loaded) const { return loaded_.get() == &loaded; }
  [[nodiscard]] const Cluster& cluster() const { return policy_.cluster(); }

  // Turns to another job. The texts of the last are gone.
  void begin(const Descriptor& job, uid_t sender, bool update);

  engine::Verdict decide(const Descriptor& job);
  // Logs the last decision where that is due, and gives the answer unless it is to be applied.
  std::optional<Answer> conclude(bool shadow);
  // Edits and narrows the job of the last decision, which accepted it, and quotes a new one.
  // Gives the message for the user.
  std::string_view apply(Descriptor& job);

  // The rules, the site's and gpol's own, for which the job is refused.
  std::set<std::string> objections(const Descriptor& job);
  // Whether the job, just as it stands, can start nowhere that it would break a rule.
  bool is_harmless(const Descriptor& job);
  // Slurm first tries a preference in place of the constraint, not on top of it.
  bool has_harmless_preference(Descriptor job);

  readers::slurm::TextPool texts;

 private:
  void describe_sender(Request& request);
  void edit(Descriptor& job);
  void log(std::string_view label);
  bool is_audited();
  [[nodiscard]] bool is_excused() const;

  const Controller& controller_;
  std::shared_ptr<const api::Loaded> loaded_;
  const engine::Policy& policy_;
  SiteOptions site_options_;
  FieldSet looked_up_;  // of who asks and when, what the policy reads
  bool has_charges_;
  bool has_audits_;

  bool update_ = false;
  bool interactive_ = false;
  uid_t owner_ = 0;
  uid_t sender_ = 0;
  engine::Decision decision_;
  engine::BoundRequest bound_;

  Identities identities_;
  std::int64_t minute_ = 0;  // in which today_ was worked out
  std::int64_t today_ = 0;
};

}  // namespace gpol::slurm
