"""An imported policy predicts what a real controller with that configuration allocates."""

import json

import pytest

CONF = """\
SelectTypeParameters=CR_Core_Memory
EnforcePartLimits=ANY
DefMemPerCPU=1000
PartitionName=DEFAULT MaxTime=1-0
NodeName=flat CPUs=8 RealMemory=16000
NodeName=half CPUs=12 Sockets=2 CoresPerSocket=6 ThreadsPerCore=2 RealMemory=32000
NodeName=spec Boards=2 SocketsPerBoard=2 CoresPerSocket=4 CpuSpecList=0-1 RealMemory=32000
NodeName=kept CPUs=4 RealMemory=9000 MemSpecLimit=1000
NodeName=mix[1-2] Sockets=2 CoresPerSocket=8 RealMemory=64000 Gres=gpu:big:1,gpu:small:3
PartitionName=flat Nodes=flat OverSubscribe=EXCLUSIVE DefaultTime=10:00
PartitionName=half Nodes=half DefMemPerNode=3000 TRESBillingWeights="CPU=1.5,Mem=0.5G,Node=2"
PartitionName=spec Nodes=spec
PartitionName=kept Nodes=kept
PartitionName=mix Nodes=mix[1-2] \
TRESBillingWeights="CPU=.5,Mem=0.25G,GRES/gpu=1,GRES/gpu:big=20,GRES/gpu:small=3"
"""
GRES = """\
NodeName=mix[1-2] Name=gpu Type=big File=/dev/nvidia0
NodeName=mix[1-2] Name=gpu Type=small File=/dev/nvidia[1-3]
"""
JOBS = [
    "-p flat -n 1",
    "-p half -c 3",
    "-p spec --exclusive",
    "-p kept --mem=8000",
    "-p mix -w mix1 -G small:2 -c 5",
    "-p mix -w mix2 --exclusive",
]
REFUSED = ["-p half -N 1 -n 13", "-p spec -N 1 -n 15", "-p kept --mem=8001"]
MEBIBYTES = {"M": 1, "G": 1024}


@pytest.mark.parametrize("flags", ["SMALL_RELATIVE_TO_TIME", "MAX_TRES"])
def test_allocations_and_billing(start_slurm, gpolc, tmp_path, flags):
    (tmp_path / "nodes.conf").write_text(f"PriorityFlags={flags}\n{CONF}")
    (tmp_path / "gres.conf").write_text(GRES)
    slurm = start_slurm(tmp_path / "nodes.conf")
    imported = gpolc("import", slurm.folder / "slurm.conf").stdout
    # The cluster is idle, so the quote to compare is the estimate's.
    (tmp_path / "policy.gpol").write_text(imported.replace('"hard"', '"estimate"'))

    def decide(job):
        return json.loads(gpolc("eval", tmp_path, "--format=json", "--", *job.split()).stdout)

    for job in REFUSED:
        assert slurm.run("sbatch", *job.split(), "--wrap=true").returncode != 0, job
        assert decide(job)["verdict"] == "reject", job
    for job, job_id in [(job, slurm.submit(*job.split())) for job in JOBS]:
        tres = dict(item.split("=") for item in slurm.allocation(job_id)["TRES"].split(","))
        decision = decide(job)
        held = decision["candidates"][0]["held"]
        assert (held["cpus"], held["gpus"]) == (int(tres["cpu"]), int(tres.get("gres/gpu", 0))), job
        assert held["memory_mib"] == float(tres["mem"][:-1]) * MEBIBYTES[tres["mem"][-1]], job
        billing = decision["charges"]["billing"]
        assert billing["min"] == billing["max"] == int(tres["billing"]), job
