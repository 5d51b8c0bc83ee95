"""Times gpolc replay on a file of JSON Lines, in turns with simdjson reading that file alone.

It also compares replay's peak memory on 1 and 10 million jobs.
"""

import json
import os
import statistics
import subprocess
import tempfile

import workload
from contest import PEERS

DISTINCT = 100_000
REPEATS = 40  # in the timed file, so that loading the policy counts for little
ROUNDS = 5


def history():
    requests = (
        {"id": number, "argv": argv, "user": f"user{number % 997}", "account": f"a{number % 89}"}
        for number, (argv, _) in enumerate(workload.jobs(DISTINCT))
    )
    return "".join(json.dumps(request) + "\n" for request in requests).encode()


def timed(*command):
    """Gives what the command prints, as JSON, and its processor seconds."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return answer, usage.ru_utime + usage.ru_stime


def race(build, path):
    """Gives the jobs a second of replay and of simdjson."""
    jobs = REPEATS * DISTINCT
    summary, own = timed(build / "bin/gpolc", "replay", PEERS, path, "--format=json", "--threads=1")
    documents, alone = timed(build / "bin/bench_simdjson", path)
    if (summary["jobs"], documents) != (jobs, jobs):
        raise AssertionError(f"of {jobs} jobs, {summary['jobs']} were decided, {documents} parsed")
    return jobs / own, jobs / alone


def replay(build, text, repeats):
    """Gives the summary and the peak memory in MiB."""
    command = [build / "bin/gpolc", "replay", PEERS, "-", "--format=json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for _ in range(repeats):
            process.stdin.write(text)
        process.stdin.flush()
        # The peak that wait4 reports would include this process's, from before the exec.
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        process.stdin.close()
        summary = json.load(process.stdout)
    if summary["jobs"] != repeats * DISTINCT:
        raise AssertionError(f"{summary['jobs']} of {repeats * DISTINCT} jobs were decided")
    return summary, peak / 1024


def measure(build):
    text = history()
    with tempfile.NamedTemporaryFile(dir=build, suffix=".jsonl") as file:
        for _ in range(REPEATS):
            file.write(text)
        file.flush()
        rounds = [race(build, file.name) for _ in range(ROUNDS)]
    rates = [own for own, _ in rounds]
    small, small_peak = replay(build, text, 10)
    large, large_peak = replay(build, text, 100)
    if large["accepted"] != 10 * small["accepted"]:
        raise AssertionError("the same jobs got other verdicts in a longer history")
    return {
        "replay": {
            "jobs_per_core_second": round(statistics.median(rates)),
            "simdjson_per_core_second": round(statistics.median(alone for _, alone in rounds)),
            "over_simdjson": round(statistics.median(own / alone for own, alone in rounds), 3),
            "spread": [round(min(rates)), round(max(rates))],
            "peak_mib": {"1_million": round(small_peak, 1), "10_million": round(large_peak, 1)},
        }
    }
