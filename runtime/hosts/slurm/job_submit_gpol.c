/* job_submit_gpol.so: tells libgpol about this release of Slurm, and hands it each job. */
#include <errno.h>
#include <gpol/slurm.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurmdb.h>
#include <strings.h>

/* Every release exports these, and declares them in no public header. */
char* slurm_xstrdup(const char* text);
void* slurm_xrecalloc(void** memory, size_t count, size_t size, bool clear, bool may_fail,
                      const char* file, int line, const char* function);
void slurm_xfree(void** memory);
void slurm_info(const char* format, ...);
int slurm_error(const char* format, ...);

/* The controller's own symbols are weak, so that a release without one can still load us. */
#define WEAK extern __attribute__((weak))
WEAK slurm_conf_t slurm_conf;
WEAK void* acct_db_conn;
WEAK int assoc_mgr_fill_in_user(void* connection, slurmdb_user_rec_t* user, int enforce,
                                slurmdb_user_rec_t** found, bool locked);
WEAK job_desc_msg_t* copy_job_record_to_job_desc(void* record);
WEAK void slurm_free_job_desc_msg(job_desc_msg_t* job);
WEAK int job_alloc_info_ptr(uint32_t user, void* record);
WEAK int job_end_time(job_alloc_info_msg_t* question, srun_timeout_msg_t* answer);

#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(22, 5, 0)
#define GPOL_SLURM_LACKS_PREFER
#endif
#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 2, 0)
#define GPOL_SLURM_LACKS_JOB_SIZES
#endif
#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(25, 11, 0)
#define JOB_KEY job_id
#define JOB_ID job_id
#else
#define JOB_KEY step_id
#define JOB_ID step_id.job_id
#endif

static const gpol_slurm_place places[] = {
#define PLACE(name) {#name, offsetof(job_desc_msg_t, name), sizeof(((job_desc_msg_t*)0)->name)},
#define GPOL_SLURM_NUMBER(name, bits) PLACE(name)
#define GPOL_SLURM_TEXT(name) PLACE(name)
#define GPOL_SLURM_OTHER(name, type, unset) PLACE(name)
#include <gpol/slurm_members.def>
    {NULL, 0, 0}};

static void add_variable(void* descriptor, const char* variable) {
  job_desc_msg_t* job = descriptor;
  /* Slurm also looks for a null at the end. */
  slurm_xrecalloc((void**)&job->spank_job_env, (size_t)job->spank_job_env_size + 2, sizeof(char*),
                  true, false, __FILE__, __LINE__, __func__);
  job->spank_job_env[job->spank_job_env_size++] = slurm_xstrdup(variable);
  job->spank_job_env[job->spank_job_env_size] = NULL;
}

static void log_line(bool is_error, const char* line) {
  if (is_error) {
    slurm_error("job_submit/gpol: %s", line);
  } else {
    slurm_info("job_submit/gpol: %s", line);
  }
}

static int error_code(const char* name) {
#define CODE(known) \
  if (strcasecmp(name, #known) == 0) return ESLURM_##known
  /* clang-format off */
  CODE(ACCESS_DENIED); CODE(ACCOUNTING_POLICY); CODE(BAD_TASK_COUNT); CODE(DISABLED);
  CODE(INVALID_ACCOUNT); CODE(INVALID_ARRAY); CODE(INVALID_CPU_COUNT); CODE(INVALID_FEATURE);
  CODE(INVALID_GRES); CODE(INVALID_LICENSES); CODE(INVALID_NODE_COUNT);
  CODE(INVALID_PARTITION_NAME); CODE(INVALID_QOS); CODE(INVALID_TASK_MEMORY);
  CODE(INVALID_TIME_LIMIT); CODE(INVALID_WCKEY); CODE(MISSING_TIME_LIMIT); CODE(NOT_SUPPORTED);
  CODE(REQUESTED_NODE_CONFIG_UNAVAILABLE); CODE(REQUESTED_PART_CONFIG_UNAVAILABLE);
  CODE(PATHNAME_TOO_LONG); CODE(RESERVATION_ACCESS);
  /* clang-format on */
  return SLURM_ERROR;
}

static const char* default_account(uint32_t user) {
  slurmdb_user_rec_t record = {.uid = user};
  const bool found = assoc_mgr_fill_in_user != NULL && &acct_db_conn != NULL &&
                     assoc_mgr_fill_in_user(acct_db_conn, &record, 0, NULL, false) == SLURM_SUCCESS;
  return found ? record.default_acct : NULL;
}

static void* copy_job(void* record, uint32_t* id) {
  if (copy_job_record_to_job_desc == NULL || slurm_free_job_desc_msg == NULL) return NULL;
  job_desc_msg_t* job = copy_job_record_to_job_desc(record);
  if (job != NULL) *id = job->JOB_ID;
  return job;
}

static void free_job(void* copy) {
  job_desc_msg_t* job = copy;
  /* The environment's strings are one block here, where Slurm would free each by itself. */
  if (job->environment != NULL) slurm_xfree((void**)&job->environment[0]);
  slurm_xfree((void**)&job->environment);
  job->env_size = 0;
  slurm_free_job_desc_msg(job);
}

static bool has_started(void* record) {
  const int state = job_alloc_info_ptr != NULL ? job_alloc_info_ptr(0, record) : SLURM_ERROR;
  return state == SLURM_SUCCESS || state == ESLURM_ALREADY_DONE;
}

static int64_t end_time(const void* copy) {
  job_alloc_info_msg_t question = {.JOB_KEY = ((const job_desc_msg_t*)copy)->JOB_KEY};
  srun_timeout_msg_t answer;
  const bool found = job_end_time != NULL && job_end_time(&question, &answer) == SLURM_SUCCESS;
  return found ? answer.timeout : 0;
}

/* Never closed at exit, when other threads of the controller may still be inside it. */
static gpol_slurm_filter* filter;

#pragma GCC visibility push(default)

const char plugin_name[] = "gpol job policy";
const char plugin_type[] = "job_submit/gpol";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

/* Without a filter jobs are refused, but the controller runs. */
int init(void) {
  const gpol_slurm_host host = {.size = sizeof host,
                                .year = SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
                                .month = SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER),
                                .conf = &slurm_conf != NULL ? slurm_conf.slurm_conf : NULL,
                                .places = places,
                                .copy_text = slurm_xstrdup,
                                .free_memory = slurm_xfree,
                                .add_variable = add_variable,
                                .log = log_line,
                                .error_code = error_code,
                                .default_account = default_account,
                                .copy_job = copy_job,
                                .free_job = free_job,
                                .has_started = has_started,
                                .end_time = end_time};
  filter = gpol_slurm_open(&host);
  return SLURM_SUCCESS;
}

int fini(void) {
  gpol_slurm_close(filter);
  filter = NULL;
  return SLURM_SUCCESS;
}

int job_submit(job_desc_msg_t* job, uint32_t sender, char** message) {
  return gpol_slurm_submit(filter, job, sender, message);
}

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0)
int job_modify(job_desc_msg_t* changes, void* record, uint32_t sender, char** message) {
#else
int job_modify(job_desc_msg_t* changes, void* record, uint32_t sender) {
  char** message = NULL;
#endif
  const int code = gpol_slurm_modify(filter, changes, record, sender, message);
  /* Where a job has no association, Slurm fails a change of partition with whatever errno holds. */
  errno = 0;
  return code;
}

#pragma GCC visibility pop
