"""How a policy comes by its release of Slurm, and what that changes."""

import json

import pytest

from recordings import RECORDED, totals

POLICY = """gpol 1
cluster "c" {{ default_partition = "p", slurm = "{}" }}
node "n" {{ count = 4, cores = 8, memory = 8 GB, gpus = 2, features = ["a", "b"] }}
partition "p" {{ nodes = ["n"] }}
"""

# Options, and their nodes, CPUs and GPUs or the rule that refuses them, from each release on.
# The releases between the recorded ones follow Slurm's source.
DIFFERENCES = {
    "-N1-3 --ntasks-per-node=1": {"22.05": (1, 1, 0), "23.02": (3, 3, 0)},
    "--nodes=1,2,4": {"22.05": "slurm.bad_value", "23.02": (4, 4, 0)},
    "--nodes=1-7:2": {"22.05": "slurm.bad_value", "23.02": (3, 3, 0)},
    "--nodes=1-3:2": {"22.05": "slurm.bad_value", "23.02": (1, 1, 0)},
    "--nodes=1,2-4:2": {"22.05": "slurm.bad_value"},
    "--nodes=2-2:1": {"22.05": "slurm.bad_value"},
    "--nodes=1,,x": {"22.05": "slurm.bad_value"},
    "--nodes=1,99999": {"22.05": "slurm.bad_value"},
    "-n1 --tres-per-task=cpu=4,gres/gpu=1": {"22.05": "slurm.unknown_option", "23.02": (1, 4, 1)},
    "--ntasks-per-node=2 --gpus-per-task=1": {"22.05": (1, 2, 2), "23.02": "slurm.conflict"},
    "--gres=gres/gpu:1": {"22.05": "slurm.bad_value", "23.11": (1, 1, 1)},
    "--gres=gres:gpu:1": {"22.05": (1, 1, 1), "23.11": "slurm.bad_value"},
    "--gres=gpu=2": {"22.05": "slurm.bad_value", "23.11": (1, 1, 2)},
    "--gpus=:1": {"22.05": "slurm.bad_value"},
    "--gpus=:1 --cpus-per-gpu=2": {"22.05": "slurm.bad_value", "24.11": (1, 2, 1)},
    "--gres-flags=multiple-tasks-per-sharing": {"22.05": "slurm.bad_value", "23.11": (1, 1, 0)},
    "--gres-flags=allow-task-sharing": {"22.05": "slurm.bad_value"},
    "-C a*1&b": {"22.05": (1, 1, 0), "23.02": "slurm.bad_value"},
    "-N2-4 -C a*1": {"22.05": (2, 2, 0)},
    "-n1 -C [a*1&b*1]": {"22.05": (2, 2, 0), "26.05": "slurm.conflict"},
    "--partition=": {"22.05": "slurm.bad_value", "25.11": (1, 1, 0)},
    "--gpus-per-socket=1 --sockets-per-node=1 --hint=nomultithread":
        {"22.05": "slurm.conflict", "25.11": (1, 1, 1)},
    "-N2 -G3 --cpus-per-gpu=2": {"22.05": (2, 6, 3), "24.05": (2, 8, 3)},
    "-n3 --ntasks-per-node=2": {"22.05": (2, 4, 0), "24.11": (2, 3, 0), "25.11": (2, 4, 0)},
    "-N1 -G2 -c2 --ntasks-per-gpu=1": {"22.05": (1, 2, 2), "24.05": "slurm.does_not_fit",
                                       "25.05": (1, 4, 2)},
    "--gres=gpu:2 --gpus-per-node=1": {"22.05": (1, 1, 2), "26.05": "slurm.conflict"},
}


def write_policy(folder, release):
    (folder / "policy.gpol").write_text(POLICY.format(release))
    return folder


@pytest.mark.parametrize("release", ["22.05", "23.02", "24.11.5", "24.11.10", "31.05"])
def test_any_release_from_the_oldest_on_is_taken(gpolc, tmp_path, release):
    assert gpolc("check", write_policy(tmp_path, release)).returncode == 0


@pytest.mark.parametrize("release", ["", "21.08", "24", "24.5", "24.13", "24.11.", "24.11.5.1",
                                     "2411", "newest"])
def test_anything_else_is_refused(gpolc, tmp_path, release):
    checked = gpolc("check", write_policy(tmp_path, release))
    assert checked.returncode == 1
    assert "`slurm` must be a release of Slurm from 22.05 on" in checked.stdout + checked.stderr


def test_import_writes_the_release(gpolc):
    conf = RECORDED / "options/cluster.conf"
    assert 'slurm = "24.05"' in " ".join(gpolc("import", conf, "--slurm", "24.05.3").stdout.split())
    refused = gpolc("import", conf, "--slurm", "20.11")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "from 22.05 on" in refused.stderr


@pytest.mark.parametrize(
    "release", ["22.05", "23.02", "23.11", "24.05", "24.11", "25.05", "25.11", "26.05", "27.11"])
def test_a_difference_holds_from_the_release_that_brought_it(gpolc, tmp_path, release):
    requests = "".join(json.dumps({"argv": line.split()}) + "\n" for line in DIFFERENCES)
    lines = gpolc("eval", write_policy(tmp_path, release), "--batch", "-", input=requests).stdout

    def outcome(decision):
        if decision["verdict"] != "accept":
            return decision["findings"][-1]["rule"]
        return totals(decision["candidates"][0])[:3]

    assert dict(zip(DIFFERENCES, map(outcome, map(json.loads, lines.splitlines())))) == {
        options: since[max(first for first in since if first <= release)]
        for options, since in DIFFERENCES.items()}
