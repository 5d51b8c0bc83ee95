"""On random policies, no request may contradict a proof.

GPOL_SEEDS=100:400 tries others, and GPOL_PATIENCE=1 gives up a question after so many seconds.
`pytest -s` prints what was proved.
"""

import collections
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parent.parent / "differential"))

from random_policies import PolicyWriter, requests, with_hard_limits  # noqa: E402
from small_policies import SmallPolicy  # noqa: E402

PATIENCE = float(os.environ.get("GPOL_PATIENCE", "600"))
CLAIMS = [
    "job.gpus_per_node <= 8",
    "job.gpus_per_node <= node.gpus",
    "job.gpus <= 6",
    "job.nodes <= 4",
    "job.nodes <= node.count",
    "job.time <= 2 d",
    "job.held.gpus >= job.gpus",
    "job.cores_per_node <= node.cores",
    "job.nodes <= (request.max_nodes ?? 1000)",
    'job.gpus == 0 or (request.gpu_type ?? "v100") == (gpu.name ?? "") or gpu.name == "a100"',
    'partition == "p0" or len(request.partitions) > 0',
]


class LargePolicy:
    """As the JIT is tested on, with every kind of statement and expression."""

    flags = []

    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.writer = PolicyWriter(seed, hazards=seed % 3 == 2)
        self.source = self.writer.text()

    def text(self):
        return with_hard_limits(self.source, self.seed) if self.seed % 2 else self.source

    def claims(self):
        required = re.findall(r"^require (.*)$", self.source, flags=re.M)
        return [*self.random.sample(CLAIMS, 2), self.writer.make.truth(1), required[0]]

    def changed(self):
        """Only reworded, or with a limit of a rule doubled, which may make no difference."""
        text = self.text()
        limits = list(re.finditer(r"^(require .* )([1-9]\d?)(?=[ ,)\n])", text, flags=re.M))
        if not limits or self.seed % 4 < 2:
            return re.sub(r"(?m)^require (.*)$", r"require if \1 then true else false", text)
        limit = self.random.choice(limits)
        return f"{text[:limit.end(1)]}{int(limit[2]) * 2}{text[limit.end():]}"

    def requests(self, count):
        for number, request in enumerate(requests(self.seed, count)):
            yield {**request, "event": "modify"} if number % 6 == 0 else request


def counting_breaches(claims):
    """A charge is quoted over the allocations that a proof covers, under either kind of limits."""
    return "".join(f"charge breaches in h = if {claim} then 0 h else 1 h\n" for claim in claims)


@pytest.fixture
def refute_invariants(tmp_path, check, decide):
    def run(policy, jobs, counts):
        path, text, claims = tmp_path / "claims.gpol", policy.text(), policy.claims()
        path.write_text(text + "".join(f"invariant i{i}: {c}\n" for i, c in enumerate(claims)))
        report = check(path, *policy.flags, timeout=PATIENCE)
        statuses = [invariant["status"] for invariant in report["invariants"]]
        counts.update(f"invariants {status}" for status in statuses)
        proved = [c for c, status in zip(claims, statuses, strict=True) if status == "proved"]
        dead = [d["message"].split("`")[1] for d in report["diagnostics"] if d["code"] == "W0501"]
        if not proved and not dead:
            return
        path.write_text(text + counting_breaches(proved))
        for job, decision in zip(jobs, decide(path, jobs)):
            if decision["verdict"] != "accept":
                continue
            counts["accepted jobs put to a proof"] += 1
            if proved:
                assert decision["charges"]["breaches"]["max"] == 0, (policy.seed, job)
            for finding in decision["findings"]:
                faulted = "could not be checked" in finding["message"]
                assert finding["rule"] not in dead or faulted, (policy.seed, job)

    return run


@pytest.fixture
def refute_change(tmp_path, diff, separates):
    def run(policy, jobs, counts):
        old, new = tmp_path / "old.gpol", tmp_path / "new.gpol"
        old.write_text(policy.text())
        new.write_text(policy.changed())
        comparison = diff(old, new, timeout=PATIENCE)
        counts[f"changes {comparison['result']}"] += 1
        if comparison["result"] == "same":
            assert separates(old, new, jobs) == [], policy.seed
        elif shown := comparison["differences"]:
            assert separates(old, new, shown) == shown, policy.seed

    return run


@pytest.mark.parametrize("make, seeds", [(SmallPolicy, "7:22"), (LargePolicy, "0:4")])
def test_no_request_contradicts_a_proof(refute_invariants, refute_change, make, seeds):
    counts = collections.Counter()
    for seed in range(*map(int, os.environ.get("GPOL_SEEDS", seeds).split(":"))):
        policy = make(seed)
        jobs = list(policy.requests(100))
        for refute in (refute_invariants, refute_change):
            try:
                refute(policy, jobs, counts)
            except subprocess.TimeoutExpired:
                counts["questions given up"] += 1
        counts["policies"] += 1
    print(dict(sorted(counts.items())))
    assert min(counts["invariants proved"], counts["changes same"]) >= counts["policies"] / 8
    assert counts["accepted jobs put to a proof"] >= 5 * counts["invariants proved"]
