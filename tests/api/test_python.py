import datetime
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from urllib.request import ProxyHandler, build_opener

import pytest

SITE = "tests/unit/c_api/site.gpol"


@pytest.fixture(scope="module")
def gpol(build):
    sys.path.insert(0, str(build / "python"))
    import gpol

    return gpol


@pytest.fixture(scope="module")
def policy(gpol, root):
    return gpol.Policy(root / SITE)


def test_an_accepted_job(policy):
    decision = policy.decide(["-G", "1", "-t", "50"], user="ana")
    assert decision.verdict == "accept" and decision.accepted
    assert decision.charges["gpu_hours"].max == Fraction(5, 6)
    assert decision.candidates[0].held.memory_mib == 4096
    assert [(edit.field, edit.value) for edit in decision.edits] == [("licenses", "scratch:2")]
    assert (policy.cluster, policy.engine) == ("example", "jit")


def test_no_limit_has_no_amount(policy):
    assert policy.decide(["-G1", "-t0"]).charges["gpu_hours"].min is None


def test_a_rejection_with_suggestions(policy):
    decision = policy.decide(script="#!/bin/sh\n#SBATCH -G1 -c17\n", user="ana", suggest=True)
    assert [finding.rule for finding in decision.findings] == ["share"]
    assert decision.message.startswith("ana asks for 17 cores")
    assert decision.suggestions
    assert all(policy.decide(argv).accepted for argv in decision.suggestions)


def test_the_context(policy):
    argv = ["-G1", "-c17"]
    assert policy.decide(argv, groups=["staff"], now=datetime.date(2029, 1, 1)).accepted
    assert not policy.decide(argv, groups=["staff"], now="2030-01-02").accepted
    assert not policy.decide(["-G1"], facts={"queued": 10}).accepted
    assert policy.decide(["-G1"], facts={"unheard_of": 1}).verdict == "error"


def test_it_decides_as_gpolc_does(policy, gpolc, root):
    line = json.dumps({"argv": ["-G", "3", "-n", "4"], "user": "ana"})
    batch = gpolc("eval", root / SITE, "--batch", "-", input=line)
    assert json.loads(policy.decide(["-G", "3", "-n", "4"], user="ana").json) == json.loads(
        batch.stdout
    )


def test_mistakes(gpol, policy, tmp_path):
    with pytest.raises(gpol.PolicyError, match="missing.gpol"):
        gpol.Policy(tmp_path / "missing.gpol")
    with pytest.raises(TypeError):
        policy.decide("--gpus=1")
    assert not policy.decide(["--gpus=1\0", "\udcff"]).accepted


def test_a_broken_reload_keeps_the_policy(gpol, root, tmp_path):
    path = tmp_path / "policy.gpol"
    path.write_text((root / SITE).read_text())
    policy = gpol.Policy(tmp_path, engine="interp")
    path.write_text("gpol 1\nrule")
    with pytest.raises(gpol.PolicyError):
        policy.reload()
    assert policy.decide(["-G1"]).accepted


def test_threads_share_a_policy(policy):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda cpus: policy.decide(["-G1", f"-c{cpus}"]).accepted, range(1, 33))
    assert list(results) == [True] * 16 + [False] * 16


def test_the_portal(root, build):
    command = [sys.executable, root / "docs/examples/portal.py", root / SITE, "0"]
    environment = {**os.environ, "PYTHONPATH": str(build / "python")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()

            def get(query):
                return build_opener(ProxyHandler({})).open(f"{address}?{query}").read().decode()

            assert "gpu_hours: at most 2 gpu*h" in get("gpus=2&time=60")
            assert "Not accepted" in get("gpus=1&cpus-per-task=17")
            assert "<b>" not in get("gpus=%22%3E%3Cb%3E")
        finally:
            server.terminate()


def test_the_library_exports_its_headers_and_nothing_else(root, build):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", build / "lib/libgpol.so"])
    exported = {line.split()[-1] for line in listing.decode().splitlines()}
    header = "".join(path.read_text() for path in root.glob("runtime/include/gpol/*.h"))
    header = re.sub(r"/\*.*?\*/", "", header, flags=re.S)
    assert exported == set(re.findall(r"\b(gpol_\w+)\(", header))
