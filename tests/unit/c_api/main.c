/* The C API, from C99. It runs in the project's root. */
#include <gpol/gpol.h>
#include <stdio.h>
#include <string.h>

static const char* const kSite = "tests/unit/c_api/site.gpol";
static int passed;
static int failed;

static void check(bool holds, const char* text, int line) {
  if (!holds) printf("main.c:%d: %s\n", line, text);
  ++*(holds ? &passed : &failed);
}
#define CHECK(condition) check(condition, #condition, __LINE__)

static bool same(const char* a, const char* b) { return a != NULL && strcmp(a, b) == 0; }
static bool has(const char* text, const char* part) { return text != NULL && strstr(text, part); }

static gpol_policy* policy;
static gpol_request* request;
static gpol_decision* decision;

static gpol_verdict decide(void) { return gpol_decide(policy, request, decision); }

static gpol_verdict ask(const char* cpus) {
  const char* argv[] = {"-G", "1", "-c", cpus};
  CHECK(gpol_request_set_argv(request, 4, argv));
  return decide();
}

static void loading(void) {
  gpol_error* error = NULL;
  CHECK(gpol_policy_load("no/such.gpol", &error) == NULL);
  CHECK(has(gpol_error_message(error), "no/such.gpol"));
  gpol_error_free(error);
  CHECK(gpol_policy_load_text("typed.gpol", "gpol 1\nlet a = b\n", 0, &error) == NULL);
  CHECK(has(gpol_error_message(error), "typed.gpol:2:9"));
  gpol_error_free(error);
  CHECK(gpol_policy_load("no/such.gpol", NULL) == NULL);

  CHECK(same(gpol_policy_cluster(policy), "example"));
  CHECK(same(gpol_policy_engine(policy), "jit"));
  CHECK(gpol_policy_fallback_reason(policy) == NULL);
  const gpol_option* option = gpol_policy_option(policy, 0);
  CHECK(same(option->name, "compute_mode") && same(option->default_value, "exclusive"));
  CHECK(option->choice_count == 2 && same(option->choices[0], "shared"));
  CHECK(gpol_policy_option(policy, 1) == NULL);
  CHECK(same(gpol_policy_charge_name(policy, 0), "gpu_hours"));
}

static void an_accepted_job(void) {
  double low = 0;
  int64_t count = 0;
  CHECK(ask("8") == GPOL_ACCEPT);
  CHECK(gpol_decision_amount(decision, 0, &low, NULL) && low == 1.5);
  CHECK(same(gpol_decision_charge(decision, 0)->text, "1.5 gpu*h"));
  CHECK(gpol_decision_candidate(decision, 0)->held.memory_mib == 32768);
  CHECK(gpol_decision_candidate(decision, 1) == NULL);
  CHECK(same(gpol_decision_edit(decision, 0)->value, "01:30:00"));
  CHECK(gpol_decision_number(decision, gpol_field_find("time")) == 90);
  CHECK(gpol_decision_number(decision, gpol_field_find("tasks")) == GPOL_UNSET);
  CHECK(same(gpol_decision_item(decision, gpol_field_find("licenses"), 0, &count), "scratch"));
  CHECK(count == 2);
  CHECK(same(gpol_decision_message(decision), "the limit is 90 min"));
  CHECK(has(gpol_decision_json(decision), "--time=01:30:00"));
}

static void a_rejected_job(void) {
  CHECK(gpol_request_set_user(request, "an\na"));
  CHECK(ask("17") == GPOL_REJECT);
  CHECK(same(gpol_decision_denial(decision, 0), "share"));
  CHECK(gpol_decision_denial(decision, 1) == NULL);
  const gpol_finding* finding = gpol_decision_finding(decision, 0);
  CHECK(same(finding->slurm_error, "invalid_cpu_count"));
  CHECK(same(gpol_decision_message(decision), "an\\na asks for 17 cores"));
  CHECK(gpol_decision_suggest(decision) > 0);
  CHECK(same(finding->message, "an\na asks for 17 cores"));

  const char* const* argv = gpol_decision_suggestion(decision, 0)->argv;
  int argc = 0;
  while (argv[argc] != NULL) ++argc;
  CHECK(gpol_request_set_argv(request, argc, argv) && decide() == GPOL_ACCEPT);
}

static void the_context_outlives_the_options(void) {
  const char* groups[] = {"staff"};
  CHECK(gpol_request_set_groups(request, 1, groups));
  CHECK(ask("17") == GPOL_REJECT); /* a dated exemption needs the date */
  CHECK(gpol_request_set_now(request, "2030-01-01") && decide() == GPOL_ACCEPT);
  CHECK(ask("20") == GPOL_ACCEPT);
  CHECK(gpol_request_set_groups(request, 0, NULL) && decide() == GPOL_REJECT);
  CHECK(gpol_request_set_account(request, "lab") && decide() == GPOL_ACCEPT);
  CHECK(!has(gpol_decision_json(decision), "--account"));
  CHECK(gpol_request_set_fact(request, "queued", "10") && decide() == GPOL_REJECT);
  CHECK(gpol_request_set_fact(request, "queued", "many") && decide() == GPOL_ERROR);
  CHECK(gpol_request_set_fact(request, "queued", NULL) && decide() == GPOL_ACCEPT);
  CHECK(!gpol_request_set_now(request, "01/02/2030") && decide() == GPOL_ERROR);
  gpol_request_clear(request);
  CHECK(ask("20") == GPOL_REJECT);
}

static void typed_setters(void) {
  gpol_request_clear(request);
  CHECK(gpol_request_set_number(request, gpol_field_find("nodes"), 2));
  CHECK(gpol_request_set_number(request, gpol_field_find("gpus_per_node"), 2));
  CHECK(gpol_request_set_number(request, gpol_field_find("tasks_per_node"), 4));
  CHECK(gpol_request_set_number(request, gpol_field_find("cpus_per_task"), 8));
  CHECK(gpol_request_set_text(request, gpol_field_find("qos"), "long"));
  CHECK(gpol_request_add_item(request, gpol_field_find("partitions"), "gpu", 1));
  CHECK(decide() == GPOL_ACCEPT);
  const gpol_candidate* candidate = gpol_decision_candidate(decision, 0);
  CHECK(candidate->nodes == 2 && candidate->tasks == 8 && candidate->held.cpus == 64);
  CHECK(same(gpol_decision_text(decision, gpol_field_find("qos")), "long"));
  CHECK(gpol_request_set_option(request, "compute_mode", "shared") && decide() == GPOL_REJECT);

  CHECK(gpol_field_find("gpu") == GPOL_NO_FIELD);
  CHECK(!gpol_request_set_number(request, gpol_field_find("cpus_per_task"), 70000));
  CHECK(decide() == GPOL_ERROR);
  CHECK(ask("1") == GPOL_ACCEPT);
  CHECK(!gpol_request_add_item(request, gpol_field_find("gres"), "gpu", 1));
  CHECK(!gpol_request_set_text(request, gpol_field_find("nodes"), "2"));
}

static void other_forms(void) {
  const char* bad[] = {"--gpsu=1"};
  CHECK(!gpol_request_set_argv(request, 1, bad) && decide() == GPOL_REJECT);
  CHECK(has(gpol_decision_message(decision), "--gpus"));

  const char* environment[] = {"SBATCH_GPUS=2", NULL};
  CHECK(gpol_request_set_submission(request, NULL, 0, NULL, "#!/bin/sh\n#SBATCH -c 32\n",
                                    environment));
  CHECK(decide() == GPOL_ACCEPT && gpol_decision_candidate(decision, 0)->held.gpus == 2);
  CHECK(!gpol_request_set_submission(request, "lsf", 0, NULL, NULL, NULL) &&
        decide() == GPOL_ERROR);

  CHECK(gpol_request_set_json(request, "{\"id\": \"a\", \"argv\": [\"-G1\"]}"));
  CHECK(decide() == GPOL_ACCEPT && has(gpol_decision_json(decision), "\"a\""));
  CHECK(!gpol_request_set_json(request, "{") && decide() == GPOL_ERROR);

  const gpol_slurm_member members[] = {{"tres_per_job", 0, "gres/gpu:1"}, {"min_cpus", 1, NULL}};
  CHECK(gpol_request_set_slurm(request, 2, members) && decide() == GPOL_ACCEPT);
  const gpol_slurm_member* change = gpol_decision_slurm_changes(decision, 2, members, 24, 5);
  CHECK(same(change[0].name, "time_limit") && change[0].number == 90);
  CHECK(same(change[1].name, "licenses") && same(change[1].text, "scratch:2"));
  CHECK(change[2].name == NULL);
}

static void another_policy(void) {
  gpol_policy* interpreted = gpol_policy_load_with(kSite, GPOL_INTERPRET, NULL);
  CHECK(same(gpol_policy_engine(interpreted), "interp"));
  CHECK(ask("17") == GPOL_REJECT);
  CHECK(gpol_decide(interpreted, request, decision) == GPOL_REJECT);
  gpol_policy_free(interpreted);
  CHECK(has(gpol_decision_json(decision), "17 cores"));
}

static void what_on_error_excuses(void) {
  gpol_policy* lenient = gpol_policy_load_text(
      "lenient.gpol",
      "gpol 1\ncluster \"c\" { default_partition = \"p\", on_error = \"accept\" }\n"
      "node \"n\" { count = 2, cores = 8, memory = 8 GB, gpus = 2 }\n"
      "partition \"p\" { nodes = [\"n\"] }\n"
      "rule r { require job.cpus / job.gpus <= 1 cpu/gpu message \"no\" }\n",
      0, NULL);
  gpol_request* job = gpol_request_new(lenient);
  const char* words[] = {"-c1", ":", "-G1", "-c2"};
  CHECK(gpol_request_set_argv(job, 1, words) && gpol_decide(lenient, job, decision) == GPOL_ERROR);
  CHECK(gpol_decision_lets_through(decision));
  CHECK(gpol_request_set_argv(job, 4, words) && gpol_decide(lenient, job, decision) == GPOL_ERROR);
  CHECK(!gpol_decision_lets_through(decision));
  CHECK(!gpol_request_set_json(job, "{") && gpol_decide(lenient, job, decision) == GPOL_ERROR);
  CHECK(!gpol_decision_lets_through(decision) && !gpol_decision_lets_through(NULL));
  CHECK(ask("16") == GPOL_ACCEPT && gpol_decision_lets_through(decision));
  gpol_request_free(job);
  gpol_policy_free(lenient);
}

static void missing_handles(void) {
  CHECK(gpol_decide(NULL, request, decision) == GPOL_ERROR);
  CHECK(has(gpol_decision_json(decision), "\"error\""));
  CHECK(gpol_decide(policy, NULL, decision) == GPOL_ERROR);
  CHECK(gpol_decide(policy, request, NULL) == GPOL_ERROR);
  CHECK(gpol_request_new(NULL) == NULL && !gpol_request_set_argv(NULL, 0, NULL));
  CHECK(!gpol_request_set_argv(request, 2, NULL) && decide() == GPOL_ERROR);
  CHECK(gpol_decision_json(NULL) == NULL && gpol_decision_finding(NULL, 0) == NULL);
}

static void a_decision_outlives_its_request_and_policy(void) {
  CHECK(ask("19") == GPOL_REJECT);
  const char* other[] = {"-G2"};
  for (int i = 0; i < 3; ++i) CHECK(gpol_request_set_argv(request, 1, other));
  gpol_policy_free(policy);
  gpol_request_free(request);
  CHECK(has(gpol_decision_json(decision), "19 cores"));
  gpol_decision_free(decision);
}

int main(void) {
  policy = gpol_policy_load(kSite, NULL);
  request = gpol_request_new(policy);
  decision = gpol_decision_new();
  loading();
  an_accepted_job();
  a_rejected_job();
  the_context_outlives_the_options();
  typed_setters();
  other_forms();
  another_policy();
  what_on_error_excuses();
  missing_handles();
  a_decision_outlives_its_request_and_policy();
  printf("%d passed, %d failed\n", passed, failed);
  return failed != 0;
}
