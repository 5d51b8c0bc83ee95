/* job_submit_gpol_after.so: shows libgpol each job as the filters after gpol have left it. */
#include <errno.h>
#include <gpol/slurm.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

/* Slurm reads errno after an update, and this plugin is to change nothing. */
static int show(const job_desc_msg_t* job, void* record, char** message) {
  const int error = errno;
  gpol_slurm_after(job, record, message != NULL ? *message : NULL);
  errno = error;
  return SLURM_SUCCESS;
}

#pragma GCC visibility push(default)

const char plugin_name[] = "gpol comparison with an old filter";
const char plugin_type[] = "job_submit/gpol_after";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void) { return SLURM_SUCCESS; }

int fini(void) { return SLURM_SUCCESS; }

int job_submit(job_desc_msg_t* job, uint32_t sender, char** message) {
  (void)sender;
  return show(job, NULL, message);
}

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0)
int job_modify(job_desc_msg_t* changes, void* record, uint32_t sender, char** message) {
#else
int job_modify(job_desc_msg_t* changes, void* record, uint32_t sender) {
  char** message = NULL;
#endif
  (void)sender;
  return show(changes, record, message);
}

#pragma GCC visibility pop
