import json
import shlex

import pytest


def rule(requirement, name="r"):
    return f'\nrule {name} {{\n require {requirement}\n message "no"\n}}\n'


SHARE = rule("job.cores <= 4 cores/gpu * job.gpus")


@pytest.mark.parametrize("body, line, added, removed", [
    (SHARE, "-p new -G1 -c5", ["--cpus-per-task=4"], ["--cpus-per-task=5"]),
    (SHARE, "-p new -G1 -c5", ["--gpus=2"], ["--gpus=1"]),
    (SHARE, "-p new", ["--gpus=1"], []),
    ("", "-p old -t 1-0", ["--time=02:00:00"], ["--time=1-00:00:00"]),
    ("", "-p old -t 1-0", ["--partition=batch"], ["--partition=old"]),
    (rule("job.memory <= 10 GB"), "--mem=50G", ["--mem=10G"], ["--mem=50G"]),
    (rule('request.gpu_type == "fast"'), "-p both -G1", ["--gpus=fast:1"], ["--gpus=1"]),
    (rule("job.time <= 4 h"), "-t600 : -c2", ["--time=04:00:00"] * 2, ["--time=10:00:00"] * 2),
    (rule("not job.exclusive"), "--exclusive", [], ["--exclusive"]),
    (rule("not given(request.tasks_per_gpu)"), "-p new -N2 --gpus-per-node=2 --ntasks-per-gpu=3",
     ["--ntasks-per-node=6"], ["--ntasks-per-gpu=3"]),
    (rule("job.cores <= 4") + rule("job.time <= 1 h", "s"), "-c9 -t 99 -J name",
     ["--cpus-per-task=4", "--time=01:00:00"], ["--cpus-per-task=9", "--time=01:39:00"]),
])
def test_a_suggestion_changes_little(decide, body, line, added, removed):
    suggestions = decide(body, line)["suggestions"]
    assert len(suggestions) <= 3
    assert (added, removed) in [(found["added"], found["removed"]) for found in suggestions]


def test_a_suggestion_shows_its_bill_and_is_for_the_same_user(decide):
    body = rule('job.cores <= 2 and "chem" in job.groups and job.account == "a"')
    body += "charge c in cores = job.cores"
    who = ["--group", "chem", "--account", "a"]
    (suggestion,) = decide(body, "-c3", flags=who)["suggestions"]
    assert suggestion["charges"]["c"]["exact"] == ["2", "2"]
    assert decide(body, "-c3")["suggestions"] == []
    assert decide(body, "-c3", flags=[*who, "--no-suggestions"])["suggestions"] == []


@pytest.mark.parametrize("requirement, line", [
    ("job.memory <= 8 GB", "-c12 : --mem-per-cpu=1G"),
    ("job.het_index == 0 or not given(request.time)", "-t 10 : -c2"),
    ("given(request.max_nodes)", "-n2 -m arbitrary -w c1,c1"),
    ("job.tasks <= 1", "-N2-4 -n2 -w c[1-3]"),
])
def test_no_suggestion_is_one_that_would_be_refused(decide, requirement, line):
    decision = decide(rule(requirement), line)
    offered = [shlex.join(found["argv"]) for found in decision["suggestions"]]
    assert decision["verdict"] == "reject"
    assert [words for words in offered if decide(rule(requirement), words).rules()
            or ("arbitrary" in words and "--nodes" in words)] == []


def without_partition(argv):
    return [word for before, word in zip([""] + argv, argv)
            if not word.startswith(("-p", "--partition")) and before not in ("-p", "--partition")]


# The other shipped policies have no resource rule that a recorded request breaks.
@pytest.mark.parametrize("name, resource_rules", [
    ("hydra", {"cores_per_gpu", "tasks_per_gpu_binding"}),
    ("sherlock", {"gpus_required"}),
])
def test_most_recorded_rejections_have_a_suggestion(root, batch, name, resource_rules):
    policy = root / "policies" / name
    recorded = [json.loads(line)["argv"]
                for path in (root / "tests/conformance/recorded").glob("*/cases.jsonl")
                for line in path.read_text().splitlines()]
    lines = sorted({tuple(form) for argv in recorded for form in (argv, without_partition(argv))})
    decisions = batch(policy, [{"argv": argv} for argv in lines], "--no-suggestions")
    rejected = [{"argv": argv} for argv, decision in zip(lines, decisions)
                if resource_rules.intersection(decision.rules())]
    suggestions = [decision["suggestions"] for decision in batch(policy, rejected)]
    helped = sum(map(bool, suggestions))
    print(f"{name}: {helped} of {len(rejected)} rejections have a suggestion")
    assert rejected and helped >= 0.9 * len(rejected)
    offered = [{"argv": one["argv"]} for some in suggestions for one in some]
    assert {decision["verdict"] for decision in batch(policy, offered)} == {"accept"}


@pytest.mark.parametrize("line, first", [
    ("-p new --gpus-per-node=FAST:1", "--gpus-per-node=fast:1"),
    ("-p both --gres=gpu:fsat:2", "--gpus-per-node=fast:2"),
    ("-p mig -G sli:1", "--gpus=slice:1"),
    ("-p Both,nwe", "--partition=both,new"),
    ("-p both -C IB|Old", "--constraint=ib|old"),
])
def test_the_nearest_spelling_comes_first(decide, line, first):
    assert decide("", line)["suggestions"][0]["added"] == [first]


def test_an_added_node_count_is_not_written_as_a_range(decide):
    decision = decide(rule("job.gpus_per_node == 1"), "-p new -G2 --ntasks-per-gpu=4")
    assert ["--nodes=2"] in [found["added"] for found in decision["suggestions"]]


def test_a_suggestion_names_the_component_to_change(site, gpolc):
    result = gpolc("eval", site(SHARE), "--", *"-p new -G1 : -p new -G1 -c5".split())
    assert "component 1: use --cpus-per-task=4 in place of --cpus-per-task=5" in result.stdout
