"""Shadow mode beside a Lua filter: what the log records, and what `gpolc compare` makes of it."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SITES = Path(__file__).resolve().parent / "sites"
POLICY = """gpol 1
cluster "example" { default_partition = "all", limits = "hard" }
node "small" { hosts = "small[1-2]", cores = 8, memory = 64000 MB, gpus = 2 }
node "large" { hosts = "large[1-2]", cores = 32, memory = 64000 MB, gpus = 2 }
partition "all" { nodes = ["small", "large"], default_memory_per_cpu = 1000 MB }
default time = 30 min
charge cpu_hours in cpu*h = job.cpus * job.time
rule share {
  when job.gpus > 0
  require job.held.cores <= node.cores / node.gpus * job.gpus
  message "over the share"
}
rule few { require job.nodes <= 2 message "two nodes" }
rule short { require job.time <= 4 h message "four hours" }
when request.name == "alike" {
  set cpus_per_task = 2
  set account = "chem"
  set mail_types = ["FAIL"]
  set env["SCRATCH"] = "/scratch"
  set admin_comment = "seen"
}
"""
FILTER = """
function slurm_job_submit(job, partitions, uid)
  if job.time_limit == slurm.NO_VAL then job.time_limit = 30 end
  if job.comment == "no" or job.time_limit == 6 then return slurm.ERROR end
  if job.name == "slow" then os.execute("sleep 1.5") end
  if job.name == "alike" then
    job.cpus_per_task = 2
    job.account = "CHEM"
    job.mail_type = 4
    job.environment.SCRATCH = "/scratch"
    job.admin_comment = "seen"
  elseif job.name == "narrow" then
    job.exc_nodes = "small2,small1"
  elseif job.name == "unlike" then
    job.std_out = "/dev/null"
    job.environment.TOKEN = "secret"
    slurm.log_user("output is dropped")
  end
  return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, uid)
  if job.nice ~= slurm.NO_VAL then return slurm.ERROR end
  if job.time_limit == 100 then job.time_limit = 90 end
  return slurm.SUCCESS
end
"""


@pytest.fixture(scope="module")
def controller(start_slurm, plugins, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "policy.gpol").write_text(POLICY)
    (site / "job_submit.lua").write_text(FILTER)
    (site / "gpol.conf").write_text("Log=log.jsonl\n")
    (site / "shadow").touch()
    (site / "nodes.conf").write_text((SITES / "example.conf").read_text())
    (site / "gres.conf").write_text((SITES / "gres.conf").read_text())
    slurm = start_slurm(
        site / "nodes.conf", "JobSubmitPlugins=gpol,lua,gpol_after", "SchedulerType=sched/backfill",
        plugins=plugins.glob("job_submit_gpol*.so"), env={"GPOL_POLICY": str(site)})
    slurm.decision_log = site / "log.jsonl"
    return slurm


@pytest.fixture
def slurm(controller):
    controller.decision_log.unlink(missing_ok=True)
    return controller


def compared(gpolc, slurm, lines):
    slurm.decisions(lines)
    result = gpolc("compare", "--format=json", slurm.decision_log)
    summary = json.loads(result.stdout)
    assert summary["jobs"] == lines and result.returncode == (summary["agree"] != lines)
    return summary


def test_narrowing_quotes_and_spelling_are_no_edits(gpolc, slurm):
    slurm.submit("-H", "-Jalike", "-N2", "--ntasks-per-node=2")
    slurm.submit("-H", "-N1-4", "-n4")
    slurm.submit("-H", "-n2", "--ntasks-per-node=4")
    plain = slurm.submit("-H", "--gres=gpu:1", "-c8")
    slurm.submit("-H", "-Jnarrow", "--gres=gpu:1", "-c8")
    summary = compared(gpolc, slurm, 5)
    assert summary["groups"] == [] and summary["agree"] == 5 and summary["narrowed"] == 4
    job = slurm.job(plain)
    assert job["ExcNodeList"] == "(null)" and "AdminComment" not in job


def test_disagreements(gpolc, slurm):
    job = slurm.submit("-H", "-Junlike")
    slurm.submit("-H", "-t300")
    for change in ("Nice=5", "TimeLimit=100", "TimeLimit=20", "Requeue=0"):
        slurm.run("scontrol", "update", f"JobId={job}", change)
    slurm.run("sbatch", "-H", "-t5", ":", "-t6", "--wrap=true")
    slurm.run("sbatch", "-t300", "--comment=no", "--wrap=true")
    with ThreadPoolExecutor(8) as pool:
        for i in range(16):
            pool.submit(slurm.run, "sbatch", "-H", "--comment=no" if i % 2 else "-n2", "--wrap=:")

    summary = compared(gpolc, slurm, 24)
    assert {(group["kind"], group["cause"]): group["count"] for group in summary["groups"]} == {
        ("only_old_rejects", "it accepted no job with --comment"): 8,
        ("only_old_rejects", "it accepted no job with --time=00:06:00"): 1,
        ("only_old_rejects", "it accepted no update with --nice"): 1,
        ("only_gpol_rejects", "rule short"): 1,
        ("different_edits", "--output, env[TOKEN]"): 1,
        ("different_edits", "--time"): 1,
    }
    lines = slurm.decisions(24)
    for line in lines:
        refused = {"--comment=no", "--nice=5", "--time=00:06:00"} & set(line["request"]["argv"])
        assert line["old"]["verdict"] == ("reject" if refused else "accept")
    assert lines[0]["old"]["message"] == "output is dropped"
    assert "secret" not in slurm.decision_log.read_text()
    assert "gpol: shadow {" not in slurm.log() and "gpol: rejected" not in slurm.log()


def test_lines_that_cannot_be_read(gpolc, slurm, tmp_path):
    slurm.submit("-H", "-Jslow")  # and so held while the plugin looks for refused jobs
    [line] = slurm.decisions(1)
    alone = {key: value for key, value in line.items() if key != "old"}
    log = tmp_path / "log"
    log.write_text(f'{json.dumps(line)}\r\n\n{{"time":\n{json.dumps(alone)}\n{"[" * 99999}\n[]\n')
    result = gpolc("compare", log)
    assert result.returncode == 2 and "agree on 1 of 1 job" in result.stdout
    assert [line.split(": ")[2] for line in result.stderr.splitlines()] == [
        f"{log}:{number}" for number in (3, 5, 6)]
    result = gpolc("compare", "-", input=json.dumps(alone))
    assert result.returncode == 2 and "no verdict of an old filter" in result.stderr


def test_the_last_job_before_a_shutdown(slurm):
    slurm.run("sbatch", "--comment=no", "--wrap=true")
    os.kill(int((slurm.folder / "slurmctld.pid").read_text()), signal.SIGTERM)
    assert slurm.decisions(1)[0]["old"] == {"verdict": "reject"}
