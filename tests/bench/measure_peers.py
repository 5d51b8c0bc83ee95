"""Times one policy in gpol and in what a site would use instead, and checks that all agree."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import workload
from contest import PEERS, ROUNDS, run, summary

JOBS = 100_000

# The program of each contestant, and its arguments after the file of jobs.
CONTESTANTS = {
    "gpol": ["gpol", PEERS, "decide"],
    "cpp": ["by_hand"],
    "cpp_with_details": ["by_hand", "details"],
    "luajit": ["luajit", PEERS / "ffi.lua"],
    "lua": ["lua", PEERS / "job_submit.lua"],
    "luajit_slurm_style": ["luajit_slurm_style", PEERS / "job_submit.lua"],
    "gpol_with_options": ["gpol", PEERS, "options"],
    "gpol_with_details": ["gpol", PEERS, "details"],
    "gpol_with_report": ["gpol", PEERS, "report"],
    "gpol_interpreter": ["gpol", PEERS, "interpreter"],
}


def run_opa(folder, jobs):
    """One query decides all the jobs, so OPA's timer leaves out what it spends on each query."""
    data = folder / "jobs.json"
    data.write_text(json.dumps({"jobs": [job for _, job in jobs]}))
    query = "[answer | some job in data.jobs; answer := data.bench.answer with input as job]"
    command = ["opa", "eval", "--metrics", "-d", PEERS / "policy.rego", "-d", data, query]
    output = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    answers = output["result"][0]["expressions"][0]["value"]
    return output["metrics"]["timer_rego_query_eval_ns"] / len(jobs), answers


def expect_agreement(name, jobs, wanted, answers):
    for (argv, _), one, other in zip(jobs, wanted, answers, strict=True):
        if abs(one - other) > 1e-3:
            raise AssertionError(f"for {' '.join(argv)}, gpol gives {one} and {name} {other}")


def expect_same_details(jobs, by_gpol, by_hand):
    """Of a job that fits nowhere, gpol names the broken rules too, and the C++ none."""
    wanted = [-1 if other == -1 and one < 0 else one for one, other in zip(by_gpol, by_hand)]
    expect_agreement("cpp_with_details", jobs, wanted, by_hand)


def measure(build):
    jobs = list(workload.jobs(JOBS))
    present = {
        name: command
        for name, command in CONTESTANTS.items()
        if (build / "bin" / f"bench_{command[0]}").exists()
    }
    samples = {}
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary) / "jobs.txt"
        workload.write(path, jobs)
        _, wanted = run(build, "gpol", path, PEERS, "decide")
        for turn in range(ROUNDS):
            details = {}
            for name, (program, *arguments) in present.items():
                time, answers = run(build, program, path, *arguments)
                if "details" in arguments:
                    details[program] = answers
                else:
                    expect_agreement(name, jobs, wanted, answers)
                samples.setdefault(name, []).append(time)
            expect_same_details(jobs, details["gpol"], details["by_hand"])
            # OPA is slow enough to meet each job in only one round.
            if shutil.which("opa"):
                share = slice(turn, None, ROUNDS)
                time, answers = run_opa(Path(temporary), jobs[share])
                expect_agreement("opa", jobs[share], wanted[share], answers)
                samples.setdefault("opa", []).append(time)

    rejected = wanted.count(-1)
    assert JOBS / 4 <= rejected < JOBS, f"{rejected} jobs were rejected"
    medians, ends = summary(samples)
    missing = [name for name in [*CONTESTANTS, "opa"] if name not in samples]
    return {
        "ns_per_decision": {**medians, **dict.fromkeys(missing)},
        "ns_per_decision_spread": ends,
        "missing": missing,
        "requests": {"count": JOBS, "rejected": rejected},
    }
