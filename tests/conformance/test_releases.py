"""How a policy comes by its release of Slurm."""

import pytest

from recordings import RECORDED

POLICY = """gpol 1
cluster "c" {{ default_partition = "p", slurm = "{}" }}
node "n" {{ count = 4, cores = 8, memory = 8 GB, gpus = 2 }}
partition "p" {{ nodes = ["n"] }}
"""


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
