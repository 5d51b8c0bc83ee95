/* spank_gpol.so: gives sbatch, salloc and srun the options that the policy declares, and puts their
 * values in the environment of the job and of its prolog as GPOL_NAME and SPANK_GPOL_NAME. */
#define _GNU_SOURCE
#include <ctype.h>
#include <gpol/gpol.h>
#include <gpol/slurm.h>
#include <limits.h>
#include <slurm/slurm.h>
#include <slurm/spank.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The settings that this process read. No public header declares them. */
extern slurm_conf_t slurm_conf __attribute__((weak));

#pragma GCC visibility push(default)
SPANK_PLUGIN(gpol, 1)
int slurm_spank_init(spank_t spank, int argc, char** argv);
int slurm_spank_init_post_opt(spank_t spank, int argc, char** argv);
int slurm_spank_exit(spank_t spank, int argc, char** argv);
#pragma GCC visibility pop

static gpol_policy* policy;
static char** values; /* by option; NULL unless the user gave it */

/* The controller checks the value again. This tells the user sooner. */
static int take_option(int index, const char* value, int remote) {
  (void)remote;
  const gpol_option* option = gpol_policy_option(policy, (size_t)index);
  if (value == NULL || (option->is_flag && strcmp(value, "(null)") == 0)) value = "true";
  bool allowed = option->choice_count == 0;
  char choices[1024] = "";
  for (size_t i = 0; i < option->choice_count; ++i) {
    allowed = allowed || strcmp(option->choices[i], value) == 0;
    const size_t used = strlen(choices);
    snprintf(choices + used, sizeof choices - used, "%s%s", i > 0 ? ", " : "", option->choices[i]);
  }
  if (!allowed) {
    slurm_error("--%s takes one of: %s", option->name, choices);
    return -1;
  }
  free(values[index]);
  values[index] = strdup(value);
  return 0;
}

int slurm_spank_init(spank_t spank, int argc, char** argv) {
  const spank_context_t context = spank_context();
  if (context != S_CTX_LOCAL && context != S_CTX_ALLOCATOR && context != S_CTX_REMOTE) return 0;

  char path[PATH_MAX];
  gpol_slurm_policy_path(&slurm_conf != NULL ? slurm_conf.slurm_conf : NULL, path, sizeof path);
  policy = gpol_policy_load_with(argc > 0 ? argv[0] : path, GPOL_INTERPRET, NULL);
  /* The controller may still have a good policy, so jobs without these options must go on. */
  if (policy == NULL) {
    slurm_verbose("gpol: cannot load %s, so its options are unknown", argc > 0 ? argv[0] : path);
    return 0;
  }
  size_t count = 0;
  while (gpol_policy_option(policy, count) != NULL) ++count;
  values = (char**)calloc(count + 1, sizeof *values);
  if (values == NULL) return -1;

  for (size_t i = 0; i < count; ++i) {
    const gpol_option* option = gpol_policy_option(policy, i);
    enum { kValueRequired = 1, kValueOptional = 2 };
    struct spank_option entry = {(char*)option->name,
                                 option->is_flag ? "true|false" : "value",
                                 (char*)option->description,
                                 option->is_flag ? kValueOptional : kValueRequired,
                                 (int)i,
                                 take_option};
    if (spank_option_register(spank, &entry) != ESPANK_SUCCESS) {
      slurm_error("gpol: cannot add the option --%s", option->name);
    }
  }
  return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char** argv) {
  (void)argc;
  (void)argv;
  const gpol_option* option = NULL;
  for (size_t i = 0; (option = gpol_policy_option(policy, i)) != NULL; ++i) {
    char name[128];
    snprintf(name, sizeof name, "GPOL_%s", option->name);
    for (char* letter = name; *letter != '\0'; ++letter) *letter = (char)toupper(*letter);

    /* A step inherits its job's variable. A new job ignores the one that it was submitted with. */
    const bool is_step = spank_context() == S_CTX_LOCAL && getenv("SLURM_JOB_ID") != NULL;
    const bool replace = values[i] != NULL || (!spank_remote(spank) && !is_step);
    const char* value = values[i] != NULL ? values[i] : option->default_value;
    /* In 22.05 `sbatch --export=NONE` sends no options to the node, only the prolog's variables. */
    char copy[sizeof name + sizeof "SLURM_SPANK_"];
    char given[4096];
    snprintf(copy, sizeof copy, "SLURM_SPANK_%s", name);
    if (values[i] == NULL && spank_remote(spank) &&
        spank_getenv(spank, copy, given, sizeof given) == ESPANK_SUCCESS) {
      value = given;
    }
    if (value == NULL) continue;
    if (spank_remote(spank)) {
      spank_setenv(spank, name, value, replace);
    } else {
      setenv(name, value, replace);
      spank_job_control_setenv(spank, name, getenv(name), 1);
    }
  }
  return 0;
}

int slurm_spank_exit(spank_t spank, int argc, char** argv) {
  (void)spank;
  (void)argc;
  (void)argv;
  for (size_t i = 0; values != NULL && gpol_policy_option(policy, i) != NULL; ++i) free(values[i]);
  free((void*)values);
  values = NULL;
  gpol_policy_free(policy);
  policy = NULL;
  return 0;
}
