"""Runs jobs on a real slurmd that has spank_gpol.so and the prolog of docs/slurm.md."""

import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

# The comment tells what the policy saw.
POLICY = """gpol 1
cluster "one" { default_partition = "main" }
node "only" { hosts = "localhost", cores = 64, memory = 64000 MB, gpus = 32 }
partition "main" { nodes = ["only"], default_memory_per_cpu = 100 MB }
option gpu_cmode: "shared" | "exclusive" | "prohibited" = "exclusive"
set comment = options.gpu_cmode
"""
NODES = """SelectTypeParameters=CR_Core_Memory
NodeName=localhost CPUs=64 RealMemory=64000 Gres=gpu:32
PartitionName=main Nodes=localhost Default=YES DefMemPerCPU=100
"""
REPORT = '#!/bin/sh\necho "$SLURM_JOB_ID ${GPOL_GPU_CMODE-unset} $CUDA_VISIBLE_DEVICES" >seen\n'
NVIDIA_SMI = '#!/bin/sh\necho "$*" >>"{0}/$SLURM_JOB_ID.nvidia-smi"\n'
EPILOG = '#!/bin/sh\necho "$SPANK_GPOL_GPU_CMODE" >"{0}/$SLURM_JOB_ID.epilog"\n'
MODES = {"shared": "DEFAULT", "exclusive": "EXCLUSIVE_PROCESS", "prohibited": "PROHIBITED"}

# A command line that runs ./report in one job, and the value that this job must have.
JOBS = {
    "sbatch -G1 ./report": "exclusive",
    "sbatch -G2 --gpu_cmode=shared ./report": "shared",
    "srun -G1 ./report": "exclusive",
    "srun -G2 --gpu_cmode=prohibited ./report": "prohibited",
    "salloc -G1 srun ./report": "exclusive",
    "salloc -G1 --gpu_cmode=shared srun ./report": "shared",
    "sed '1a #SBATCH -G1 --gpu_cmode=shared' report | sbatch": "shared",
    "sbatch -G1 --export=NONE ./report": "exclusive",
    "sbatch -G1 --export=NONE --gpu_cmode=shared ./report": "shared",
    "srun -G1 --export=NONE --gpu_cmode=shared ./report": "shared",
    "GPOL_GPU_CMODE=shared sbatch -G1 ./report": "exclusive",
    "sbatch -G1 --gpu_cmode=shared --wrap='srun --export=NONE ./report'": "shared",
    "sbatch --gpu_cmode=shared --wrap='sbatch -G1 ./report'": "shared",
}


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def line_in(path):
    """Waits until the file holds a whole line."""
    deadline = time.monotonic() + 120
    while not (path.exists() and (text := path.read_text()).endswith("\n")):
        assert time.monotonic() < deadline, f"nothing wrote {path}"
        time.sleep(0.05)
    return text.strip()


@pytest.fixture(scope="module")
def slurm(start_slurm, prefix, plugins, root, tmp_path_factory):
    if not (prefix / "sbin/slurmd").exists():
        pytest.skip("slurmd is not installed")
    site = tmp_path_factory.mktemp("site")
    manual = (root / "docs/slurm.md").read_text().partition("## A site's own options")[2]
    plugstack, settings, prolog_text = re.findall(r"```\w+\n(.*?)```", manual, re.S)
    prolog = script(site / "prolog", prolog_text)
    settings = settings.replace("/etc/slurm/prolog", str(prolog))
    epilog = script(site / "epilog", EPILOG.format(site))
    for number in range(32):
        (site / f"nvidia{number}").symlink_to("/dev/null")
    policy = site / "policy.gpol"
    policy.write_text(POLICY)
    (site / "nodes.conf").write_text(NODES)
    (site / "gres.conf").write_text(f"Name=gpu File={site}/nvidia[0-31]\n")
    plugstack = plugstack.replace("/opt/gpol/lib/slurm", str(plugins))
    (site / "plugstack.conf").write_text(plugstack.replace("/etc/slurm/gpol", str(site)))
    slurm = start_slurm(
        site / "nodes.conf", "JobSubmitPlugins=gpol", "MinJobAge=3600", *settings.splitlines(),
        f"Epilog={epilog}",
        plugins=[plugins / "job_submit_gpol.so"], env={"GPOL_POLICY": str(policy)},
    )
    script(slurm.folder / "sbin/nvidia-smi", NVIDIA_SMI.format(site))
    slurm.site = site
    return slurm


@pytest.fixture(scope="module")
def run_job(slurm, tmp_path_factory):
    """Runs a command line, and gives what each party saw of the job that ran ./report."""
    base = tmp_path_factory.mktemp("jobs")

    def run(command):
        folder = Path(tempfile.mkdtemp(dir=base))
        script(folder / "report", REPORT)
        result = slurm.run("sh", "-ec", command, cwd=folder, input="")
        assert result.returncode == 0, result.stderr
        job_id, value, *gpus = line_in(folder / "seen").split()
        epilog = line_in(slurm.site / f"{job_id}.epilog")
        calls = slurm.site / f"{job_id}.nvidia-smi"
        return SimpleNamespace(
            policy=slurm.job(job_id)["Comment"], job=value, epilog=epilog, gpus="".join(gpus),
            nvidia_smi=calls.read_text().splitlines() if calls.exists() else [],
        )

    return run


@pytest.fixture(scope="module")
def jobs(run_job):
    """They run side by side, since each mostly waits for the scheduler."""
    with ThreadPoolExecutor(len(JOBS)) as pool:
        yield {command: pool.submit(run_job, command) for command in JOBS}


def assert_applied(seen, value):
    assert (seen.policy, seen.epilog) == (value, value)
    assert seen.nvidia_smi == [f"--id={seen.gpus} --compute-mode={MODES[value]}"]


@pytest.mark.parametrize("command", JOBS)
def test_all_see_one_value(jobs, command):
    seen = jobs[command].result()
    assert_applied(seen, JOBS[command])
    assert seen.job == JOBS[command]


def test_a_step_cannot_give_the_prolog_a_value_that_the_policy_has_not_seen(run_job):
    seen = run_job("salloc -G1 srun --gpu_cmode=shared ./report")
    assert_applied(seen, "exclusive")
    assert seen.job == "shared"


def test_a_step_from_outside_leaves_the_mode_as_the_job_asked(run_job):
    seen = run_job("""
        job=$(salloc -G1 --gpu_cmode=shared --no-shell 2>&1 | sed -n 's/.*Granted job alloc.* //p')
        srun --jobid="$job" ./report
        scancel "$job"
    """)
    assert_applied(seen, "shared")
    assert seen.job == "exclusive"


def test_the_prolog_leaves_a_job_without_gpus_alone(run_job):
    seen = run_job("srun --gpu_cmode=shared ./report")
    assert (seen.job, seen.nvidia_smi) == ("shared", [])
