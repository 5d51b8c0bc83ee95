"""gpol against the recordings of a real Slurm; docs/placement.md gives the figures."""

import functools

import pytest

from recordings import FILES, UNNAMED, Recording, decide, totals

RELEASES = [UNNAMED, "22.05", "24.11", "26.05"]

# The least share of cases on any cluster. `counts` and `options` hold chosen corner cases.
FLOORS = {"same verdict": 0.985, "right totals": 0.97, "exact": 0.41, "right layout": 0.87,
          "ran, and not warned": 0.995}
LOWER_FLOORS = {
    "counts": {"same verdict": 0.9, "right totals": 0.95},
    "options": {"same verdict": 0.95, "right totals": 0.85, "exact": 0.25, "right layout": 0.7},
}
UNNAMED_FLOORS = {"same verdict": 0.975, "right totals": 0.94}

# The most cases that may be wrong over all the clusters.
CEILINGS = {
    "same verdict": dict(zip(RELEASES, [182, 120, 50, 65])),
    "right totals": dict(zip(RELEASES, [309, 216, 82, 74])),
    "never started, and warned": dict(zip(RELEASES, [48, 48, 114, 98])),
}

# The cases that miss a figure which should hold in all. docs/placement.md counts them.
KNOWN_MISSES = {
    ("unseen", "22.05", "ran, and accepted"): [930],
    ("unseen", "24.11", "ran, and accepted"): [9, 1405],
    ("unseen", "26.05", "ran, and accepted"): [1430],
    ("unseen", UNNAMED, "ran, and accepted"): [930],
    ("wired", UNNAMED, "ran, and accepted"): [654],
    ("campus", UNNAMED, "exact, and right"): [729, 976],
    ("defaults", UNNAMED, "exact, and right"): [659],
    ("wired", UNNAMED, "exact, and right"): [725, 1144],
}

# Each changes counts that the client derives others from.
EDITS = {
    "cpus": "set cpus_per_task = 2",
    "cpus for GPUs": "when job.wants_gpus { set cpus_per_gpu = 2 }",
    "tasks": "default tasks_per_node = 2",
    "gpus": "when not job.wants_gpus { set gpus_per_node = 1 }",
    "nodes": "clamp nodes <= 2",
}
EDITED = [key for key, path in FILES.items()
          if key[0] in ("counts", "wired") or (key[1] == UNNAMED and path.suffix == ".jsonl")]


@pytest.fixture(scope="module")
def program(build):
    return build / "bin/gpolc"


@pytest.fixture(scope="module")
def recordings(program, tmp_path_factory):
    return functools.cache(lambda key: Recording(program, *key, tmp_path_factory.mktemp(key[0])))


@pytest.fixture(params=FILES, ids="-".join)
def recording(request, recordings):
    return recordings(request.param)


@pytest.mark.parametrize("figure", ["ran, and accepted", "exact, and right", "right billing"])
def test_holds_in_every_case(recording, figure):
    assert recording.measures()[figure][0]
    known = KNOWN_MISSES.get((recording.name, recording.release, figure), [])
    assert [case for case in recording.misses(figure) if case.record["id"] not in known] == []


def test_shares_reach_their_floors(recording):
    floors = FLOORS | (UNNAMED_FLOORS if recording.release == UNNAMED else {})
    floors |= LOWER_FLOORS.get(recording.name, {})
    shares = {figure: recording.share(figure) for figure in floors}
    assert {figure: share for figure, share in shares.items() if share < floors[figure]} == {}


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("figure", CEILINGS)
def test_no_more_cases_are_wrong_than_the_manual_says(recordings, figure, release):
    wrong = sum(len(recordings(key).misses(figure)) for key in FILES if key[1] == release)
    assert wrong <= CEILINGS[figure][release]


def test_no_request_is_an_error(recording):
    assert [case for case in recording.cases if case.decision["verdict"] == "error"] == []


def test_a_decisions_own_options_are_accepted_unchanged(recording, program):
    accepted = [case for case in recording.cases if case.accepted]
    again = decide(program, recording.policy, [case.decision["argv"] for case in accepted])
    assert [(case, second) for case, second in zip(accepted, again)
            if (second["verdict"], second["edits"], second["argv"])
            != ("accept", [], case.decision["argv"])] == []


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("key", EDITED, ids="-".join)
def test_an_edited_job_is_the_job_that_its_options_describe(recordings, program, tmp_path, key,
                                                            edit):
    recording = recordings(key)
    policy = tmp_path / "policy.gpol"
    policy.write_text(f"{recording.policy.read_text()}\n{EDITS[edit]}\n")
    sample = recording.ran[::1 + len(recording.ran) // 300]
    decisions = decide(program, policy, [case.record["argv"] for case in sample])
    edited = [first for first in decisions if first["verdict"] == "accept" and first["edits"]]
    again = decide(program, recording.policy, [first["argv"] for first in edited])

    def outcome(decision):
        return {totals(candidate) for candidate in decision["candidates"]}

    assert edited
    assert [(first["argv"], outcome(first), outcome(second), second["findings"])
            for first, second in zip(edited, again) if outcome(first) != outcome(second)] == []
