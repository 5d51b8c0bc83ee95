"""Times decisions and loading as a policy gains rules, and as a cluster gains node classes."""

import random
import tempfile
from pathlib import Path

import workload
from contest import PEERS, ROUNDS, run, summary

JOBS = 50_000


def account_rules(count):
    rules = [
        f'rule limit{i} {{\n  when job.account == "account{i}"\n'
        f'  require job.held.gpus <= {1 + i % 10}\n  message "too many GPUs"\n}}\n'
        for i in range(count)
    ]
    return (PEERS / "policy.gpol").read_text() + "".join(rules)


def node_classes(partitions, each=5):
    """So many classes in each partition, no two of them alike."""
    lines = ["gpol 1", "import std.gpus", 'cluster "wide" { default_partition = "p0" }']
    for i in range(each * partitions):
        lines.append(
            f'node "n{i}" {{ hosts = "n{i}h[1-16]", cores = {32 + 8 * (i % 5)},'
            f' memory = {(256 + 64 * (i % 5)) * 1024 + i} MB, gpus = {{ "a100": 4 }} }}'
        )
    for i in range(partitions):
        classes = [f"n{each * i + place}" for place in range(each)]
        lines.append(f'partition "p{i}" {{ nodes = {classes}, default_memory_per_cpu = 4 GB }}')
    lines += [
        "default time = 2 h",
        "rule share {\n  when job.wants_gpus",
        "  require job.held.cores <= node.cores / node.gpus * job.held.gpus",
        '  message "too many cores"\n}',
        "charge cost in core*h = job.held.cores * job.time",
    ]
    return "\n".join(lines) + "\n"


def jobs_with(option, count):
    """The usual jobs, each with the option for a random one of `count` accounts or partitions."""
    generator = random.Random(2)
    for argv, job in workload.jobs(JOBS):
        yield [*argv, option.format(generator.randrange(count))], job


def measure(build):
    cases = {f"{n} rules": (account_rules(n), "--account=account{}", n) for n in (10, 1000, 10000)}
    cases["1 class"] = (node_classes(1, 1), "--partition=p{}", 1)
    cases |= {f"{5 * n} classes": (node_classes(n), "--partition=p{}", n) for n in (1, 8, 40)}
    times, detailed, loads = {}, {}, {}
    with tempfile.TemporaryDirectory() as temporary:
        files = {name: [Path(temporary, name + end) for end in (".txt", ".gpol")] for name in cases}
        for name, (text, option, count) in cases.items():
            workload.write(files[name][0], jobs_with(option, count))
            files[name][1].write_text(text)
        for _ in range(ROUNDS):
            for name, paths in files.items():
                time, answers = run(build, "gpol", *paths, "decide")
                assert 0 < answers.count(-1) < JOBS, f"with {name}, every job has the same verdict"
                times.setdefault(name, []).append(time)
                detailed.setdefault(name, []).append(run(build, "gpol", *paths, "details")[0])
                loads.setdefault(name, []).append(run(build, "gpol", *paths, "load")[0])
    samples = {"ns_per_decision": times, "ns_with_details": detailed, "load_ms": loads}
    return {"scale": {name: summary(each)[0] for name, each in samples.items()}}
