"""What an update is excused from, and what it is not."""

import pytest


def rule(name, requirement, guard="true"):
    return f'rule {name} {{\nwhen {guard}\nrequire {requirement}\nmessage "no"\n}}\n'


OWN_WORK = (
    "when job.wants_gpus { set cpus_per_gpu = 4 }\n"
    + rule("no_cpus", "not given(request.cpus_per_gpu)", "job.wants_gpus")
    + rule("no_exclude", "not given(request.exclude)")
    + rule("not_small", 'node.name != "small"')
    + rule("few", "job.gpus <= 2")
)
ACCEPTED = ["--partition=both", "--gpus=1", "--cpus-per-gpu=4", "--exclude=s[1-4]"]


def update(before, *changes, **context):
    return {"previous": {"argv": before}, "argv": [*before, *changes], **context}


@pytest.mark.parametrize("engine", ["jit", "interp"])
def test_a_policy_takes_its_own_work_and_no_more(site, batch, engine):
    plain = ["--partition=new"]
    cases = [
        ({"argv": ACCEPTED[:2]}, []),
        (update(ACCEPTED), []),
        (update(ACCEPTED, "--job-name=x", "--time=5"), []),
        (update(ACCEPTED, "--gpus=2"), []),
        ({"event": "modify", "argv": ACCEPTED}, []),
        ({"event": "modify", "argv": [*ACCEPTED, ":", *ACCEPTED]}, []),
        (update(ACCEPTED, "--gpus=3"), ["few"]),
        (update(ACCEPTED, "--cpus-per-gpu=8"), ["no_cpus"]),
        (update(ACCEPTED, "--exclude=s[1-4],b1"), ["no_exclude"]),
        (update(plain, "--exclude=b1"), ["no_exclude"]),
        (update([*plain, "--cpus-per-gpu=8"], "--gpus=1"), ["no_cpus"]),
        ({"event": "modify", "argv": [*ACCEPTED, "--cpus-per-gpu=8"]}, ["no_cpus", "no_exclude"]),
        ({"event": "modify", "argv": [*plain, "--exclude=b1"]}, ["no_exclude"]),
    ]
    decisions = batch(site(OWN_WORK), [request for request, _ in cases], "--engine", engine)
    assert decisions[0]["argv"] == ACCEPTED
    assert [decision.rules() for decision in decisions] == [rules for _, rules in cases]


def test_a_job_from_before_a_tighter_rule_can_change_all_else(site, batch):
    before = ["--partition=new", "--gpus=4", "--time=600"]
    policy = site(rule("few", "false", "job.gpus > 2") + rule("short", "job.time <= 1 h"))
    changes = ["--job-name=x", "--gpus=5", "--time=700", "--time=60"]
    decisions = batch(policy, [update(before, change) for change in changes], "--engine", "interp")
    assert [decision.rules() for decision in decisions] == [[], ["few"], ["short"], []]


def test_a_rule_about_updates_binds_every_change(site, batch):
    policy = site(rule("frozen", "false", 'event == "modify"'))
    requests = [update([], "--job-name=x"), {"event": "modify", "argv": []}, update([])]
    assert [decision.rules() for decision in batch(policy, requests)] == [["frozen"]] * 2 + [[]]


def test_an_excuse_is_for_the_owner_and_opens_no_class(site, batch):
    policy = site(rule("own", "actor == job.user") + rule("not_small", 'node.name != "small"'))
    before = ["--partition=both"]
    by_another, steered, renamed = batch(policy, [
        update(before, "--time=5", user="ana", actor="bo"), update(before, "--constraint=old"),
        update(before, "--job-name=x")])
    assert (by_another.rules(), steered.rules()) == (["own"], ["not_small"])
    assert renamed.option("exclude") == "s[1-4]"


def test_no_excuse_breaks_an_invariant(site, batch):
    body = ('when job.qos == "long" { set time = 10 h }\n'
            + rule("no_time", "not given(request.time)")
            + 'invariant i: job.qos == "long" or not given(request.time)\n')
    before = ["--qos=long", "--time=600"]
    decisions = batch(site(body), [update(before, "--job-name=x"), update(before, "--qos=other")])
    assert [decision.rules() for decision in decisions] == [[], ["no_time"]]


@pytest.mark.parametrize("request_, words", [
    ({"previous": ["--time=5"]}, "`previous` must be an object"),
    ({"previous": {"argv": ["--time=soon"]}}, "the job before the update"),
    ({"previous": {"argv": []}, "event": "submit"}, "makes the request an update"),
])
def test_a_bad_previous_job(site, batch, request_, words):
    (decision,) = batch(site(), [{"argv": [], **request_}], "--engine", "interp")
    assert decision["verdict"] == "error" and words in decision.words


def test_edits_are_written_as_options(site, batch):
    body = ('set requeue = false\nset begin = 2027-06-30T08:00\nset nice = 5\nset switches = 1\n'
            'add mail_types "FAIL"\nset env["A"] = "b,c"\nreroute all ["new"]\n')
    argv = ["-p", "old", "--requeue", "--nice=9", "--mail-type=end", "--switches=2@5", "-o", "x"]
    (decision,) = batch(site(body), [{"argv": argv, "env": {"HOME": "/h"}}], "--engine", "interp")
    assert decision["argv"] == [
        "--partition=new", "--mail-type=END,FAIL", "--begin=2027-06-30T08:00", "--nice=5",
        "--switches=1@5", "--no-requeue", "--output=x"]
    assert (decision.edits["env"], decision.edits["partitions"]) == ("A=b,c", "new")
