"""Policies that must not compile, and what their authors are told."""

import pytest


def rule(requirement):
    return f'rule r {{\n  require {requirement}\n  message "m"\n}}'


def given(values):
    return f'test "t" {{\n  submit ""\n  given {values}\n  expect accept\n}}'


@pytest.mark.parametrize("statements, code, words", [
    (rule("job.memory <= 4"), "E0204", "4 GB"),
    (rule("job.gpus <= job.gpus_per_node"), "E0204", "job.nodes"),
    (rule("job.cpus <= job.cores"), "E0204", "threads"),
    (rule("job.memory <= 4 GB/cpu"), "E0204", "job.cpus"),
    (rule("job.gpus / job.gpus <= job.cores"), "E0204", "a plain number with cores"),
    (rule("job.gpus in [1 gpu, 2 cores]"), "E0204", "cannot mix"),
    (rule("job.time < 1h30m"), "E0206", "1 h + 30 min"),
    (rule("job.memory < 4 gb"), "E0206", "`GB`"),
    (rule("job.qos in job.groups"), "E0205", "given(job.qos)"),
    (rule("given(request.time) or request.time > 2 h"), "E0205", "may be unset"),
    (rule('any(f in request.features: f == "ibb")'), "E0210", "`ib`"),
    (rule('{ "fsat": 1 }[job.gpu_type] == 1'), "E0210", "`fast`"),
    (rule('capture(job.user, "a") == "a"'), "E0211", "no group"),
    (rule('weekday(clock) == "sunday"'), "E0210", "`Sunday`"),
    (rule("job.time <= previous.time"), "E0205", "given(previous.time)"),
    ('add mail_types "end"', "E0210", "`END`"),
    ('set env = { "A": "b" }', "E0311", 'set env["NAME"]'),
    ('set env["A=B"] = "c"', "E0311", "nor hold `=`"),
    ('set script = "x"', "E0311", "not a field that can be edited"),
    ("reroute all [partition]", "E0209", "once the job has a partition"),
    ('table t from "t.csv" { a: date }', "E0203", "its key"),
    ('table t from "t.csv" { a: string }\nlet x = t["k"].b', "E0202", "no column `b`"),
    ("charge c in SU = 1", "E0206", "unit SU"),
    ("unit SU\ncharge c in SU = 2 SUs", "E0206", "did you mean `SU`"),
    ("fact load: int = 0.5", "E0203", "whole number"),
    ("fact loads: [int] = [1, 1.5]", "E0203", "whole number"),
    ("option wait: time = 1 h", "E0305", "--wait"),
    ('add gres "nvme:1,gpu:1"', "E0311", "gpus_per_node"),
    ('node "n" { count = 1, cores = 1, memory = 1 GB, features = ["a,b"] }', "E0309", '"a", "b"'),
    (given('user = "ana", user = "bo"'), "E0304", "given twice"),
])
def test_a_mistake_is_named(gpolc, policy, statements, code, words):
    result = gpolc("check", policy(statements))
    output = result.stdout + result.stderr
    assert result.returncode == 1
    assert f"error[{code}]" in output and words in output, output
