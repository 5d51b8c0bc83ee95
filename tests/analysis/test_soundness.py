"""On random policies, no request may contradict a proof."""

import collections
import os
import random
import re
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parent.parent / "differential"))

from random_policies import PolicyWriter, requests  # noqa: E402
from small_policies import SmallPolicy  # noqa: E402

SEEDS = range(int(os.environ.get("GPOL_SEEDS", "6")))
SMALL_SEEDS = range(int(os.environ.get("GPOL_SMALL_SEEDS", "10")))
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


def samples(seed):
    plain = list(requests(seed, 250))
    return plain + [{**request, "event": "modify"} for request in plain[:50]]


def test_no_request_breaks_a_proved_invariant(tmp_path, check, decide):
    """An audit rule with the invariant's condition shows where the engine finds it false."""
    proofs = accepted = 0
    for seed in SEEDS:
        writer = PolicyWriter(seed, hazards=False)
        text = writer.text()
        claims = random.Random(seed).sample(CLAIMS, 2) + [writer.make.truth(1)]
        claims += re.findall(r"^require (.*)$", text, flags=re.M)[:1]
        path = tmp_path / f"{seed}.gpol"
        path.write_text(text + "".join(f"invariant i{i}: {c}\n" for i, c in enumerate(claims)))
        report = check(path)
        statuses = [invariant["status"] for invariant in report["invariants"]]
        dead = [d["message"].split("`")[1] for d in report["diagnostics"] if d["code"] == "W0501"]
        assert len(statuses) == len(claims), seed
        for claim, status in zip(claims, statuses):
            if status == "proved":
                proofs += 1
                text += f'rule proved{proofs} {{\nmode audit\nrequire {claim}\nmessage "m"\n}}\n'
        path.write_text(text)
        for decision in decide(path, samples(seed)):
            if decision["verdict"] == "accept":
                accepted += 1
                for finding in decision["findings"]:
                    assert not finding["rule"].startswith("proved"), (seed, decision)
                    faulted = "could not be checked" in finding["message"]
                    assert finding["rule"] not in dead or faulted, (seed, decision)
    assert proofs >= len(SEEDS) and accepted >= 20 * len(SEEDS)


def variants(text, generator):
    """One that is only reworded, and one with a number changed, which may make no difference."""
    yield re.sub(r"^require (.*)$", r"require if \1 then true else false", text, flags=re.M)
    number = generator.choice(list(re.finditer(r"(?<= )[1-9]\d?(?=[ ,)\n])", text)))
    yield f"{text[:number.start()]}{int(number[0]) * 2}{text[number.end():]}"


@pytest.mark.parametrize("seed", SEEDS)
def test_no_request_separates_policies_called_equal(tmp_path, gpolc, diff, separates, seed):
    old, new = tmp_path / "old.gpol", tmp_path / "new.gpol"
    old.write_text(PolicyWriter(seed, hazards=seed % 3 == 0).text())
    for place, text in enumerate(variants(old.read_text(), random.Random(seed))):
        new.write_text(text)
        if place > 0 and gpolc("test", new).returncode != 0:
            continue
        comparison = diff(old, new)
        assert place > 0 or comparison["result"] == "same"
        if comparison["result"] == "same":
            assert separates(old, new, samples(seed)) == []
        assert separates(old, new, comparison["differences"]) == comparison["differences"]


def audit(name, claim):
    return f'rule {name} {{\nmode audit\nrequire {claim}\nmessage "m"\n}}\n'


def test_no_request_contradicts_a_proof_about_a_small_policy(tmp_path, check, decide, diff,
                                                             separates):
    old, new = tmp_path / "old.gpol", tmp_path / "new.gpol"
    counts = collections.Counter()
    for seed in SMALL_SEEDS:
        policy = SmallPolicy(seed)
        text, claims, jobs = policy.text(), policy.claims(), list(policy.requests(100))
        old.write_text(text + "".join(f"invariant i{i}: {c}\n" for i, c in enumerate(claims)))
        statuses = [invariant["status"] for invariant in check(old)["invariants"]]
        assert len(statuses) == len(claims), seed
        proved = [claim for claim, status in zip(claims, statuses) if status == "proved"]
        if proved:
            old.write_text(text + "".join(audit(f"proved{i}", c) for i, c in enumerate(proved)))
            accepted = [each for each in decide(old, jobs) if each["verdict"] == "accept"]
            counts["accepted jobs put to a proof"] += len(accepted)
            for decision in accepted:
                assert "audit" not in [finding["mode"] for finding in decision["findings"]], seed

        old.write_text(text)
        new.write_text(policy.changed())
        comparison = diff(old, new)
        if comparison["result"] == "same":
            assert separates(old, new, jobs) == [], seed
        elif comparison["differences"]:
            assert separates(old, new, comparison["differences"]) == comparison["differences"], seed
        counts.update([f"invariants {status}" for status in statuses])
        counts.update(["policies", f"changes {comparison['result']}"])
        print(dict(sorted(counts.items())))
    assert min(counts["invariants proved"], counts["changes same"]) >= len(SMALL_SEEDS) / 8
    assert counts["accepted jobs put to a proof"] >= 5 * counts["invariants proved"]
