"""`import slurm` in a policy."""

import json

import pytest

CONF = """\
ClusterName=demo
Include nodes.conf
PartitionName=DEFAULT DefMemPerCPU=1000
PartitionName=batch Nodes=c[1-2] Default=YES
PartitionName=gpu Nodes=g[1-2] AllowAccounts=chem \
TRESBillingWeights=CPU=1.25,Mem=0.25G,Node=2,GRES/gpu=8,GRES/gpu:a100=1
PartitionName=shut Nodes=c1 State=INACTIVE MaxCPUsPerNode=1 OverSubscribe=EXCLUSIVE
"""
NODES = """\
NodeName=c[1-2],spare CPUs=8 RealMemory=16000
NodeName=g[1-2] Sockets=2 CoresPerSocket=4 RealMemory=16000 Gres=gpu:a100:2
"""
IMPORT = 'gpol 1\nimport slurm "etc/slurm.conf"\n'


@pytest.fixture
def site(gpolc, tmp_path):
    """Writes the policy, and runs a command on it."""
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/slurm.conf").write_text(CONF)
    (tmp_path / "etc/nodes.conf").write_text(NODES)
    (tmp_path / "etc/gres.conf").write_text("Name=gpu Type=a100 Count=2 Cores=0-3\n")

    def run(policy, command, *arguments):
        (tmp_path / "policy.gpol").write_text(policy)
        return gpolc(command, "policy.gpol", *arguments, cwd=tmp_path)

    return run


def decide(site, policy, job):
    result = site(policy, "eval", "--format=json", "--", *job.split())
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def test_alone_it_is_the_policy_that_gpolc_import_writes(site, gpolc, tmp_path):
    written = gpolc("import", tmp_path / "etc/slurm.conf").stdout
    assert "gpus_per_socket" in written
    assert site(IMPORT, "dump", "--ir").stdout == site(written, "dump", "--ir").stdout != ""


def test_the_other_commands_take_it(site):
    assert site(IMPORT, "check", "--strict").returncode == 0
    assert site(IMPORT, "fmt", "--check").returncode == 0
    assert site(IMPORT.replace(" ", "  "), "fmt", "--check").returncode == 1
    assert "Only for the account chem." in site(IMPORT, "docs").stdout


@pytest.mark.parametrize("order", [1, -1])
def test_the_sites_cluster_adds_to_the_imported_one(site, tmp_path, order):
    (tmp_path / "own.gpol").write_text('gpol 1\ncluster "mine" { limits = "estimate" }\n')
    lines = ['import slurm "etc/slurm.conf"\n', 'import "own.gpol"\n'][::order]
    candidate = decide(site, "gpol 1\n" + "".join(lines), "-n1")["candidates"][0]
    assert candidate["partition"] == "batch" and "bound" not in candidate


@pytest.mark.parametrize("gpu, model", [
    ("import std.gpus", "A100"), ('gpu "a100" { model = "ours" }\nimport std.gpus', "ours"),
])
def test_the_sites_names_win(site, gpu, model):
    policy = f"""{IMPORT}{gpu}
        let slurm = "the word is free"
        let for_cpu = slurm
        fn floor(x: int) -> int = 0
        rule show {{ require false message "{{for_cpu}} {{gpu.model ?? slurm}}" mode warn }}
    """
    decision = decide(site, policy, "-p gpu -G 1")
    assert model in decision["findings"][0]["message"]
    assert decision["charges"]["billing"]["min"] == 12


def test_a_site_keeps_a_retired_name_and_exempts_generated_rules(site):
    policy = IMPORT + """
        partition "old" { nodes = [] }
        when "old" in request.partitions { reroute all ["gpu"] }
        exempt accounts_of_gpu { when job.account == "organic" reason "a part of chem" }
    """
    assert "--partition=gpu" in decide(site, policy, "-p old -A organic")["argv"]
    assert decide(site, policy, "-p old -A bio")["findings"][0]["rule"] == "accounts_of_gpu"


@pytest.mark.parametrize("line, code", [
    ('partition "batch" { nodes = [] }', "E0304"),
    ('cluster "a" { }\ncluster "b" { }', "E0310"),
    ('import slurm "other.conf"', "E0310"),
    ('import slurm "missing.conf"', "E0301"),
    ("import slurm", "E0101"),
])
def test_mistakes(site, tmp_path, line, code):
    (tmp_path / "other.conf").write_text("NodeName=x\nPartitionName=x Nodes=x\n")
    assert f"error[{code}]" in site(f"{IMPORT}{line}\n", "check").stdout


@pytest.mark.parametrize("name, text, place", [
    ("nodes.conf", NODES + "NodeName=x CPUs=many\n", "etc/nodes.conf:3:1"),
    ("gres.conf", "\r\nName=gpu Count=\r\n", "etc/gres.conf:2:1"),
    ("slurm.conf", "\nInclude missing.conf", "etc/slurm.conf:2:1"),
    ("slurm.conf", NODES, "policy.gpol:2:14"),
])
def test_a_bad_file_is_named_with_its_line(site, tmp_path, name, text, place):
    (tmp_path / "etc" / name).write_text(text)
    output = site(IMPORT, "check").stdout
    assert output.startswith("error[E0320]") and f"--> {place}\n" in output and "1 error" in output
