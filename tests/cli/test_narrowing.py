"""An accepted job is left nowhere that breaks a rule."""

import random

import pytest


def rule(requirement):
    return f'\nrule r {{\n require {requirement}\n message "no"\n}}\n'


SHARE = rule("job.cores <= node.cores / node.gpus * job.gpus")
ALL = 'default_partition = "batch", candidates = "all"'
NAMED = 'default_partition = "batch", slurm = "24.11"'


def test_a_partition_with_no_passing_class_leaves_the_list(decide):
    denied, too_long = decide(SHARE, "-p new,old -G1 -c8", "-p old,new -G1 -t 3:00:00")
    for decision in denied, too_long:
        assert (decision.option("partition"), decision.option("exclude")) == ("new", None)


def test_a_failing_class_is_excluded_beside_the_users_own_hosts(decide):
    plain, merged = decide(SHARE, "-p both -G1 -c8", "-p both -G1 -c8 -x b4,s2")
    assert (plain.option("exclude"), plain.places) == ("s[1-4]", ["both/big"])
    assert merged.option("exclude") == "b4,s[1-4]"


def test_a_class_that_does_not_fit_needs_no_exclusion(decide):
    lines = "-p both -G1 -c16", "-p loose -G1 -c16", "-p loose -G1 -c8 -w b1"
    for decision in decide(SHARE, *lines):
        assert (decision["verdict"], decision.option("exclude")) == ("accept", None)


def test_a_class_without_hosts_takes_its_partition_along(decide):
    alone, paired = decide(SHARE, "-p loose -G1 -c8", "-p loose,mig -G fast:1 -c5")
    assert (alone.rules(), alone["findings"][0]["node"]) == (["r"], "anon")
    assert paired.option("partition") == "loose,mig"
    assert decide(SHARE, "-p loose,new -G1 -c8").option("partition") == "new"


def test_a_class_that_passes_elsewhere_takes_its_failing_partition_along(decide):
    decision = decide(rule('partition != "both" or node.name == "big"'), "-p old,both -G1")
    assert (decision.option("partition"), decision.option("exclude")) == ("old", None)


def test_a_host_that_the_job_names_is_not_excluded(decide):
    assert decide(rule('node.name != "small"'), "-p both -N2 -w s1").rules() == ["r"]


def test_the_gpu_type_is_pinned_for_the_whole_job(decide):
    alone, paired = decide(rule('gpu.name != "slice"'), "-p mig -G1", "-p mig,new -G1")
    assert (alone.option("gpus"), alone.edits) == ("fast:1", {})
    assert (paired.option("gpus"), paired.places) == ("fast:1", ["new/big", "mig/split"])


def test_the_class_goes_where_a_pin_cannot_work(decide):
    other, too_many = decide(rule('gpu.name != "slice"'), "-p old,mig -G1", "-p mig --gres=gpu:3")
    assert (other.option("gpus"), other.option("partition")) == ("1", "old")
    assert too_many.rules() == ["r"]


def test_with_candidates_all_every_class_that_can_hold_the_job_must_pass(decide):
    lines = "-p both -G1 -c4", "-p both -G1 -c8", "-p both -G1 -c16"
    assert [d["verdict"] for d in decide(SHARE, *lines, cluster=ALL)] == [
        "accept", "reject", "accept"]


def test_node_counts_are_pooled_over_the_passing_classes(decide):
    pooled, too_many, broken = decide(rule("job.cores_per_node <= node.cores / 2"), "-p both -N6",
                                      "-p both -N9", "-p both -N6 -c8")
    assert [(job["node"], job["nodes"], job["exact"]) for job in pooled["candidates"]] == [
        ("small", 6, False), ("big", 6, False)]
    assert too_many.rules() == ["slurm.does_not_fit"]
    assert broken.rules() == ["r"]


def test_a_class_too_small_alone_is_still_excluded(decide):
    decision = decide(rule('node.name != "small"'), "-p both -N3 -x s[1-2]")
    assert decision.option("exclude") == "s[1-4]"


def test_an_open_node_count_is_capped_and_the_job_does_not_grow(decide):
    capped, free, needs_more = decide(rule("job.nodes <= 2"), "-n8", "-n2", "-n40")
    assert (capped.option("nodes"), capped.option("use-min-nodes")) == ("1-2", "")
    assert [(job["nodes"], job["exact"]) for job in capped["candidates"]] == [(1, False)]
    assert free.option("nodes") is None
    assert needs_more.rules() == ["r"]
    assert decide(rule("job.nodes >= 2"), "-n8").rules() == ["r"]


def test_a_range_is_cut_to_the_counts_that_pass(decide):
    decision = decide(rule("job.nodes >= 2 and job.nodes <= 3"), "-N1-4")
    assert (decision.option("nodes"), decision.option("use-min-nodes")) == ("2-3", None)
    assert decision["candidates"][0]["nodes"] == 3


@pytest.mark.parametrize("body, asked, left", [
    (rule("job.nodes <= 2"), "1,3", "1"),
    (rule("job.nodes <= 3"), "1,3,4", "1-4:2"),
    (rule("job.nodes >= 2"), "1,3,4", "3-5:1"),
    ("clamp nodes <= 3", "1,2,4", "1-3"),
    (rule("job.nodes != 3"), "1,2,4", "1,2,4"),
    ("clamp nodes >= 2", "1,4", "2-4"),
    ("set nodes = 2", "1,3", "2"),
    (rule("job.nodes == 2"), "1,3", None),
])
def test_a_list_of_node_counts_gains_none_from_a_cap(decide, body, asked, left):
    decision = decide(body, f"-N {asked}", cluster=NAMED)
    assert (decision.option("nodes") if decision["verdict"] == "accept" else None) == left


def test_an_edit_that_shortens_a_list_is_quoted_for_the_range_that_is_left(decide):
    decision = decide("set tasks = 2", "-N1,3", cluster=NAMED)
    assert (decision.option("nodes"), decision["candidates"][0]["nodes"]) == ("1-2", 2)


def test_the_least_nodes_are_not_raised_where_that_would_add_tasks(decide):
    line = "-N1-2 --gpus-per-node=1 --ntasks-per-gpu=8"
    share = rule("job.cpus <= 4 cpus/gpu * job.gpus")
    alone, among = decide(share, f"-p new {line}", f"-p both {line}")
    assert alone.rules() == among.rules() == ["r"]
    assert decide(rule("job.nodes <= 1"), f"-p new {line}").option("nodes") == "1"


@pytest.mark.parametrize("field", ["qos", "reservation"])
def test_a_list_cannot_hide_a_name_from_a_rule(decide, field):
    one, both = decide(rule(f'job.{field} != "high"'), f"--{field}=low", f"--{field}=high,low",
                       cluster=NAMED)
    assert (one.rules(), both.rules()) == ([], ["gpol.name_list"])
    assert decide("", f"--{field}=high,low", cluster=NAMED)["verdict"] == "accept"


def test_a_class_whose_cap_would_leave_the_first_no_count_is_excluded(decide):
    decision = decide(rule('node.name == "small" or job.nodes == 1'), "-p both -n24")
    assert decision.option("exclude") == "b[1-4]"


def test_the_cap_holds_where_slurm_would_mix_classes(decide):
    assert decide(rule("job.nodes <= 5"), "-p both -N1-8").option("nodes") == "1-5"


def test_exact_needs_every_usable_class_to_give_the_same_totals(decide):
    same, different = decide("", "-p both -N1 -c2", "-p both -N1 --exclusive")
    assert [job["exact"] for job in same["candidates"]] == [True, True]
    assert [job["exact"] for job in different["candidates"]] == [False, False]


REQUIREMENTS = [
    "job.nodes <= 2", "job.nodes != 3", 'node.name != "small"', 'node.name != "anon"',
    'gpu.name != "slice"', "job.cores_per_node <= node.cores / 2", "job.gpus_per_node <= 1",
    'partition != "both" or node.name != "big"', 'node.name != "big" or job.nodes == 1',
]


def random_request(chance):
    partitions = chance.sample(["old", "new", "both", "loose", "mig"], chance.randint(1, 3))
    choices = [["-N1", "-N3", "-N6", "-N1-4", "-N2-8"], ["-n6", "-n20"], ["-c2", "-c5"],
               ["-G1", "-G4", "--gres=gpu:1", "--gres=gpu:2"]]
    options = [chance.choice(group) for group in choices if chance.random() < 0.6]
    return ["-p", ",".join(partitions), *options]


def possible_node_counts(decision):
    """A job has no more nodes than tasks or GPUs, and one if it gives no count at all."""
    totals = [int(total.split(":")[-1])
              for total in map(decision.option, ["ntasks", "gpus"]) if total]
    least, _, most = (decision.option("nodes") or f"1-{8 if totals else 1}").partition("-")
    return range(int(least), min([int(most or least), *totals]) + 1)


@pytest.mark.parametrize("seed", range(6))
def test_no_place_left_to_a_narrowed_job_breaks_a_rule(site, batch, seed):
    """Holds each narrowed job to one partition, one node count and, by `all`, every class."""
    chance = random.Random(seed)
    body = rule(" and ".join(f"({one})" for one in chance.sample(REQUIREMENTS, 3)))
    requests = [{"argv": random_request(chance)} for _ in range(300)]
    probes = []
    for decision in batch(site(body), requests, "--no-suggestions"):
        if decision["verdict"] != "accept":
            continue
        origin = decision["argv"]
        probes += [{"id": " ".join(origin), "argv": [*origin, "-p", partition, f"-N{nodes}"]}
                   for partition in decision.option("partition").split(",")
                   for nodes in possible_node_counts(decision)]
    decisions = batch(site(body, cluster=ALL), probes, "--no-suggestions")
    assert sum(decision["verdict"] == "accept" for decision in decisions) > 20
    assert [(d["id"], d["argv"]) for d in decisions if d.rules() == ["r"]] == []


@pytest.mark.parametrize("requirement, line, kind, value, message", [
    ('node.name != "small"', "-p both -G1", "exclude", "s[1-4]", "excluded s[1-4]"),
    ('node.name != "small"', "-p old,new -G1", "partition", "old", "left out partition old"),
    ('node.name != "anon"', "-p loose,new -G1", "partition", "loose", "left out partition loose"),
    ('gpu.name != "slice"', "-p mig -G1", "gpu_type", "fast", "set the GPU type to fast"),
    ("job.nodes == 1", "-n8", "nodes", "1", "set the node count to 1"),
    ("job.nodes >= 2 and job.nodes <= 3", "-N1-4", "nodes", "2-3", "set the node count to 2-3"),
])
def test_each_change_names_the_rule_that_it_keeps(decide, site, gpolc, requirement, line, kind,
                                                  value, message):
    body = rule("job.cores < 99").replace("rule r", "rule idle") + rule(requirement)
    message += ", to keep rule r"
    assert decide(body, line)["narrowings"] == [
        {"kind": kind, "value": value, "rules": ["r"], "message": message}]
    for command in "eval", "explain":
        assert f"  narrowed {message}\n" in gpolc(command, site(body), "--", *line.split()).stdout


def test_a_partition_that_cannot_hold_the_job_is_mentioned_only_if_the_user_named_it(decide):
    named, routed = decide('route all ["old", "new"]', "-p old,new -t 3:00:00", "-t 3:00:00")
    (narrowing,) = named["narrowings"]
    assert narrowing["rules"] == ["slurm.time_limit"]
    assert "partition old allows at most 2 h" in narrowing["message"]
    assert (routed.option("partition"), routed["narrowings"]) == ("new", [])
