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

    assert gpolc("drift", tmp_path, env=slurm.env).stdout == "no drift\n"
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


LIMITS = """\
EnforcePartLimits=ALL
DefMemPerCPU=100
DefMemPerGPU=300
MaxArraySize=10
Licenses=matlab:3,Ansys
NodeName=n[01-12],s[1-4] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=16000 Features=a,b
PartitionName=open Nodes=n[01-12] Default=YES MaxMemPerNode=UNLIMITED
PartitionName=wide Nodes=n[01-12] MinNodes=2 Hidden=YES
PartitionName=small Nodes=s[1-4] MaxTime=10 MaxMemPerNode=4000 MaxCPUsPerNode=8
PartitionName=drained Nodes=n[01-12] State=DRAIN
PartitionName=inactive Nodes=n[01-12] State=INACTIVE
PartitionName=down Nodes=n[01-12] State=DOWN OverSubscribe=EXCLUSIVE DefCpuPerGPU=2
PartitionName=staff Nodes=n[01-12] AllowGroups=root,adm DenyAccounts=guests
PartitionName=empty
"""
SUBMITTED = """\
-p wide | -p wide -N 1 | -p wide -N 1-3 | -p wide -N 2 | -p wide,open -N 1
-p small --mem=4000 | -p small --mem=4001 | -p small --mem=0 | -p small --mem-per-cpu=2000 -c 3
-p small -c 8 | -p small -c 9 | -p small --exclusive | -p small -n 33
-p small,open -t 10 | -p small,open -t 11 | -p small,open -N 5 | -p small,open --mem=5000
-p drained | -p inactive | -p drained,open | -p down
-L matlab:3,Ansys | -L matlab:4 | -L matlab:2,matlab:2 | -L ansys
-a 0-9 | -a 1,3,10 | -a 1-10:4 | -a 1-9%20 | --mem-per-cpu=3000
""".replace("\n", "|").split("|")[:-1]
PLACED = ["-n 1", "-c 3", "-N 1 -n 3", "-N 2 -n 3", "-p wide -N 2", "-p small -n 16"]


@pytest.mark.parametrize("unit", ["CR_CPU_Memory", "CR_Socket_Memory"])
def test_limits_units_and_drift(start_slurm, gpolc, tmp_path, release, unit):
    (tmp_path / "nodes.conf").write_text(f"SelectTypeParameters={unit}\n{LIMITS}")
    slurm = start_slurm(tmp_path / "nodes.conf")
    (tmp_path / "policy.gpol").write_text(
        f'gpol 1\nimport slurm "{slurm.folder}/slurm.conf"\n'
        f'cluster "c" {{ limits = "estimate", slurm = "{release[0]}.{release[1]:02}" }}\n'
    )

    def decide(jobs):
        requests = "".join(json.dumps({"argv": job.split()}) + "\n" for job in jobs)
        answers = gpolc("eval", tmp_path, "--engine=interp", "--batch=-", input=requests).stdout
        assert answers.count("\n") == len(jobs)
        return zip(jobs, map(json.loads, answers.splitlines()))

    started = {job: slurm.submit(*job.split()) for job in PLACED}
    for job, decision in decide(PLACED):
        tres = dict(item.split("=") for item in slurm.allocation(started[job])["TRES"].split(","))
        quote = decision["candidates"][0]
        assert (quote["nodes"], quote["held"]["cpus"]) == (int(tres["node"]), int(tres["cpu"])), job
        assert quote["held"]["memory_mib"] == float(tres["mem"][:-1]) * MEBIBYTES[tres["mem"][-1]]
    for job, decision in decide(SUBMITTED):
        submitted = slurm.run("sbatch", *job.split(), "--wrap=true")
        assert (decision["verdict"] == "accept") == (submitted.returncode == 0), job

    assert gpolc("drift", tmp_path, env=slurm.env).stdout == "no drift\n"
    slurm.run("scontrol", "update", "PartitionName=drained", "State=UP", "MaxNodes=3")
    drift = gpolc("drift", tmp_path, "--format=json", env=slurm.env)
    assert drift.returncode == 1
    assert {(each["partition"], each["setting"]) for each in json.loads(drift.stdout)["differences"]
            } == {("drained", setting)
                  for setting in ["max_nodes", "State=DRAIN or INACTIVE", "EnforcePartLimits=ALL"]}
