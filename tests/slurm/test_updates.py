"""Looks for ways round a rule, and for innocent changes that are refused, on a real controller."""

import re
import time
from pathlib import Path

import pytest

POLICY = """gpol 1
cluster "example" { default_partition = "all", on_error = "accept" }
node "small" { hosts = "small[1-2]", cores = 8, memory = 64000 MB, gpus = 2, features = ["old"] }
node "large" { hosts = "large[1-2]", cores = 32, memory = 64000 MB, gpus = 2, features = ["new"] }
partition "all" { nodes = ["small", "large"], default_memory_per_cpu = 1000 MB }
partition "short" { nodes = ["large"], max_time = 1 h, default_memory_per_cpu = 1000 MB }
partition "legacy" { nodes = ["small"], default_memory_per_cpu = 1000 MB }
default time = 2 h
rule share {
  when job.gpus > 0
  require job.held.cores <= node.cores / node.gpus * job.gpus
  message "over the share"
}
rule gpu_time { when job.gpus > 0 require job.time <= 4 h message "four hours" }
rule cpu_size { when job.gpus == 0 require job.held.cores <= 12 message "twelve cores" }
rule sweep { require job.array_tasks * job.gpus <= 4 message "four GPUs in all" }
rule paced { when job.array_tasks > 10 require request.array == "1-20%2" message "two at once" }
rule second { when job.het_index == 1 require job.gpus == 0 message "GPUs go first" }
rule risky { when request.name == "fault" require job.cpus / job.gpus > 0 message "no" }
rule named { require request.name != "reserved" message "that name is taken" }
"""
NODES = """SelectTypeParameters=CR_Core_Memory
AllowSpecResourcesUsage=YES
SchedulerType=sched/backfill
NodeName=small[1-2] Sockets=1 CoresPerSocket=8 RealMemory=64000 Gres=gpu:2 Feature=old
NodeName=large[1-2] Sockets=1 CoresPerSocket=32 RealMemory=64000 Gres=gpu:2 Feature=new
PartitionName=all Nodes=ALL DefMemPerCPU=1000 Default=YES
PartitionName=short Nodes=large[1-2] DefMemPerCPU=1000 MaxTime=60
PartitionName=legacy Nodes=small[1-2] DefMemPerCPU=1000
"""


@pytest.fixture(scope="module")
def controller(start_slurm, plugins, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "policy.gpol").write_text(POLICY)
    (site / "nodes.conf").write_text(NODES)
    (site / "gres.conf").write_text((Path(__file__).parent / "sites/gres.conf").read_text())
    settings = {"plugins": [plugins / "job_submit_gpol.so"], "env": {"GPOL_POLICY": str(site)}}
    slurm = start_slurm(site / "nodes.conf", "JobSubmitPlugins=gpol", **settings)
    slurm.policy = site / "policy.gpol"
    return slurm


@pytest.fixture
def slurm(controller):
    yield controller
    controller.run("scancel", "--user=root")


def updated(slurm, job_id, changes):
    return slurm.run("scontrol", "update", f"JobId={job_id}", *changes.split()).returncode == 0


def wait_for_load(slurm, count):
    deadline = time.monotonic() + 60
    while slurm.log().count("job_submit/gpol: loaded") < count:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def described(slurm, job_id):
    job = slurm.job(job_id)
    return {name: job[name] for name in job if not re.search("Eval|Start|End|Reason", name)}


@pytest.mark.parametrize(
    "options, changes",
    [
        # Slurm finds its prefix anywhere.
        ("-t600", "TresPerJob=xgres:gpu:1"),
        # It ignores the first of these, and adds a task for the second.
        ("--gres=gpu:2 --mincpus=32", "MinCPUsNode=0 Gres=gpu:1"),
        ("-n1 -c12", "NumNodes=2"),
        # It applies the CPUs, refuses the next field, and never gets to the GPUs.
        ("--gres=gpu:1 -c16", "CPUsPerTask=32 NumCPUs=32 Gres=gpu:2 Nice=-5"),
        ("--gres=gpu:1 -c16", "CPUsPerTask=32 NumCPUs=32 Gres=gpu:2 Prefer=new"),
        ("--gres=gpu:1 -c16 --time-min=60", "CPUsPerTask=32 Gres=gpu:2 TimeLimit=30"),
        ("--gres=gpu:1 -c6 -C new", "Prefer=old"),
        # Cores that are set aside give the job its whole node.
        ("-Cnew", "CoreSpec=1"),
        # Its copy of a job has no array.
        ("--gres=gpu:1 --array=1-4", "Gres=gpu:2"),
    ],
)
def test_refused_and_nothing_changes(slurm, options, changes):
    job_id = slurm.submit("-H", *options.split())
    before = described(slurm, job_id)
    assert not updated(slurm, job_id, changes)
    assert described(slurm, job_id) == before


@pytest.mark.parametrize(
    "options, changes, tres",
    [
        ("--gres=gpu:1 -c16", "CPUsPerTask=32 NumCPUs=32 Gres=gpu:2", "cpu=32,.*gpu=2"),
        ("--gres=gpu:1 -c16", "CPUsPerTask=32 NumCPUs=32 TresPerNode=gpu:2", "cpu=32,.*gpu=2"),
        ("--gres=gpu:2", "Gres=gpu:1", "gpu=1"),
        ("-G2", "TresPerJob= Gres=gpu:1", "gpu=1"),
        ("-G1", "Partition=short TimeLimit=30", "gpu=1"),
        ("-G1 -C new", "Partition=legacy Features=old", "gpu=1"),
        ("-G1", "Prefer=old Comment=x TimeLimit=180", "gpu=1"),
        ("-G1", "OverSubscribe=NO", "cpu=1,.*gpu=1"),
        ("--gres=gpu:1 -n1 -c2", "NumNodes=2 NumTasks=2", "cpu=4,.*gpu=2"),
        ("--gpus-per-task=1 -n1", "NumTasks=2 NumCPUs=2", "gpu=2"),
        # Some releases lower the tasks here by themselves.
        ("--ntasks-per-gpu=2 -n4", "Name=other", "cpu=[24],.*gpu=2"),
        ("-G1 --cpus-per-gpu=4 --mem-per-gpu=2G", "TimeLimit=10", "cpu=4,mem=2G"),
        ("-G1 -c2", "MinMemoryCPU=2048", "mem=4G"),
        ("-Cold", "CoreSpec=1", "cpu=[78],"),
        ("-Cnew -c4", "CoreSpec=*", "cpu=4,"),
        ("-G2 -N1 --exclusive", "Name=other", "gpu=2"),
    ],
)
def test_accepted_and_allocated(slurm, options, changes, tres):
    job_id = slurm.submit("-H", *options.split())
    assert updated(slurm, job_id, changes), slurm.log()[-1500:]
    slurm.run("scontrol", "release", job_id)
    assert re.search(tres, slurm.allocation(job_id)["TRES"])


@pytest.mark.parametrize(
    "options, removal, heeded_by_22_05",
    [
        ("--gres=gpu:1", "Gres=gpu:0", False),
        ("--gres=gpu:1", "TresPerNode=", True),
        ("-G1", "TresPerJob=gres:gpu:0", False),
        ("-G1", "TresPerJob=", True),
        ("-n1 --gpus-per-task=1", "TresPerTask=", False),
        ("--sockets-per-node=1 --gpus-per-socket=1", "TresPerSocket=", False),
    ],
)
def test_gpus_count_as_gone_only_if_they_go(slurm, release, options, removal, heeded_by_22_05):
    job_id = slurm.submit("-H", *options.split())
    heeded = heeded_by_22_05 if release < (23, 2) else release >= (26, 5)
    assert updated(slurm, job_id, f"{removal} TimeLimit=600") == heeded
    slurm.run("scontrol", "release", job_id)
    assert ("gpu" not in slurm.allocation(job_id)["TRES"]) == heeded


def test_an_empty_gres_is_no_way_round(slurm):
    job_id = slurm.submit("-H", "--gres=gpu:1")
    accepted = updated(slurm, job_id, "Gres= TimeLimit=600")
    slurm.run("scontrol", "release", job_id)
    assert ("gpu" not in slurm.allocation(job_id)["TRES"]) == accepted


@pytest.mark.parametrize(
    "options, changes",
    [("-N1 -n2", "TasksPerNode=20"), ("-N1 -n2 --ntasks-per-node=20", "Requeue=0")],
)
def test_slurm_cannot_count_the_tasks_past_a_rule(slurm, options, changes):
    result = slurm.run("sbatch", "--parsable", "-H", *options.split(), "--wrap=true")
    if result.returncode != 0:
        assert "twelve cores" in result.stderr
        return
    job_id = result.stdout.strip()
    updated(slurm, job_id, changes)
    assert slurm.job(job_id)["NumTasks"] == "2"


def test_a_list_of_node_counts_is_no_way_round(slurm, release):
    job_id = slurm.submit("-H", "-n1", "-c6")
    assert updated(slurm, job_id, "NumNodes=1-2")
    if release >= (23, 2):
        assert not updated(slurm, job_id, "NumNodes=1,4")
        assert updated(slurm, slurm.submit("-H", "-N1,2", "-c4"), "NumNodes=1-4")
        job_id = slurm.submit("-H", "-N1,4", "-n4", "-c3")
        updated(slurm, job_id, "NumTasks=1 CPUsPerTask=8 NumCPUs=8")
        slurm.run("scontrol", "release", job_id)
        assert int(slurm.allocation(job_id)["NumCPUs"]) <= 12


def test_a_capped_list_of_node_counts_stays_a_list(slurm, release):
    result = slurm.run("sbatch", "--parsable", "-N1,2,4", "-c4", "--wrap=true")
    assert (result.returncode == 0) == (release >= (23, 2))
    if result.returncode == 0:
        assert slurm.allocation(result.stdout.strip())["NumCPUs"] == "8"


def test_an_array_within_the_rules(slurm):
    assert updated(slurm, slurm.submit("-H", "--gres=gpu:1", "--array=1-2"), "Gres=gpu:2")
    assert updated(slurm, slurm.submit("-H", "--array=1-5%1"), "ArrayTaskThrottle=3")


def test_a_throttle_that_breaks_a_rule_is_logged_but_slurm_has_already_set_it(slurm):
    job_id = slurm.submit("-H", "--array=1-20%2")
    assert not updated(slurm, job_id, "ArrayTaskThrottle=0")
    assert "two at once" in slurm.log()
    assert slurm.job(job_id)["ArrayTaskId"] == "1-20"


def test_a_component_stays_one(slurm):
    first = int(slurm.submit("-H", "-c1", ":", "-H", "-c1"))
    assert not updated(slurm, f"{first}+1", "Gres=gpu:1")
    assert updated(slurm, f"{first}+0", "Gres=gpu:1")


def test_a_preference_does_not_lift_the_constraint(slurm):
    options = ["--parsable", "--gres=gpu:1", "-C", "new", "--prefer=old", "--wrap=true"]
    result = slurm.run("sbatch", "-c6", *options)
    assert "--prefer is ignored" in result.stderr
    assert slurm.allocation(result.stdout.strip())["NodeList"].startswith("large")
    result = slurm.run("sbatch", "-c4", *options)
    assert result.stderr == ""
    assert slurm.allocation(result.stdout.strip())["NodeList"].startswith("small")


def test_on_error_excuses_a_fault_and_no_oversize_request(slurm):
    slurm.submit("-H", "-Jfault")
    result = slurm.run("sbatch", "-H", "-p", "all," * 5000, "--wrap=true")
    assert result.returncode != 0 and "4096" in result.stderr.replace(",", "")


def test_cores_set_aside_take_the_whole_node(slurm):
    assert "twelve cores" in slurm.run("sbatch", "-Cnew", "--core-spec=1", "--wrap=true").stderr


def test_an_end_time_counts_as_the_limit_that_it_comes_to(slurm):
    job_id = slurm.submit("-G1", "-t60")
    slurm.allocation(job_id)
    assert not updated(slurm, job_id, "EndTime=now+5hours")
    assert not updated(slurm, job_id, "TimeLimit=10 EndTime=now+5hours")
    assert slurm.job(job_id)["TimeLimit"] == "01:00:00"
    assert updated(slurm, job_id, "EndTime=now+230minutes")
    assert slurm.job(job_id)["TimeLimit"].startswith("03:5")


def test_a_running_job(slurm):
    job_id = slurm.submit("-N2", "-n12", "-Cold", "-t180")
    slurm.allocation(job_id)
    assert not updated(slurm, job_id, "Name=reserved")
    assert updated(slurm, job_id, "Name=other TimeLimit=170")

    slurm.policy.write_text(POLICY + 'rule brief { require job.time <= 2 h message "brief" }')
    try:
        wait_for_load(slurm, 2)
        assert updated(slurm, job_id, "Comment=note TimeLimit=160")
        assert not updated(slurm, job_id, "Name=reserved")
    finally:
        slurm.policy.write_text(POLICY)
        wait_for_load(slurm, 3)
