"""Seeded policies that are quick to prove things about, with claims, changes and requests.

They lean to what the prover reasons about by itself: patterns, loops, order and names. Every
other one has hard limits.
"""

import random
import re

from random_policies import requests, with_hard_limits

LETTERS = "ab1K-"
ATOMS = ["a", "b", "1", "k", ".", "[ab]", "[^a]", r"\d", r"\W", "[[:upper:]]", "(a|b1)", "(?:ab|)"]
REPEATS = ["", "", "", "*", "+", "?", "{2}", "{1,2}", "{2,}"]
TEXTS = ["é", "aé", "\u212a", "a\nb", "a b"]
LIMITS = {
    "job.gpus": [1, 2, 4], "job.held.gpus": [2, 4, 8], "job.nodes": [1, 2, 3],
    "job.gpus_per_node": [1, 2], "job.cpus": [4, 16, 24], "job.time": ["1 h", "2 h", "1 d"],
    "job.memory_per_node": ["8 GB", "100 GB"], "(job.het_index ?? 0)": [0, 1],
    "job.nodes * job.time": ["2 node*h", "48 node*h"], "len(job.groups)": [1, 4],
    "job.held.cores": [8, 32], "job.memory": ["16 GB", "300 GB"],
}
EDITS = [
    "default time = 1 h", "clamp time <= 2 h", "set time = 1 d", 'default qos = "long"',
    "clamp memory_per_node <= 100 GB", "default memory_per_cpu = node.memory / node.cpus",
]


class SmallPolicy:
    flags = ["--no-lints"]

    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        # A few tests that come up again and again make claims that are true, and nearly true.
        self.tests = [self.text_test() for _ in range(3)]
        self.figures = self.random.sample(list(LIMITS), 2)
        self.leaning = self.pick([self.of_user, self.of_groups, self.of_size])
        self.nodes = [self.node(i) for i in range(self.pick([1, 2, 2, 3]))]
        self.partitions = [self.partition(i) for i in range(self.pick([1, 2]))]
        self.requirements = [self.truth() for _ in range(self.pick([1, 1, 2]))]
        self.statements = [self.rule(i, each) for i, each in enumerate(self.requirements)]
        self.statements += [self.guarded(self.pick(EDITS)) for _ in range(self.pick([0, 0, 1]))]
        self.statements += ["charge use in h = job.time"] * self.pick([0, 1])

    def word(self):
        return "".join(self.random.choices(LETTERS, k=self.pick([1, 1, 2, 2, 3, 4])))

    def text_test(self):
        parts = [self.pick(ATOMS) + self.pick(REPEATS) for _ in range(self.pick([1, 1, 2]))]
        pattern = self.pick(["", "^", "^", "(?i)^"]) + self.pick(["", "", "", "|"]).join(parts)
        search = self.pick(["starts_with", "ends_with", "contains"])
        matches = f"matches(@, '{pattern}{self.pick(['', '$'])}')"
        return self.pick([matches, matches, f'{search}(@, "{self.word()}")', '@ == "a"'])

    def of_user(self):
        return self.pick(self.tests).replace("@", "job.user")

    def of_groups(self):
        loop = f"{self.pick(['any', 'all'])}(g in job.groups: {self.pick(self.tests)})"
        return self.pick([loop.replace("@", "g")] * 2 + [f'"{self.pick("ab")}" in job.groups'])

    def of_size(self):
        figure = self.pick(self.figures)
        return f"{figure} <= {self.pick(LIMITS[figure])}"

    def truth(self):
        a, b = self.leaning(), self.leaning()
        return self.pick([a, a, f"not ({a})", f"{a} or {b}", f"{a} and {b}", f"not ({a}) or {b}"])

    def node(self, number):
        size = self.pick([1, 2, 4])
        hosts = self.pick([f'hosts = "n{number}h[1-{size}]"'] * 5 + [f"count = {size}"])
        gpus = self.pick(['"a100": 4', '"a100": 4', '"v100": 2', '"a100": 1, "v100": 1'])
        extra = self.pick(["", "", "", ', features = ["ib"]', ", threads_per_core = 2"])
        figures = f"cores = {self.pick([8, 32])}, memory = 256 GB, gpus = {{ {gpus} }}"
        return f'node "class{number}" {{ {hosts}, {figures}{extra} }}'

    def partition(self, number):
        classes = [f"class{i}" for i in range(len(self.nodes))]
        members = self.random.sample(classes, self.random.randint(1, len(classes)))
        defaults = "max_time = 2 d, default_memory_per_cpu = 2 GB"
        return f'partition "p{number}" {{ nodes = {members}, {defaults} }}'

    def guarded(self, statement):
        guard = self.pick(["", "", "", 'partition == "p0"', 'node.name == "class0"'])
        return f"when {guard} {{\n{statement}\n}}" if guard else statement

    def rule(self, number, requirement):
        return self.guarded(f'rule rule{number} {{\nrequire {requirement}\nmessage "no"\n}}')

    def text(self, arrange=list):
        parts = ["gpol 1", "import std.gpus", 'cluster "c" { default_partition = "p0" }']
        for declarations in (self.nodes, self.partitions, self.statements):
            parts += arrange(declarations)
        text = "\n".join(parts) + "\n"
        return with_hard_limits(text, self.seed) if self.seed % 2 else text

    def claims(self):
        required = self.pick(self.requirements)
        return [self.pick([self.truth(), f"{self.truth()} or {self.leaning()}", required])]

    def changed(self):
        """Reordered, renamed or with another requirement, which may make no difference."""
        reordered = self.text(lambda parts: parts[::self.pick([-1, -1, 1])])
        renamed = re.sub(r"\b(class\d|rule\d|use)\b", r"new_\1", reordered)
        old = self.pick(self.requirements)
        new = self.pick([self.truth(), f"({old}) or {self.leaning()}"])
        rewritten = self.text().replace(f"require {old}\n", f"require {new}\n")
        return self.pick([reordered, renamed, rewritten, rewritten])

    def requests(self, count):
        pick = self.pick
        hosts = [f"n{i}h1" for i, node in enumerate(self.nodes) if "hosts" in node]
        rare = ["-n24 --exclusive", "-N5", "-N1-6", "-n40 -G4", "-G1 : -G4", "-n1 : -n1 : -n2"]
        rare += ["-n4 --gpus-per-task=1 --cpus-per-gpu=4", "-n4 --mem=100G", "-N2 -G3 -n5 -c3",
                 "--sockets-per-node=1 --gpus-per-socket=1", "-N1-3 -G2 --ntasks-per-gpu=2"]
        rare += [f"-N{n} -w{','.join(hosts)} --ntasks-per-node=1" for n in (1, 2) if hosts]
        for request in requests(self.random.random(), count):
            argv = [word for word in request["argv"] if not word.startswith(("--style", "-p"))]
            if self.random.random() < 0.5:
                argv = pick(["", "-t60", *rare]).split()
            texts = [pick([self.word()] * 9 + [pick(TEXTS)]) for _ in range(7)]
            yield {
                "argv": pick([[], ["-pp0,p1"]][: len(self.partitions)]) + argv,
                "user": texts[0],
                "groups": texts[1:][: pick([0, 1, 2, 5, 6])],
                "event": pick(["submit"] * 5 + ["modify"]),
            }
