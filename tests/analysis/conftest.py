import itertools
import json
import re

import pytest

SITE = """gpol 1
import std.gpus
cluster "lab" { default_partition = "gpu" }
node "small" { hosts = "s[1-4]", cores = 32, memory = 256 GB, gpus = { "a100": 4 } }
partition "gpu" {
  nodes = ["small"], max_time = 2 d, default_time = 1 h, default_memory_per_cpu = 2 GB
}
"""


@pytest.fixture
def site(tmp_path):
    """Saves a policy for a small cluster. `replace` is a pair of texts to change in the cluster."""
    numbers = itertools.count()

    def save(body="", replace=("", "")):
        path = tmp_path / f"site{next(numbers)}.gpol"
        assert replace[0] in SITE
        path.write_text(SITE.replace(*replace, 1) + body + "\n")
        return path

    return save


@pytest.fixture(scope="session")
def check(gpolc):
    def run(path, *flags, **keywords):
        result = gpolc("check", "--format", "json", "--engine", "interp", *flags, path, **keywords)
        assert result.returncode in (0, 1), result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="session")
def decide(gpolc):
    def run(path, requests):
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        flags = ["--engine", "interp", "--no-suggestions", "--batch", "-"]
        result = gpolc("eval", path, *flags, input=lines)
        decisions = [json.loads(line) for line in result.stdout.splitlines()]
        assert len(decisions) == len(requests), result.stderr
        return decisions

    return run


def unordered(word):
    return sorted(re.split(r"[=,](?![^[]*])", word)) if word.startswith("--exclude=") else word


def gist(decision):
    """What a user would notice of a decision: not its wording, order, or `new_` in names."""
    if decision["verdict"] != "accept":
        return decision["verdict"]
    modes = sorted(finding["mode"] for finding in decision["findings"])
    candidates = sorted(json.dumps(each).replace("new_", "") for each in decision["candidates"])
    charges = {name.removeprefix("new_"): quote for name, quote in decision["charges"].items()}
    return [[unordered(word) for word in decision["argv"]], candidates, charges, modes]


@pytest.fixture(scope="session")
def separates(decide):
    """The requests that two policies decide differently."""

    def run(old, new, requests):
        pairs = zip(requests, decide(old, requests), decide(new, requests))
        return [request for request, before, after in pairs if gist(before) != gist(after)]

    return run


@pytest.fixture(scope="session")
def diff(gpolc):
    def run(old, new, **keywords):
        result = gpolc("diff", "--format", "json", old, new, **keywords)
        assert result.stdout, result.stderr
        comparison = json.loads(result.stdout)
        assert result.returncode == (0 if comparison["result"] == "same" else 1)
        return comparison

    return run
