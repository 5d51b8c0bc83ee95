"""Times job_submit_gpol.so beside Slurm's own Lua plugin, inside one slurmctld.

Each job is submitted twice with sbatch, once for each plugin, so both meet caches as cold as a
controller's really are. Run alone, it takes a build folder and prints the figures.
"""

import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import workload
from contest import PEERS

HERE = Path(__file__).resolve().parent
SANDBOX = HERE.parent / "slurm/slurm-sandbox"
JOBS = 600
WARM_UP = 30  # jobs, in which memory is allocated and symbols are bound
WIDE_NODES = 5000
CLUSTER = """NodeName=c[001-100] CPUs=64 RealMemory=262144
NodeName=a[01-16] CPUs=64 RealMemory=524288 Gres=gpu:a100:4
NodeName=v[1-8] CPUs=24 RealMemory=196608 Gres=gpu:v100:2
PartitionName=cpu Nodes=c[001-100] MaxTime=7-0 Default=YES
PartitionName=a100 Nodes=a[01-16] MaxTime=7-0
PartitionName=v100 Nodes=v[1-8] MaxTime=7-0
"""


class Call(NamedTuple):
    nanoseconds: int
    accepted: bool
    partition: str
    excluded: set


def parse(line):
    nanoseconds, code, partition, excluded = line.split()
    partition = partition.replace("cpu", "-")  # Lua names the default, and gpol leaves it unset
    ranges = re.findall(r"(\d+)(?:-(\d+))?", excluded)
    hosts = {host for low, high in ranges for host in range(int(low), int(high or low) + 1)}
    return Call(int(nanoseconds), code == "0", partition if code == "0" else "", hosts)


def agree(gpol, lua, options, limits):
    """gpol also excludes hosts where Slurm might spread a job further than Lua reckons with."""
    if limits == "hard":
        return lua.accepted or not gpol.accepted
    may_spread = any(re.match(r"--(gpus|ntasks)=[2-9]", option) for option in options)
    hosts_agree = gpol.excluded >= lua.excluded if may_spread else gpol.excluded == lua.excluded
    return hosts_agree and (gpol.accepted, gpol.partition) == (lua.accepted, lua.partition)


def write_small_site(site):
    (site / "nodes.conf").write_text(CLUSTER)
    shutil.copy(PEERS / "policy.gpol", site)
    shutil.copy(PEERS / "job_submit.lua", site)


def write_wide_site(site):
    shapes = list(itertools.product([16, 24, 32, 48, 64, 96], [128, 256, 384, 512, 1024], [4, 8]))
    # A site buys its nodes in no order of size, so the excluded hosts are not one range.
    random.Random(1).shuffle(shapes)
    conf, gpol, lua = [], ["gpol 1"], []
    for i, (cores, gigabytes, gpus) in enumerate(shapes):
        first, last = i * WIDE_NODES // len(shapes) + 1, (i + 1) * WIDE_NODES // len(shapes)
        hosts, memory = f"n[{first:04}-{last:04}]", gigabytes * 1024
        conf.append(f"NodeName={hosts} CPUs={cores} RealMemory={memory} Gres=gpu:{gpus}")
        shared = f'hosts = "{hosts}", cores = {cores}, gpus = {gpus}, memory = {memory}'
        gpol.append(f'node "k{i}" {{ {shared} MB }}')
        lua.append(f"{{ {shared}, count = {last - first + 1}, rate = 16, days = 3 }},")
    names = json.dumps([f"k{i}" for i in range(len(shapes))])
    conf.append("PartitionName=all Nodes=ALL MaxTime=7-0 Default=YES")
    gpol.append(f'partition "all" {{ nodes = {names}, max_time = 7 d }}')
    shared_lua, own_lua = ((PEERS / name).read_text() for name in ("job_submit.lua", "wide.lua"))
    (site / "nodes.conf").write_text("\n".join(conf) + "\n")
    (site / "nodes.gpol").write_text("\n".join(gpol) + "\n")
    script = [shared_lua, "local wide = {", *lua, "}", own_lua]
    (site / "job_submit.lua").write_text("\n".join(script))
    shutil.copy(PEERS / "wide.gpol", site / "policy.gpol")


def wide_jobs(count):
    """The workload's GPU jobs, without their partitions and types."""
    pick = random.Random(1).choice
    jobs = (job for _, job in workload.jobs(2 * count))
    gpu_jobs = (job for job in jobs if job["gpus"] + job["gpus_per_node"] + job["gpus_per_task"])
    for job in itertools.islice(gpu_jobs, count):
        yield workload.options({**job, "partition": 0, "gpu_type": 0}, pick)


def time_calls(build, write_site, jobs, limits):
    """Gives gpol's call and Lua's for each job that reached the controller."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("plugins", "site"):
            (folder / part).mkdir()
        write_site(folder / "site")
        policy = folder / "site/policy.gpol"
        attribute = f'limits = "{limits}", default_partition'
        policy.write_text(policy.read_text().replace("default_partition", attribute))
        stopwatch = folder / "plugins/job_submit_stopwatch.so"
        source = HERE / "job_submit_stopwatch.c"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", stopwatch], check=True)
        environment = {
            "PATH": os.environ["PATH"],
            "SLURM_CONF": str(folder / "slurm.conf"),
            "GPOL_POLICY": str(folder / "site"),
            "STOPWATCH_FIRST": str(build / "lib/slurm/job_submit_gpol.so"),
            "STOPWATCH_SECOND": str(next(Path("/usr/lib").glob("*/slurm-wlm/job_submit_lua.so"))),
            "STOPWATCH_LOG": str(folder / "calls"),
        }
        start = [SANDBOX, "start", folder, folder / "site/nodes.conf", "JobSubmitPlugins=stopwatch"]
        try:
            subprocess.run(start, env=environment, check=True)
            pairs = []
            with open(folder / "calls") as calls:
                for options in jobs:
                    command = [folder / "bin/sbatch", "--hold", "--wrap=true", *options]
                    for _ in range(2):
                        subprocess.run(command, env=environment, cwd=folder, capture_output=True)
                    if lines := calls.readlines():
                        gpol, lua = map(parse, lines)
                        assert agree(gpol, lua, options, limits), f"{options}: {lines}"
                        pairs.append((gpol, lua))
            return pairs[WARM_UP:]
        finally:
            subprocess.run([SANDBOX, "stop", folder], env=environment, check=True)


def medians(pairs, accepted):
    chosen = [pair for pair in pairs if pair[0].accepted == pair[1].accepted == accepted]
    gpol, lua = (round(statistics.median(c.nanoseconds for c in side)) for side in zip(*chosen))
    return {"jobs": len(chosen), "gpol_ns": gpol, "lua_ns": lua, "ratio": round(gpol / lua, 3)}


def measure(build, jobs=JOBS):
    if os.geteuid() != 0 or not Path("/usr/sbin/slurmctld").exists():
        print("Skipped: a private controller needs root and slurmctld.")
        return {"controller": {}}
    figures = {}
    for limits, prefix in (("hard", "hard_"), ("estimate", "")):
        small_jobs = (options for options, _ in workload.jobs(jobs))
        small = time_calls(build, write_small_site, small_jobs, limits)
        wide = time_calls(build, write_wide_site, wide_jobs(jobs // 2), limits)
        figures[prefix + "accepted"] = medians(small, True)
        figures[prefix + "refused"] = medians(small, False)
        figures[prefix + "accepted_on_5000_nodes"] = medians(wide, True)
    return {"controller": figures}


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:])), indent=2))
