// What `scontrol update` makes of a job.
#pragma once

#include <string>
#include <vector>

#include "hosts/slurm/controller.hpp"
#include "schema/cluster.hpp"

namespace gpol::slurm {

inline constexpr std::string_view kQuoteLabel = "gpol quote: ";

// Stores with a new job what the controller's copy of it will lack: its array, its list of node
// counts, its place in a heterogeneous job, its tasks per GPU, and its switches if `read` has them.
void note_for_updates(const Controller& controller, const Descriptor& job, const FieldSet& read,
                      void* original);

// What follows gpol's quote in an admin_comment, or null.
const char* without_quote(const char* admin_comment);

// Whether an update changes anything that a policy can read. Of the rare fields, only those in
// `read` count.
bool concerns_policy(const Descriptor& changes, bool started, const FieldSet& read);

// Whether the release counts a waiting job's tasks again in this update, unasked.
bool recounts_tasks(const Descriptor& changes, SlurmRelease release);
// Adds that count to the update, if it is more than the job has.
void add_recount(const Descriptor& job, Descriptor& changes);

// Whether Slurm would make the update's task count the job's greatest node count. It does so to a
// job that was given none, unless the update gives a new one.
bool moves_max_nodes(const Descriptor& job, const Descriptor& changes);

// Slurm may lower a job's CPUs in an update, or leave them below its tasks' needs, and then drops
// tasks and their GPUs. This writes those of `after`, by which the job was judged.
void pin_cpus(const Descriptor& after, Descriptor& changes);

// Why no bound holds for the job after this update, or null.
const char* unforeseeable_effect(const Cluster& cluster, const Descriptor& job,
                                 const Descriptor& changes);

// Adds to the update of the controller's `copy` of a job what Slurm will make of it unasked.
void add_implied_changes(const Controller& controller, const void* copy, const Descriptor& job,
                         bool started, Descriptor& changes);

// Adds to an update what turns `before` into `after`.
void add_changes(const Descriptor& before, const Descriptor& after, Descriptor& changes);

// Each job is given as it would have been submitted, and points into this and both arguments.
class Update {
 public:
  Update(const Descriptor& job, const Descriptor& changes, bool started, SlurmRelease release);
  Update(const Update&) = delete;
  Update& operator=(const Update&) = delete;

  [[nodiscard]] Descriptor job_before() const;
  [[nodiscard]] Descriptor job_after() const { return with(changes_); }

  // Slurm applies an update field by field, and keeps what it has done when it refuses one. These
  // are the jobs that it might leave, as far as they differ to a policy that reads these rare
  // fields.
  [[nodiscard]] std::vector<Descriptor> jobs_halfway(const FieldSet& read) const;

 private:
  [[nodiscard]] Descriptor with(const Descriptor& changes) const;

  Descriptor before_;
  Descriptor changes_;
  bool names_sharing_;
  std::string array_;
};

}  // namespace gpol::slurm
