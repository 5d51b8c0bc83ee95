"""Users of qsub are told about qsub's options, never about sbatch's."""

import re
import shlex

import pytest


@pytest.fixture
def told(gpolc, policies):
    def run(dialect, line, policy="hardware", command="eval"):
        path = policies / f"{policy}.gpol"
        text = gpolc(command, path, "--dialect", dialect, "--", *shlex.split(line)).stdout
        assert not re.search(r"--[a-z]|sbatch", text), text
        return text

    return run


@pytest.mark.parametrize("dialect, line, words", [
    ("pbs", "-l walltime=72:00:00", "ask for less with -l walltime"),
    ("pbs", "-l max_walltime=72:00:00", "ask for less with -l max_walltime"),
    ("pbs", "-l min_walltime=2:00:00,max_walltime=1:00:00", "-l min_walltime of 2 h is longer"),
    ("pbs", "-q gpu.q -l select=1:host=b1:ib=true", "-l select=...:host names big nodes"),
    ("pbs", "-l ncpus=2,mem=2gb", "qsub     -l select=1:ncpus=2:mem=2gb"),
    ("sge", "-l h_rt=72:00:00", "ask for less with -l h_rt"),
    ("sge", "-l s_rt=72:00:00", "ask for less with -l s_rt"),
    ("sge", "-pe mpi 4 -l mf=1G", "qsub     -pe mpi 4 -l mf=1G"),
])
def test_messages(told, dialect, line, words):
    assert words in told(dialect, line)
    assert words in told(dialect, line, command="explain")


@pytest.mark.parametrize("dialect, option", [("pbs", "-l walltime"), ("sge", "-l h_rt")])
def test_edits(told, dialect, option):
    assert f"time = 01:00:00 ({option})" in told(dialect, "", "policy")


@pytest.mark.parametrize("dialect, line, better", [
    ("pbs", "-l select=1 -l walltime=72:00:00", "-l walltime=48:00:00"),
    ("pbs", "-l select=2:ncpus=16", "-l select=2:ncpus=12"),
    ("pbs", "-l select=2:ncpus=16 -l place=scatter", "-l select=2:ncpus=12"),
    ("pbs", "-l select=1:ncpus=2:mem=100gb", "-l select=1:ncpus=2:mem=64gb"),
    ("pbs", "-l select=1:ncpus=2+1:ncpus=20", "-l select=1:ncpus=2+1:ncpus=16"),
    ("sge", "-l h_rt=72:00:00", "-l h_rt=48:00:00"),
    ("sge", "-pe mpi 32", "-pe mpi 24"),
    ("sge", "-pe smp 20", "-pe smp 16"),
    ("sge", "-l mem_free=100G", "-l mem_free=64G"),
])
def test_every_suggestion_can_be_typed_and_is_accepted(told, dialect, line, better):
    tries = re.findall(r"^  (?:try)? +(?:use (-.*) in place of (.*)|add (-.*))$",
                       told(dialect, line, "policy"), re.M)
    assert better in [new for new, _, _ in tries]
    for new, old, added in tries:
        rest = line
        for option in re.findall(r"-\w+ [^-]+(?= |$)", old):
            assert option in rest
            rest = rest.replace(option, "")
        assert told(dialect, f"{rest} {new}{added}", "policy").startswith("accepted")
