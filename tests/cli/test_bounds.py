"""Decisions and proofs under `limits = "hard"`."""

import json

import pytest

CLUSTER = """gpol 1
cluster "test" {{ default_partition = "gpu", slurm = "22.05", limits = "{limits}" }}
node "big"   {{ hosts = "b[1-4]", sockets = 2, cores = 40, memory = 384 GB, gpus = 8 }}
node "small" {{ hosts = "s[1-2]", sockets = 2, cores = 16, memory = 384 GB, gpus = 2 }}
node "huge"  {{ count = 400, sockets = 2, cores = 128, memory = 384 GB, gpus = 8 }}
partition "gpu"   {{ nodes = ["big"], default_time = 1 h, default_memory_per_cpu = 1 GB }}
partition "mixed" {{ nodes = ["big", "small"], default_time = 1 h, default_memory_per_cpu = 1 GB }}
partition "long"  {{ nodes = ["big"], default_time = 9 h, default_memory_per_cpu = 1 GB }}
partition "wide"  {{ nodes = ["huge"], default_time = 1 h, default_memory_per_cpu = 1 GB }}
charge gpu_hours in gpu*h = job.held.gpus * job.time
charge memory_hours in GB*h = job.memory * job.time
"""
SOCKETS = "-N1 --sockets-per-node=1 --gpus-per-socket=2"


def rule(condition):
    return f'rule limit {{\n  require {condition}\n  message "too much"\n}}\n'


@pytest.fixture
def write(tmp_path):
    def write_policy(body, limits):
        path = tmp_path / "site.gpol"
        path.write_text(CLUSTER.format(limits=limits) + body)
        return path

    return write_policy


@pytest.fixture(params=["jit", "interp"])
def judge(gpolc, write, request):
    def decide_under(body, options, limits="hard"):
        flags = ("--engine", request.param, "--format", "json")
        return json.loads(gpolc("eval", write(body, limits), *flags, "--", *options.split()).stdout)

    return decide_under


def test_a_bound_stands_beside_the_estimate_and_the_quote_covers_it(judge):
    decision = judge("", SOCKETS)
    (job,) = decision["candidates"]
    assert job["held"]["gpus"] == 2
    assert job["bound"] == {"nodes": 1, "cpus": 1, "cores": 1, "gpus": 4, "memory_mib": 1024}
    assert decision["charges"]["gpu_hours"]["exact"] == ["2", "4"]


def test_without_the_attribute_there_is_no_bound(judge):
    decision = judge(rule("job.held.gpus <= 3"), SOCKETS, "estimate")
    assert "bound" not in decision["candidates"][0]
    assert decision["charges"]["gpu_hours"]["exact"] == ["2", "2"]


def test_the_quote_covers_each_node_count_that_is_left(judge):
    decision = judge(rule("job.memory <= 300 GB"), "-n4 --mem=100G")
    assert "--nodes=1-3" in decision["argv"]
    assert decision["candidates"][0]["bound"]["nodes"] == 3
    assert decision["charges"]["memory_hours"]["exact"] == ["100", "300"]


@pytest.mark.parametrize("condition", ["job.held.gpus <= 3", "job.gpus != 3"])
def test_a_refusal_names_the_allocation_and_rewords_the_job(judge, condition):
    decision = judge(rule(condition), SOCKETS)
    assert decision["verdict"] == "reject"
    assert "(Slurm could give this job 1 node, 1 core, " in decision["findings"][0]["message"]
    assert decision["suggestions"][0]["added"] == ["--gpus-per-node=2"]


def test_a_class_too_small_to_hold_the_job_alone_is_checked_as_a_part(judge):
    limit = rule('node.name == "big" or job.nodes != 2')
    options = "-p mixed --gpus=6 -N1-3"
    assert "--exclude=s[1-2]" not in judge(limit, options, "estimate")["argv"]
    assert "--exclude=s[1-2]" in judge(limit, options)["argv"]


def test_partitions_whose_defaults_would_mix_are_parted(judge):
    (narrowing,) = judge("", "-p gpu,long")["narrowings"]
    assert (narrowing["kind"], narrowing["value"]) == ("partition", "long")
    assert judge("", "-p gpu,long -t 5")["narrowings"] == []


def test_a_job_with_too_many_allocations_to_try_is_refused(judge):
    options = "-p wide -N300 -n600 --gpus-per-task=1 --cpus-per-gpu=8"
    decision = judge(rule("job.cores <= 60000"), options)
    assert [found["rule"] for found in decision["findings"]] == ["gpol.unbounded"]
    assert judge(rule("job.gpus <= 3000"), options)["verdict"] == "accept"


def test_the_job_and_the_partition_give_the_order(judge):
    (narrowing,) = judge("", "-p long,gpu")["narrowings"]
    assert narrowing["value"] == "gpu"
    backwards = 'partition "back" { nodes = ["small", "big"], default_memory_per_cpu = 1 GB }\n'
    for limits, first in ("hard", "small"), ("estimate", "big"):
        assert judge(backwards, "-p back", limits)["candidates"][0]["node"] == first


def test_tasks_for_each_node_pin_the_node_count(judge):
    decision = judge("", "--ntasks-per-node=4")
    assert "--nodes=1" in decision["argv"]
    assert decision["narrowings"][0]["message"].endswith("as Slurm could add nodes")
    assert judge("", "-c4")["narrowings"] == []


def test_the_fullest_node_has_its_share_of_the_memory(judge):
    smt = (
        'node "smt" { count = 1, cores = 32, threads_per_core = 2, memory = 64 GB }\n'
        'partition "smt" { nodes = ["smt"], default_memory_per_cpu = 1 GB }\n'
    )
    body = smt + rule("job.memory_per_node * job.nodes >= job.memory")
    assert judge(body, "-p smt -n4 -c3 --ntasks-per-core=1", "estimate")["verdict"] == "accept"


@pytest.mark.parametrize("limits", ["hard", "estimate"])
def test_only_a_proof_about_the_estimate_says_so(gpolc, write, limits):
    policy = write(rule("job.held.gpus <= 8") + "invariant few: job.held.gpus <= 9\n", limits)
    shown = gpolc("check", policy).stdout
    assert "proved: few" in shown
    assert ("estimate" in shown.replace(str(policy), "")) == (limits == "estimate")


def test_an_invariant_that_holds_only_for_the_estimate_is_broken(gpolc, write):
    body = rule(
        "request.nodes == 1 and request.max_nodes == 1 and request.gpus_per_socket == 2 and\n"
        "    request.sockets_per_node == 1 and job.cores == 1 and not job.exclusive and\n"
        "    not given(request.gpus_per_node) and not given(request.gpus) and\n"
        "    not given(request.gpus_per_task) and not given(request.cpus_per_gpu)"
    )
    result = gpolc("check", write(body + "invariant few: job.held.gpus != 3\n", "hard"))
    assert "invariant `few` is broken" in result.stdout + result.stderr
