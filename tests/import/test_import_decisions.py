"""What an imported policy decides."""

import json

import pytest

NODES = """\
NodeName=a Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=65536 Gres=gpu:big:4,disk:100
NodeName=m Sockets=2 CoresPerSocket=8 RealMemory=65536 Gres=gpu:big:1,gpu:small:3
"""


@pytest.fixture
def decide(gpolc, tmp_path):
    def run(conf, **request):
        (tmp_path / "policy.gpol").write_text(gpolc("import", "-", input=NODES + conf).stdout)
        checked = gpolc("check", "--strict", tmp_path)
        assert checked.returncode == 0, checked.stdout + checked.stderr
        return json.loads(gpolc("eval", tmp_path, "--batch", "-", input=json.dumps(request)).stdout)

    return run


JOB = "-w a -c 3 --mem=10G -G 1"  # holds 4 threads


@pytest.mark.parametrize(
    "flags, weights, job, billing",
    [
        ("", "", JOB, 4),
        ("", "CPU=1.0,Mem=0.25G,GRES/gpu=6", JOB, 12),
        ("MAX_TRES", "CPU=1.0,Mem=0.25G,GRES/gpu=6", JOB, 6),
        ("NO_FAIR_TREE,max_tres", "cpu=1,mem=.75g,gres/gpu=6", JOB, 7),
        ("MAX_TRES_GRES", "CPU=1.0,Mem=0.25G,GRES/gpu=6", JOB, 10),
        ("", "Mem=1e-2", JOB, 102),
        ("", "Mem=1024T,Node=3,CPU=512K", JOB, 15),
        ("", "CPU=9,CPU=0", JOB, 0),
        ("", "GRES/gpu=1,GRES/gpu:big=10,GRES/gpu:small=100,GRES/gpu:none=5", JOB, 11),
        ("", "GRES/gpu:big=10,GRES/gpu:small=100", "-w m -G small:2 --mem=1G", 200),
        ("", "GRES/gpu:big=10,GRES/gpu:small=100", "-w m --exclusive", 310),
        ("", "GRES/gpu:big=10", "-w a --mem=1G", 0),
        ("", "GRES/disk=0.5", "--gres=disk:7", 3),
    ],
)
def test_billing(decide, flags, weights, job, billing):
    conf = f'PriorityFlags="{flags}"\n'
    conf += f'PartitionName=p Nodes=ALL Default=YES TRESBillingWeights="{weights}"\n'
    conf += "PartitionName=other Nodes=ALL TRESBillingWeights=CPU=1000\n"
    charge = decide(conf, argv=job.split())["charges"]["billing"]
    assert (charge["min"], charge["max"]) == (billing, billing)


@pytest.mark.parametrize(
    "partition, user, groups, verdict",
    [
        ("open", "ana", [], "accept"),
        ("one", "ana", ["chem"], "accept"),
        ("one", "ana", ["bio"], "reject"),
        ("two", "ana", ["staff", "bio"], "accept"),
        ("two", "ana", [], "reject"),
        ("two", "root", [], "accept"),
        ("two", "slurm", [], "accept"),
    ],
)
def test_allow_groups_becomes_a_rule(decide, partition, user, groups, verdict):
    conf = "SlurmUser=slurm\nPartitionName=DEFAULT Nodes=a\nPartitionName=open\n"
    conf += "PartitionName=one AllowGroups=chem\nPartitionName=two AllowGroups=chem,bio\n"
    assert decide(conf, argv=["-p", partition], user=user, groups=groups)["verdict"] == verdict


ACCESS = """\
EnforcePartLimits=ALL
PartitionName=DEFAULT Nodes=a
PartitionName=open
PartitionName=aa AllowAccounts=Chem,bio DenyAccounts=chem
PartitionName=da AllowAccounts=ALL DenyAccounts=Chem
PartitionName=aq AllowQos=High
PartitionName=dq DenyQos=high
PartitionName=down State=DOWN
PartitionName=moved State=DRAIN Alternate=open
"""
# A controller with a database refuses these jobs too. The tests' controllers have none.
FINDINGS = {
    "-p aa -A chem": [],
    "-p aa -A CHEM": [],
    "-p aa -A phys": ["accounts_of_aa"],
    "-p aa": [],
    "-p da -A CHEM": ["denied_accounts_of_da"],
    "-p da -A bio": [],
    "-p aq -q HIGH": [],
    "-p aq -q normal": ["qos_of_aq"],
    "-p dq -q high": ["denied_qos_of_dq"],
    "-p dq -q normal": [],
    "-p dq": [],
    "-p open,aa -A phys": ["all_limits_of_aa"],
    "-p open,aq -q normal": ["all_limits_of_aq"],
    "-p open,aq -q high": [],
    "-p down": ["downtime_of_down"],
    "-p moved": [],
}


def test_accounts_qos_and_states_become_rules(gpolc, tmp_path):
    (tmp_path / "policy.gpol").write_text(gpolc("import", "-", input=NODES + ACCESS).stdout)
    requests = "".join(json.dumps({"argv": job.split()}) + "\n" for job in FINDINGS)
    lines = gpolc("eval", tmp_path, "--batch", "-", input=requests).stdout.splitlines()
    decisions = dict(zip(FINDINGS, map(json.loads, lines)))
    rules = {job: [each["rule"] for each in made["findings"]] for job, made in decisions.items()}
    assert rules == FINDINGS
    assert decisions["-p down"]["verdict"] == "accept"


# The second job's two cores may lie on two sockets.
@pytest.mark.parametrize("job, verdict", [("-n 1", "accept"), ("-c 4", "reject")])
def test_hard_limits_count_whole_sockets(gpolc, job, verdict):
    conf = "SelectTypeParameters=CR_Socket\nPartitionName=p Nodes=n Default=YES\n"
    conf += "NodeName=n Sockets=2 CoresPerSocket=4 ThreadsPerCore=2\n"
    policy = gpolc("import", "-", input=conf).stdout
    policy += 'rule one_socket { require job.held.cpus <= 8 cpus message "too many" }'
    assert gpolc("eval", "-", "--", *job.split(), input=policy).stdout.startswith(verdict)


@pytest.mark.parametrize("before, after, changed", [
    ("MinNodes=1", "MinNodes=2", "after   2 nodes"),
    ("MaxCPUsPerNode=0", "MaxCPUsPerNode=1", "allows at most 1"),
    ("MaxMemPerNode=200", "MaxMemPerNode=100", "--mem="),
    ("\nSelectTypeParameters=CR_Core_Memory", "\nSelectTypeParameters=CR_CPU_Memory", "billing"),
])
def test_diff_sees_a_change_of_these_attributes(gpolc, tmp_path, before, after, changed):
    conf = "NodeName=n[1-2] CoresPerSocket=2 ThreadsPerCore=2 RealMemory=400\n"
    for name, setting in [("old", before), ("new", after)]:
        text = f"{conf}PartitionName=p Nodes=ALL DefMemPerCPU=10 Default=YES {setting}\n"
        (tmp_path / name).write_text(gpolc("import", "-", input=text).stdout)
    result = gpolc("diff", tmp_path / "old", tmp_path / "new")
    assert result.returncode == 1 and changed in result.stdout, result.stdout
