"""Seeded random policies, and requests to go with them."""

import random

from random_expressions import DIMENSIONS, WORDS, Expressions, dimension

PREAMBLE = """gpol 1
import std.gpus
unit SU
qos "long" { }
option style: "ana" | "bo" | "long" = "bo"
fact queued: int = 2
fact luck: int
fact trusted: bool = false
fact sizes: [int] = [1, 4]
fact balance: SU = 2.5 SU
"""

# The fields that take a number, with a dimension and a value that Slurm can hold.
NUMBER_EDITS = {
    "nodes": ("node", "2"),
    "tasks": ("task", "4"),
    "tasks_per_node": ("task/node", "2"),
    "cpus_per_task": ("cpu/task", "4"),
    "cpus_per_gpu": ("cpu/gpu", "4"),
    "threads_per_core": ("cpu/core", "1"),
    "gpus": ("gpu", "2"),
    "gpus_per_node": ("gpu/node", "1"),
    "memory_per_node": ("memory/node", "32 GB"),
    "memory_per_cpu": ("memory/cpu", "2 GB"),
    "memory_per_gpu": ("memory/gpu", "16 GB"),
    "time": ("time", "2 h"),
}
OTHER_EDITS = """clear memory_per_node, memory_per_gpu; clear time; clear gpus, gpus_per_node
    set exclusive = true; default gpu_type = "a100"; set gpu_type = "v100"; default qos = "long"
    set account = job.user; default constraint = "ib"
    default memory_per_cpu = node.memory / node.cpus
    add constraint "ib"; remove constraint "ib"; add licenses "scratch:2"; remove licenses "scratch"
    add gres { "nvme": 100 }; add admin_comment "{job.gpus} for {job.user}"
""".replace("\n", ";").split(";")[:-1]


class PolicyWriter:
    def __init__(self, seed, hazards):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.make = Expressions(self.random, hazards)
        self.depth = self.pick([0, 1, 2, 2, 3])
        self.partitions = [f"p{i}" for i in range(self.pick([1, 2, 3]))]
        self.rules = []

    def chance(self, probability):
        return self.random.random() < probability

    def attributes(self, required, optional):
        return "{ " + ", ".join(required + [one for one in optional if self.chance(0.25)]) + " }"

    def cluster(self):
        pick = self.pick
        mixed = '"a100": 2, "v100": 2' if self.chance(0.3) else '"v100": 8'
        gpus = ['"a100": 4', '"v100": 2', mixed]
        classes = [f"n{i}" for i in range(4)]
        yield 'cluster "c" ' + self.attributes(
            ['default_partition = "p0"'],
            [pick(['candidates = "all"', "schedules_memory = false", 'on_error = "accept"'])],
        )
        for place, name in enumerate(classes):
            size = pick([1, 2, 4, 12])
            required = [
                f'hosts = "{name}h[1-{size}]"' if self.chance(0.85) else f"count = {size}",
                f"sockets = 2, cores = {pick([16, 24, 64])}, memory = {pick([96, 250, 512])} GB",
                f"gpus = {{ {gpus[place]} }}" if place < 3 else 'features = ["ib"]',
            ]
            optional = ["threads_per_core = 2", 'gres = { "nvme": 800 }']
            yield f'node "{name}" {self.attributes(required, optional)}'
        self.random.shuffle(classes)
        for place, name in enumerate(self.partitions):
            own = classes[place::len(self.partitions)]
            members = self.random.sample(classes, 2) if self.chance(0.25) else own[: pick([1, 4])]
            memory = pick(["default_memory_per_cpu = 2 GB", "default_memory_per_gpu = 20 GB"])
            optional = ["max_time = 2 d", "default_time = 1 h", memory, "max_memory_per_cpu = 8 GB"]
            optional += [pick(["max_nodes = 4", "whole_nodes = true", "default_cpus_per_gpu = 4"])]
            yield f'partition "{name}" {self.attributes([f"nodes = {members}"], optional)}'

    def definitions(self):
        make = self.make
        for i in range(3):
            wanted = self.pick(DIMENSIONS)
            yield f"let number{i} = {make.number(wanted, self.depth)}"
            make.names.setdefault(wanted, []).append(f"number{i}")
        yield f"fn above(a: gpus, b: bool) -> bool = a > {make.field(dimension('gpu'))} or b"
        yield f"let truth = above({make.number(dimension('gpu'), 1)}, {make.truth(self.depth)})"
        make.names["bool"] = ["truth"]

    def routes(self):
        self.make.placed = False
        for _ in range(self.pick([0, 1, 2])):
            targets = self.random.sample(self.partitions, self.pick([1, len(self.partitions)]))
            route = f"route {self.pick(['all', 'first'])} {targets}"
            yield f"when {self.make.truth(min(self.depth, 1))} {{\n{route}\n}}"
        self.make.placed = True

    def edit(self):
        field, (spelling, value) = self.pick(list(NUMBER_EDITS.items()))
        if self.chance(0.3):
            value = self.make.number(dimension(spelling), min(self.depth, 1))
        form = self.pick(["default {} = {}", "set {} = {}", "clamp {} <= {}", "clamp {} >= {}"])
        edit = self.pick(OTHER_EDITS).strip() if self.chance(0.3) else form.format(field, value)
        return edit + (' notice "now {job.time}"' if self.chance(0.2) else "")

    def rule(self, guard=None, requirement=None):
        make = self.make
        self.rules.append(f"rule{len(self.rules)}")
        guard = guard or make.truth(min(self.depth, 1))
        clauses = [
            f"when {guard}",
            f"require {requirement or make.truth(self.depth)}",
            f'message "{{{make.field(self.pick(DIMENSIONS))}}} for {{job.groups}}"',
            f"mode {self.pick(['deny', 'deny', 'warn', 'audit'])}",
        ]
        return f"rule {self.rules[-1]} {{\n" + "\n".join(clauses) + "\n}"

    def charge(self):
        name, unit, spelling = self.pick([("cost", "SU", "SU"), ("hours", "h", "time")])
        return f"charge {name} in {unit} = {self.make.number(dimension(spelling), self.depth)}"

    def keyed_statements(self):
        """Enough statements on one subject for the JIT to index them."""
        subject = self.pick(["job.account", "job.user", "job.groups"])
        kinds = self.pick(["rr", "rc", "rw", "e"])
        lines = []
        for _ in range(self.pick([8, 20])):
            guard, limit = self.make.key_test(subject), self.pick(range(1, 9))
            kind = self.pick(kinds)
            if kind == "r":
                lines.append(self.rule(guard, f"job.gpus <= {limit}"))
                continue
            inner = f"default time = {limit} h" if kind == "e" else f"charge fee in SU = {limit} SU"
            lines.append(f"when {guard} {{\n{self.rule() if kind == 'w' else inner}\n}}")
        return "\n".join(lines)

    def block(self):
        inner = [self.statement() for _ in range(self.pick([1, 2]))]
        return f"when {self.make.truth(min(self.depth, 1))} {{\n" + "\n".join(inner) + "\n}"

    def statement(self):
        return self.make.one_of(self.rule, self.rule, self.edit, self.charge, self.block)

    def exemption(self):
        until = "until 2027-01-01\n" if self.chance(0.5) else ""
        guard = self.make.truth(min(self.depth, 1))
        return f'exempt {self.pick(self.rules)} {{\nwhen {guard}\nreason "why"\n{until}}}'

    def text(self):
        parts = [PREAMBLE, *self.cluster(), *self.definitions(), *self.routes(), self.rule()]
        parts += [self.statement() for _ in range(self.pick([2, 4, 7]))]
        if self.chance(0.4):
            parts.append(self.keyed_statements())
        parts += [self.exemption() for _ in range(self.pick([0, 1, 2]))]
        return "\n".join(parts) + "\n"


def policy(seed, hazards=True):
    """A policy's text. With `hazards`, it is likely to overflow or to divide by zero."""
    return PolicyWriter(seed, hazards).text()


def with_hard_limits(text, seed):
    release = ["22.05", "24.11", "26.05"][seed % 3]
    return text.replace('cluster "c" { ', f'cluster "c" {{ limits = "hard", slurm = "{release}", ')


# Each list gives one of its entries, of which the empty one gives no option.
USUAL_OPTIONS = [
    ["", "", "-n2", "-n8", "-n100", "-N1", "-N2", "-N3 --ntasks-per-node=4", "-N2 -n6"],
    ["", "", "-G1", "-G2", "-G6", "--gres=gpu:1", "--gres=gpu:a100:2", "--gpus-per-node=v100:1"]
    + ["-G1 --cpus-per-gpu=6", "--gres=gpu:2 --mem-per-gpu=40G", "-n4 --gpus-per-task=1"],
    ["", "", "", "", "", "-c2", "-c7", "-c20"],
    ["", "", "", "", "", "--mem=0", "--mem=100G", "--mem-per-cpu=3G", "--mem-per-cpu=20G"],
    ["", "-t1", "-t90", "-t1-0", "-t9-0"],
    ["", "", "", "", "", "-pp0", "-pp0", "-pp1"],
    ["", "", "", "", "", "--exclusive", "--hint=nomultithread", "--qos=long", "--style=ana"],
    ["", "", "", "-Lscratch", "-JPhysics", "--array=1-5", "--array=0-9:2"],
]
RARE_OPTIONS = """-N1-4 -N2-6 -Cib -tUNLIMITED --time-min=10 -O --mincpus=5 --gres=nvme:300 -pp0,p1
    --ntasks-per-core=1 --ntasks-per-gpu=2 --gpus=a100:1,v100:1 -wn0h1 -xn1h1 -n2000000 -c2000
    --mem=900T --use-min-nodes""".split()


def requests(seed, count):
    """Requests as `gpolc eval --batch` reads them."""
    generator = random.Random(seed)
    pick = generator.choice
    for number in range(count):
        options = [pick(choices) for choices in USUAL_OPTIONS]
        options += generator.sample(RARE_OPTIONS, pick([0, 0, 0, 1, 2]))
        if generator.random() < 0.02:
            options.append(": -G1")
        facts = {
            "queued": pick([0, 0, 1, -3, 7, 2**31, 2**62]),
            "luck": pick([0, 5]),
            "trusted": True,
            "sizes": pick([[], [0], [3, 3, 2**40]]),
            "balance": pick(["0", "0.001", "1000"]),
        }
        extras = {"account": pick(WORDS), "now": pick(["2026-12-31", "2027-01-02"])}
        yield {
            "id": number,
            "argv": " ".join(options).split(),
            "user": pick(WORDS),
            "groups": generator.sample(WORDS, pick([0, 1, 3])),
            "interactive": generator.random() < 0.1,
            "facts": {name: value for name, value in facts.items() if generator.random() < 0.4},
            **{name: value for name, value in extras.items() if generator.random() < 0.7},
        }
