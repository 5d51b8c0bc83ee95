"""The JIT must decide as the interpreter does. GPOL_SEEDS=100:400 tries other random policies."""

import collections
import json
import os
import subprocess

import pytest
import random_policies

SEEDS = range(*map(int, os.environ.get("GPOL_SEEDS", "0:20").split(":")))
FAULTS = ["by zero", "too large"]


def compare(build, policy, requests):
    """Gives the JIT's answers, having checked each against the interpreter's."""
    lines = [json.dumps(request) for request in requests]
    command = [build / "bin/compare_engines", policy]
    result = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert result.returncode == 0, f"{policy}: {result.stderr}"
    answers = []
    for line, output in zip(lines, result.stdout.splitlines(), strict=True):
        interpreted, optimised, quick = json.loads(output)
        for compiled in (optimised, quick):
            for part in ("summary", "decision"):
                assert compiled[part] == interpreted[part], f"{policy}: {line}"
        answers.append(optimised)
    return answers


def test_random_policies(build, tmp_path):
    met = collections.Counter()
    for seed in SEEDS:
        policy = tmp_path / f"seed{seed}.gpol"
        text = random_policies.policy(seed, hazards=seed % 3 != 0)
        policy.write_text(random_policies.with_hard_limits(text, seed) if seed % 4 == 1 else text)
        for answer in compare(build, policy, random_policies.requests(seed, 200)):
            decision = answer["decision"]
            met[decision["verdict"], answer["fused"]] += 1
            met.update(part for part in ("edits", "charges") if decision[part])
            for finding in decision["findings"]:
                met[finding["mode"]] += 1
                met.update(text for text in FAULTS if text in finding["message"])
    verdicts = [(verdict, fused) for verdict in ("accept", "reject") for fused in (False, True)]
    wanted = [*verdicts, ("error", False), *FAULTS, "edits", "charges", "warn"]
    assert not [case for case in wanted if met[case] < 5], met


@pytest.mark.parametrize("site", ["hydra", "turing", "sherlock", "monsoon", "alliance/cedar"])
def test_shipped_policies(build, root, site):
    requests = [
        {**request, "facts": {}, "argv": [word for word in request["argv"] if word[:3] != "-pp"]}
        for request in random_policies.requests(1, 400)
    ]
    answers = compare(build, root / "policies" / site, requests)
    assert {"accept", "reject"} <= {answer["decision"]["verdict"] for answer in answers}
