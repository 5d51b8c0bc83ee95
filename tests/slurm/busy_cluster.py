"""Keeps a controller's nodes busy with random jobs and updates, and notes what each job gets."""

import os
import random
import re
import shlex
import sys
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance/recorder"))
from generator import Generator, read_cluster  # noqa: E402

PREFIX = os.environ.get("SLURM_PREFIX") or "/usr"
SANDBOX = Path(__file__).resolve().parent / "slurm-sandbox"
SITE = Path(__file__).resolve().parent / "sites/busy"
PARTITIONS = read_cluster(SITE / "cluster.conf")
JOBS_IN_A_ROUND = 70
ROUNDS_BETWEEN_EMPTYINGS = 8
ROUNDS_OF_PATIENCE = 4
MEGABYTES = {"M": 1, "G": 1024, "T": 1024 * 1024}


@dataclass
class Job:
    argv: list
    updates: list = field(default_factory=list)
    id: str = ""
    rounds: int = 0
    held: dict = field(default_factory=dict)  # empty until it starts


class Requests(Generator):
    """Small jobs that fit some node, many with the options that leave Slurm the most choice."""

    def __init__(self, seed, release):
        partitions = {
            name: [replace(shape, count=4) for shape in shapes]
            for name, shapes in PARTITIONS.items()
        }
        super().__init__(partitions, seed, 0.08 if release > (22, 5) else 0)

    def job(self):
        options, shape = self.plausible()
        options.pop("array", None)
        if self.chance(0.3):
            self.add_choice(options, shape)
        if self.chance(self.newer):
            self.add_newer(options, shape)
        options.pop("segment", None)  # it needs a block topology
        argv = [f"--{k}" if value is None else f"--{k}={value}" for k, value in options.items()]
        return Job(argv, [self.update() for _ in range(self.rng.choice([0] * 10 + [1, 1, 2]))])

    def add_choice(self, options, shape):
        few = self.rng.randint(1, 4)
        choices = [
            {"ntasks-per-core": 1}, {"ntasks-per-socket": few}, {"mincpus": 2 * few},
            {"overcommit": None}, {"spread-job": None}, {"distribution": "cyclic"},
            {"sockets-per-node": 2}, {"cores-per-socket": few}, {"nodes": f"{few}-4"},
            {"ntasks": 2 * few}, {"ntasks-per-node": few},
        ]
        if shape.gpus:
            choices += [{"gres-flags": "enforce-binding"}, {"cpus-per-gpu": 2 * few}]
        options.update(self.rng.choice(choices))
        if "cpus-per-gpu" in options:
            options.pop("cpus-per-task", None)

    def update(self):
        few = self.rng.randint(1, 4)
        return self.rng.choice([
            f"MinCPUsNode={2 * few}", f"NumCPUs={4 * few}", f"NumTasks={2 * few}",
            f"CPUsPerTask={2 * few}", f"NumNodes={few}", f"NumNodes=1-{few}",
            f"TasksPerNode={few}", f"MinMemoryNode={30000 * few}", f"MinMemoryCPU={2000 * few}",
            f"Gres=gpu:{few}", "ExcNodeList=", "Features=", "TimeLimit=5",
            f"Partition={self.rng.choice(sorted(self.partitions))}",
        ])


def holding(partition, resources):
    """Reads a line of squeue."""
    tres = dict(item.split("=") for item in resources.split(","))
    amount, unit = re.fullmatch(r"([\d.]+)([MGT])", tres.get("mem", "0M")).groups()
    return {
        "partition": partition,
        "nodes": int(tres["node"]),
        "cores": -(-int(tres["cpu"]) // PARTITIONS[partition][0].threads),
        "gpus": int(tres.get("gres/gpu", 0)),
        "memory_mib": round(float(amount) * MEGABYTES[unit]),
        "billing": int(tres.get("billing", 0)),
    }


def submit(slurm, jobs):
    """Gives those that the controller took. A job with updates is held until they are made."""
    controller = (slurm.folder / "slurmctld.pid").read_text().strip()
    lines = [f"PATH={PREFIX}/bin"]
    for number, job in enumerate(jobs):
        hold = ["--hold"] if job.updates else []
        steps = [f"scontrol update JobId=$id {shlex.quote(change)}" for change in job.updates]
        steps += ["scontrol release $id"] * len(hold) + [f"echo {number} $id"]
        sbatch = shlex.join(["sbatch", "--parsable", *hold, *job.argv, "--wrap=true"])
        # Each client would wait long for a controller that has died.
        lines.append(f"kill -0 {controller} || exit")
        lines.append(f"if id=$({sbatch}); then {'; '.join(steps)}; fi")
    taken = {}
    shell = ("nsenter", "--target", controller, "--net", "--uts", "sh")
    for line in slurm.run(*shell, input="\n".join(lines)).stdout.splitlines():
        number, job_id = line.split()
        taken[job_id] = replace(jobs[int(number)], id=job_id)
    return taken


def list_started(slurm):
    """None if the controller has died. Some odd jobs end it, with or without gpol."""
    if slurm.run(SANDBOX, "env", slurm.folder).returncode != 0:
        return None
    columns = "--Format=JobID:12,Partition:12,tres-alloc:200"
    lines = slurm.run("squeue", "-h", "--states=CF,R", columns).stdout.splitlines()
    return [line.split() for line in lines]


def run(start, jobs, seed):
    """Yields each of `jobs` that starts. The cluster fills up, and is emptied now and then.

    `start` gives a new controller.
    """
    slurm = start()
    rng = random.Random(seed)
    waiting, running = {}, []
    for turn in range(1, sys.maxsize):
        began = time.monotonic()
        batch = [job for _, job in zip(range(JOBS_IN_A_ROUND), jobs)]
        if not batch and not waiting:
            break
        waiting.update(submit(slurm, batch))
        time.sleep(max(0.0, began + 1 - time.monotonic()))  # the scheduler runs once a second
        started = list_started(slurm)
        if started is None:
            slurm, waiting, running = start(), {}, []
            continue
        for job_id, partition, resources in started:
            if job_id in waiting:
                running.append(job_id)
                yield replace(waiting.pop(job_id), held=holding(partition, resources))
        rng.shuffle(running)
        kept = 0 if turn % ROUNDS_BETWEEN_EMPTYINGS == 0 else len(running) * 3 // 5
        ended, running = running[kept:], running[:kept]
        for job in list(waiting.values()):
            job.rounds += 1
            if job.rounds > ROUNDS_OF_PATIENCE:
                ended.append(waiting.pop(job.id).id)
        if ended:
            slurm.run("scancel", *ended)
    if running:
        slurm.run("scancel", *running)
