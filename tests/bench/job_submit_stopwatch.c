/* Hands jobs to the plugins $STOPWATCH_FIRST and $STOPWATCH_SECOND in turn. For each call it writes
 * to $STOPWATCH_LOG the nanoseconds, the code, and the job's partition and excluded hosts. */
#include <dlfcn.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

const char plugin_name[] = "stopwatch";
const char plugin_type[] = "job_submit/stopwatch";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

typedef int Submit(job_desc_msg_t* job, uint32_t sender, char** message);
static Submit* submit[2];
static FILE* calls;
static unsigned turn;

int init(void) {
  const char* paths[2] = {getenv("STOPWATCH_FIRST"), getenv("STOPWATCH_SECOND")};
  for (int i = 0; i < 2; ++i) {
    void* plugin = dlopen(paths[i], RTLD_LAZY);
    if (plugin == NULL || ((int (*)(void))dlsym(plugin, "init"))() != SLURM_SUCCESS) {
      return SLURM_ERROR;
    }
    submit[i] = (Submit*)dlsym(plugin, "job_submit");
  }
  const char* log = getenv("STOPWATCH_LOG");
  calls = log != NULL ? fopen(log, "w") : NULL;
  return calls != NULL ? SLURM_SUCCESS : SLURM_ERROR;
}

int job_submit(job_desc_msg_t* job, uint32_t sender, char** message) {
  Submit* const timed = submit[turn++ % 2];
  struct timespec from, to;
  /* The clock's own first call is not the plugin's time. */
  clock_gettime(CLOCK_MONOTONIC, &from);
  clock_gettime(CLOCK_MONOTONIC, &from);
  const int code = timed(job, sender, message);
  clock_gettime(CLOCK_MONOTONIC, &to);
  fprintf(calls, "%ld %d %s %s\n",
          ((to.tv_sec - from.tv_sec) * 1000000000L) + to.tv_nsec - from.tv_nsec, code,
          job->partition != NULL ? job->partition : "-",
          job->exc_nodes != NULL ? job->exc_nodes : "-");
  fflush(calls);
  return code;
}

int job_modify(void) { return SLURM_SUCCESS; }
