"""Every recorded job gets one decision, whether it comes as options or as Slurm's descriptor."""

import ctypes
import json
import lzma
import re
from ctypes import c_char_p, c_size_t, c_uint64, c_void_p

import pytest

FLAGS = {
    "GRES_ENFORCE_BIND": 4, "SPREAD_JOB": 8, "USE_MIN_NODES": 9, "JOB_NTASKS_SET": 14,
    "JOB_CPUS_SET": 15, "GRES_DISABLE_BIND": 19, "USE_DEFAULT_ACCT": 25, "USE_DEFAULT_PART": 26,
    "USE_DEFAULT_QOS": 27, "USE_DEFAULT_WCKEY": 28,
}
CLIENT_WARNINGS = ("slurm.ignored_option", "slurm.changed_value")
# The recorder kept no job names, and gpol only hands the others on.
UNREAD = re.compile(r"--job-name|--segment|--gres-flags=.*-sharing")
# Later clients pass on these malformed values for the controller to refuse, and drop the repeat.
TOLD_APART = {"--gres=1", "--tres-per-task=cpu=4x", "a01,a01"}
RULES = """
default time = 45 min
when job.wants_gpus { default cpus_per_task = 2 }
rule share {
  when    job.gpus > 0
  require job.held.cores * node.gpus <= 2 * node.cores * job.held.gpus
  message "{job.held.cores} for {job.held.gpus}"
}
"""


class Member(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("number", c_uint64), ("text", c_char_p)]


def members_of(descriptor):
    fields = dict(descriptor)
    fields["bitflags"] = sum(1 << (FLAGS.get(flag) or int(flag.removeprefix("BIT_")))
                             for flag in fields["bitflags"])
    if fields.pop("MEM_PER_CPU", False):
        fields["pn_min_memory"] |= 1 << 63
    members = [
        Member(name.encode(), *((0, value.encode()) if isinstance(value, str) else (value, None)))
        for name, value in fields.items()
    ]
    return c_size_t(len(members)), (Member * len(members))(*members)


def comparable(text):
    decision = json.loads(text)
    # A malformed count is quoted as each path was given it.
    decision["argv"] = [word for word in decision["argv"] if not UNREAD.match(word)]
    # A descriptor keeps no trace of an option that the client dropped or lowered.
    decision["findings"] = [
        finding for finding in decision["findings"] if finding["rule"] not in CLIENT_WARNINGS
    ]
    for finding in decision["findings"]:
        if finding["rule"] == "slurm.bad_value":
            return decision["verdict"], finding["rule"]
    return decision


@pytest.mark.parametrize("cluster, release", [
    ("sites", None), ("threaded", None), ("counts", "24.11"), ("sites", "24.11"),
    ("threaded", "26.05"), ("options", "26.05")])
def test_both_paths_agree(root, build, gpolc, cluster, release):
    recorded = root / "tests/conformance/recorded" / cluster
    naming = ["--slurm", release] if release else []
    text = gpolc("import", recorded / "cluster.conf", *naming).stdout + RULES
    library = ctypes.CDLL(str(build / "lib/libgpol.so"))
    for name in ("policy_load_text", "request_new", "decision_new"):
        getattr(library, f"gpol_{name}").restype = c_void_p
    library.gpol_decision_json.restype = c_char_p
    policy = c_void_p(library.gpol_policy_load_text(b"site.gpol", text.encode(), 0, None))
    assert policy
    request = c_void_p(library.gpol_request_new(policy))
    decision = c_void_p(library.gpol_decision_new())

    def decide():
        library.gpol_decide(policy, request, decision)
        return comparable(library.gpol_decision_json(decision))

    lines = (lzma.decompress((recorded / f"{release}.jsonl.xz").read_bytes()) if release
             else (recorded / "cases.jsonl").read_bytes()).splitlines()
    cases = [case for case in map(json.loads, lines) if "descriptor" in case]
    assert len(cases) > 0.7 * len(lines)
    differences = []
    for case in cases:
        argv = (c_char_p * len(case["argv"]))(*map(str.encode, case["argv"]))
        library.gpol_request_set_argv(request, len(argv), argv)
        from_options = decide()
        library.gpol_request_set_slurm(request, *members_of(case["descriptor"]))
        if (from_descriptor := decide()) != from_options and not TOLD_APART & {*case["argv"]}:
            differences.append((case["argv"], from_options, from_descriptor))
    assert not differences
