"""Scores gpolc against what a real Slurm did with the same requests.

Run it to print the figures of docs/placement.md, and with --list the cases behind them:

    python3 tests/conformance/recordings.py build/bin/gpolc [--list] [CLUSTER-RELEASE...]
"""

import json
import lzma
import math
import subprocess
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

RECORDED = Path(__file__).resolve().parent / "recorded"
UNNAMED = "unnamed"
UNSEEN = "unseen"  # the cluster that the model is not fitted to


def find_recordings():
    """The file of each (cluster, release). A policy may also leave 22.05 unnamed."""
    files = {(path.parent.name, path.name.removesuffix(".jsonl.xz")): path
             for path in RECORDED.glob("*/*.jsonl.xz")}
    files |= {(path.parent.name, "22.05"): path for path in RECORDED.glob("*/cases.jsonl")}
    files |= {(cluster, UNNAMED): path
              for (cluster, release), path in files.items() if release == "22.05"}
    return dict(sorted(files.items()))


FILES = find_recordings()


def read_cases(cluster, release):
    path = FILES[cluster, release]
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def decide(gpolc, policy, argvs, engine="interp"):
    """For so few jobs, the interpreter is done before the JIT has started."""
    requests = "".join(json.dumps({"argv": argv}) + "\n" for argv in argvs)
    flags = ["--engine", engine, "--no-suggestions", "--batch", "-"]
    result = subprocess.run([gpolc, "eval", policy, *flags], input=requests,
                            capture_output=True, text=True, timeout=600)
    decisions = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(decisions) == len(argvs), result.stderr
    return decisions


def totals(candidate):
    held = candidate["held"]
    return candidate["nodes"], held["cpus"], held["gpus"], held["memory_mib"]


class Case:
    """One recorded request, and gpol's decision on it."""

    def __init__(self, record, decision):
        self.record, self.decision = record, decision
        self.allocation = record.get("allocation")
        self.accepted = decision["verdict"] == "accept"
        self.candidates = decision.get("candidates", [])
        self.exact = [candidate for candidate in self.candidates if candidate["exact"]]

    def __repr__(self):
        slurm = self.allocated() if self.allocation else self.record["stderr"][-1:]
        ours = sorted({totals(candidate) for candidate in self.candidates})
        ours = ours or [finding["message"] for finding in self.decision["findings"]]
        return f"{self.record['id']}: {' '.join(self.record['argv'])}: Slurm {slurm}, gpol {ours}"

    def allocated(self):
        return tuple(self.allocation[key] for key in ("nodes", "cpus", "gpus", "mem_mb"))

    def agrees(self):
        return self.accepted == (self.record["refused_by"] == "nobody")

    def has_right_totals(self):
        return any(totals(candidate) == self.allocated() for candidate in self.candidates
                   if candidate["partition"] == self.allocation["partition"])

    def layout(self):
        """Tasks on each node, fullest first, where the job has several and its CPUs tell."""
        each = self.allocation["cpus_per_task"]
        cpus = sorted((node["cpus"] for node in self.allocation["per_node"]), reverse=True)
        tells = len(cpus) > 1 and sum(cpus) == (self.allocation["tasks"] or 0) * each
        return [count // each for count in cpus] if tells else None

    def has_right_layout(self):
        return any(found["tasks_per_node"] == self.layout() for found in self.candidates)

    def mixes_gpus(self):
        classes = {node["node"].rstrip("0123456789") for node in self.allocation["per_node"]}
        return len(classes) > 1 and len(self.allocation["gpus_by_type"]) > 1

    def has_right_billing(self):
        """Slurm drops the fraction. Without weights it bills the CPUs, and import says nothing."""
        if "billing" not in self.decision["charges"]:
            return self.allocation["billing"] == self.allocation["cpus"]
        low, high = (Fraction(end) for end in self.decision["charges"]["billing"]["exact"])
        return math.floor(low) <= self.allocation["billing"] <= math.floor(high)

    def warns_of_never_starting(self):
        return any(found["rule"] == "slurm.never_starts" for found in self.decision["findings"])


class Recording:
    """A recorded cluster, imported as a policy, with every case decided."""

    def __init__(self, gpolc, name, release, scratch):
        self.name, self.release, self.policy = name, release, Path(scratch, f"{name}.gpol")
        naming = [] if release == UNNAMED else ["--slurm", release]
        imported = subprocess.run([gpolc, "import", RECORDED / name / "cluster.conf", *naming],
                                  capture_output=True, text=True, check=True)
        # Slurm was given each request as it stands, which hard limits would narrow.
        self.policy.write_text(imported.stdout.replace('"hard"', '"estimate"'))
        records = read_cases(name, release)
        decisions = decide(gpolc, self.policy, [record["argv"] for record in records], "jit")
        self.cases = [Case(*pair) for pair in zip(records, decisions)]
        self.ran = [case for case in self.cases if case.allocation]

    def measures(self):
        """For each figure, the cases that it is taken over and what is true of a good one."""
        # A quote takes all the GPUs of a job to be of the types of one class.
        right = [case for case in self.ran if case.has_right_totals() and not case.mixes_gpus()]
        return {
            "ran, and accepted": (self.ran, lambda case: case.accepted),
            "same verdict": (self.cases, Case.agrees),
            "right totals": (self.ran, Case.has_right_totals),
            "exact": (self.ran, lambda case: case.exact),
            "exact, and right": (
                [case for case in self.ran if case.exact],
                lambda case: {totals(found) for found in case.exact} == {case.allocated()}),
            "right billing": (right, Case.has_right_billing),
            "right layout": ([case for case in right if case.layout()], Case.has_right_layout),
            "never started, and warned": (
                [case for case in self.cases if "never_started" in case.record],
                Case.warns_of_never_starting),
            "ran, and not warned": (self.ran, lambda case: not case.warns_of_never_starting()),
        }

    def misses(self, figure):
        cases, good = self.measures()[figure]
        return [case for case in cases if not good(case)]

    def share(self, figure):
        return 1 - len(self.misses(figure)) / len(self.measures()[figure][0])


def show(name, figure, good, cases):
    if cases:
        print(f"{name}: {figure}: {good} of {cases} ({good / cases:.1%})")


def main(gpolc, *options):
    chosen = [option for option in options if option != "--list"] or [""]
    good, counted = Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for cluster, release in FILES:
            name = f"{cluster}-{release}"
            if not any(part in name for part in chosen):
                continue
            recording = Recording(gpolc, cluster, release, scratch)
            for figure, (cases, _) in recording.measures().items():
                misses = recording.misses(figure)
                show(name, figure, len(cases) - len(misses), len(cases))
                if cluster != UNSEEN:
                    good[release, figure] += len(cases) - len(misses)
                    counted[release, figure] += len(cases)
                if "--list" in options and figure != "exact":
                    print("".join(f"    {case}\n" for case in misses), end="")
    for (release, figure), cases in counted.items():
        show(f"all fitted-{release}", figure, good[release, figure], cases)


if __name__ == "__main__":
    main(*sys.argv[1:])
