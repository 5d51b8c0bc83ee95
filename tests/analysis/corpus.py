"""Invariants and changes of the kinds that a site writes, on a small cluster and shipped ones."""

import re
from pathlib import Path

POLICIES = Path(__file__).resolve().parent.parent.parent / "policies"

LAB = """gpol 1
import std.gpus
cluster "lab" { default_partition = "gpu", slurm = "24.11", limits = "hard" }
node "cpu" { hosts = "c[01-20]", cores = 64, memory = 256 GB }
node "small" { hosts = "s[1-8]", cores = 32, memory = 256 GB, gpus = { "a100": 4 } }
partition "batch" { nodes = ["cpu"], max_time = 5 d, default_memory_per_cpu = 4 GB }
partition "gpu" { nodes = ["small"], max_time = 2 d, default_memory_per_cpu = 2 GB }
"""
MIXED = LAB.replace('["small"]', '["small", "big"]') + (
    'node "big" { hosts = "b[1-2]", cores = 64, memory = 512 GB, gpus = { "h100": 8 } }\n'
)


def shipped(name):
    return (POLICIES / name / "policy.gpol").read_text()


def rule(requirement, name="limit", when="true"):
    return f'rule {name} {{\nwhen {when}\nrequire {requirement}\nmessage "no"\n}}\n'


def reversed_blocks(text, keyword):
    """With the top-level statements that begin with `keyword` in the opposite order."""
    block = re.compile(rf"^{keyword} (?:[^\n]*\}}|.*?^\}})$", re.M | re.S)
    found = block.findall(text)
    assert len(found) > 1
    return block.sub(lambda _: found.pop(), text)


def renamed(text, old, new):
    assert old in text
    return text.replace(old, new)


HYDRA, SHERLOCK, MONSOON, TURING = map(shipped, ["hydra", "sherlock", "monsoon", "turing"])
NEW = 'event == "modify" or '
STAFF = '"staff" in job.groups or "admin" in job.groups'
ANY_STAFF = 'any(g in job.groups: g == "staff" or g == "admin")'
LEADER = "(job.het_index ?? 0) == 0"
CLAMP = "clamp memory_per_node <= 100 GB\n"
NODE_HOURS = rule("job.nodes * job.time <= 48 node*h")
PER_NODE = rule("job.gpus_per_node <= 2")
COST = "charge cost in gpu*h = job.held.gpus * job.time\n"
LIMITS = rule("job.held.gpus <= 8", "gpus") + rule("job.time <= 1 d", "time")
MEMBERS = rule(STAFF, when='partition == "gpu"')

# By kind: the policy and the invariant.
INVARIANTS = {
    "lists": [
        (LAB + rule(ANY_STAFF), STAFF),
        (LAB + rule(STAFF), ANY_STAFF),
        (LAB + rule('all(l in job.licenses: l != "matlab")'), '"matlab" not in job.licenses'),
        (LAB + rule('all(l in job.licenses: l in ["a", "b"])'), '"c" not in job.licenses'),
        (LAB + rule(ANY_STAFF), '"staff" in job.groups'),
        (LAB + rule('"lab-x" in job.groups'), 'any(g in job.groups: starts_with(g, "lab-"))'),
        (SHERLOCK, 'partition != "owners" or any(g in job.groups: g == "owners")'),
    ],
    "heterogeneous": [
        (LAB + rule("job.held.gpus <= 4", when=LEADER), "job.held.gpus <= 4"),
        (LAB + rule("job.held.gpus <= 4", when="not given(job.het_index)"), "job.held.gpus <= 4"),
        (LAB + rule("not given(job.het_index)"), LEADER),
        (LAB + rule("(job.het_index ?? 0) < 4"), "(job.het_index ?? 0) < 2"),
        (HYDRA, "not given(job.het_index) or job.gpus <= 2"),
    ],
    "patterns": [
        (LAB + rule("matches(job.user, '^u[0-9]{5}$')"), 'starts_with(job.user, "u")'),
        (LAB + rule("matches(job.user, '^[a-z]+$')"), 'not contains(job.user, " ")'),
        (LAB + rule("matches(job.user, '^(ana|bo)$')"), 'job.user in ["ana", "bo"]'),
        (LAB + rule("matches(job.user, '^u[0-9]+$')"), "matches(job.user, '^u[0-9]{1,5}$')"),
        (LAB + rule('starts_with(job.account ?? "", "def-")'), "given(job.account)"),
        (LAB + rule('starts_with(job.user, "lab-a")'), 'starts_with(job.user, "lab-")'),
    ],
    "clamps": [
        (LAB + CLAMP, NEW + "job.memory_per_node <= 100 GB"),
        (LAB + CLAMP, "job.memory_per_node <= 100 GB"),
        (LAB + CLAMP, NEW + "job.memory_per_node <= 90 GB"),
        (LAB + CLAMP + rule("job.memory_per_node <= 100 GB"), "job.memory_per_node <= 100 GB"),
        (MIXED + CLAMP, NEW + "job.memory_per_node <= 100 GB"),
        (LAB + "clamp time <= 4 h\n", NEW + "job.time <= 4 h"),
        (LAB + "clamp cpus_per_task <= 8\n", NEW + "job.cpus_per_task <= 8"),
    ],
    "products": [
        (LAB, "job.gpus <= job.gpus_per_node * job.nodes"),
        (LAB, "job.held.gpus <= node.gpus * job.nodes"),
        (LAB, "job.memory <= job.memory_per_node * job.nodes"),
        (LAB, "job.cpus <= job.cpus_per_node * job.nodes"),
        (LAB + PER_NODE, "job.gpus <= 2 gpus/node * job.nodes"),
        (LAB + NODE_HOURS, "job.nodes < 4 or job.time <= 12 h"),
        (LAB + NODE_HOURS, "job.held.gpus * job.time <= 192 gpu*h"),
        (LAB + NODE_HOURS, "job.held.gpus * job.time <= 100 gpu*h"),
        (LAB + rule("job.memory_per_node <= 100 GB"), "job.memory <= 100 GB/node * job.nodes"),
        (HYDRA, "job.held.gpus <= 2 gpus/node * job.nodes"),
    ],
    "limits": [
        (LAB + LIMITS, "job.gpus <= 8"),
        (LAB + LIMITS, "job.held.gpus * job.time <= 192 gpu*h"),
        (MIXED + LIMITS, "job.gpus_per_node <= 4"),
        (MIXED + MEMBERS, f'node.name != "big" or {STAFF}'),
        (HYDRA, "job.time <= 5 d"),
        (HYDRA, "job.gpus == 0 or job.held.cores <= 8 cores/gpu * job.held.gpus"),
        (SHERLOCK, 'partition != "dev" or job.time <= 2 h'),
        (MONSOON, 'job.gpus_per_node <= 4 or node.name == "k80x8"'),
        (TURING, 'partition != "gpu" or job.held.gpus <= 4'),
    ],
}


def rewritten(old, new, site=LAB):
    return site + rule(old), site + rule(new)


def reordered(text, keyword):
    return text, reversed_blocks(text, keyword)


def changed(text, old, new):
    return text, renamed(text, old, new)


# By kind: the policy before and after.
CHANGES = {
    "lists": [
        rewritten(ANY_STAFF, STAFF),
        rewritten('any(g in ["staff", "admin"]: g in job.groups)', STAFF),
        rewritten('any(g in job.groups: g in ["admin", "staff"])', ANY_STAFF),
        rewritten('all(l in job.licenses: l != "matlab")', '"matlab" not in job.licenses'),
        rewritten(ANY_STAFF, '"staff" in job.groups'),
        changed(SHERLOCK, '"owners" in job.groups', 'any(g in job.groups: g == "owners")'),
    ],
    "heterogeneous": [
        (LAB, LAB + rule("not given(job.het_index)")),
        rewritten("(job.het_index ?? 0) < 4", "(job.het_index ?? 0) < 2"),
        rewritten("(job.het_index ?? 0) < 1", LEADER),
        (LAB + rule("job.gpus <= 4"), LAB + rule("job.gpus <= 4", when=LEADER)),
        (LAB, LAB + "when given(job.het_index) {\ndefault time = 1 h\n}\n"),
    ],
    "patterns": [
        rewritten("matches(job.user, '^u[0-9]+$')", r"matches(job.user, '^u\d+$')"),
        rewritten("matches(job.user, '^u[0-9]{5}$')", "matches(job.user, '^u[0-9]{5,6}$')"),
        rewritten("matches(job.user, '^[a-z]+$')", "matches(job.user, '^[a-z][a-z0-9]*$')"),
        rewritten("matches(job.user, '^lab-')", 'starts_with(job.user, "lab-")'),
        rewritten("matches(job.user, '^(def|rrg)-')",
                  'starts_with(job.user, "def-") or starts_with(job.user, "rrg-")'),
        rewritten("matches(job.user, '^(ana|bo)$')", 'job.user in ["ana", "bo"]'),
        rewritten("matches(job.user, '^test')", "matches(job.user, '(?i)^test')"),
        rewritten("any(g in job.groups: matches(g, '^pi_'))",
                  'any(g in job.groups: starts_with(g, "pi_"))'),
    ],
    "clamps": [
        (LAB, LAB + CLAMP),
        changed(LAB + CLAMP, "100 GB", "120 GB"),
        changed(LAB + CLAMP, "100 GB", "102400 MB"),
        changed(MIXED + CLAMP, "100 GB", "300 GB"),
        (LAB + CLAMP + "default time = 1 h\n", LAB + "default time = 1 h\n" + CLAMP),
        (LAB + CLAMP, LAB + CLAMP + rule("job.memory_per_node <= 100 GB")),
    ],
    "products": [
        changed(LAB + NODE_HOURS, "48 node*h", "50 node*h"),
        changed(LAB + NODE_HOURS, "job.nodes * job.time <= 48 node*h",
                "job.time <= 48 node*h / job.nodes"),
        rewritten("job.gpus_per_node <= 2", "job.gpus <= 2 gpus/node * job.nodes"),
        rewritten("job.gpus <= 8", "job.gpus_per_node * job.nodes <= 8"),
        rewritten("job.memory <= 500 GB", "job.memory_per_node * job.nodes <= 500 GB"),
        changed(LAB + COST, "job.held.gpus", "job.gpus_per_node * job.nodes"),
    ],
    "order": [
        reordered(LAB, "partition"),
        reordered(LAB + LIMITS, "partition"),
        reordered(LAB + LIMITS, "node"),
        reordered(LAB + LIMITS + COST, "rule"),
        reordered(LAB + MEMBERS + "default time = 1 h\n", "partition"),
        reordered(LAB + "default memory_per_cpu = node.memory / node.cpus\n", "partition"),
        reordered(MIXED, "node"),
        reordered(MIXED + LIMITS, "node"),
        changed(SHERLOCK, '"shared" | "exclusive"', '"exclusive" | "shared"'),
        *[reordered(site, keyword) for site in (HYDRA, SHERLOCK, TURING)
          for keyword in ("partition", "node")],
        reordered(MONSOON, "node"),
        reordered(SHERLOCK, "rule"),
    ],
    "names": [
        changed(LAB + LIMITS, "rule gpus", "rule gpu_limit"),
        changed(LAB + LIMITS, '"small"', '"ampere"'),
        changed(LAB + COST, "charge cost", "charge gpu_hours"),
        changed(HYDRA, '"pascal"', '"old"'),
        changed(MONSOON, '"k80x4"', '"kepler"'),
        changed(SHERLOCK, "is_owner", "has_bought"),
        changed(TURING, "cores_advice", "many_cores"),
    ],
    "limits": [
        changed(LAB + LIMITS, "<= 8", "<= 12"),
        changed(LAB + LIMITS, "job.time <= 1 d", "job.time <= 24 h"),
        changed(LAB + COST, "job.held.gpus", "job.gpus"),
        changed(HYDRA, "ampere[01-10]", "ampere[01-12]"),
        changed(SHERLOCK, '"owners" in job.groups', '"buyers" in job.groups'),
        changed(TURING, "10 cores/gpu * job.gpus", "12 cores/gpu * job.gpus"),
    ],
}
