"""What edits make of a request is one that sbatch takes, and that needs no more edits."""

import functools
import json
import random
import re

import pytest
import random_edits

NUMBERS = {
    "nodes": "2", "tasks": "4", "tasks_per_node": "2", "cpus_per_task": "2", "cpus_per_gpu": "2",
    "threads_per_core": "1", "gpus": "2", "gpus_per_node": "2", "gpus_per_task": "1",
    "memory_per_node": "2 GB", "memory_per_cpu": "2 GB", "memory_per_gpu": "2 GB", "time": "2 h",
}
FORMS = ["set {} = {}", "default {} = {}", "clamp {} <= {}", "clamp {} >= {}", "clear {}"]
EDITS = [form.format(*pair) for pair in NUMBERS.items() for form in FORMS] + [
    'set gpu_type = "fast"', "clear gpu_type", "set exclusive = true", "clear exclusive",
    'add constraint "ib"', 'remove constraint "ib"', 'add licenses "a,b"', "set gpus = 0",
]
LINES = [
    "", "-n8", "-N3", "-N1-3", "-N2 -n8", "-N2 --ntasks-per-node=4", "-G4", "-G8 -n8",
    "--gres=gpu:fast:4 -c8", "-n4 --gpus-per-task=2", "-G1 --cpus-per-gpu=8 --mem-per-gpu=8G",
    "--mem=0 --exclusive", "-t 600 --time-min=300", "--hint=nomultithread -c4",
    "--hint=multithread", "-w b[1-3]", "--mincpus=8 --mem-per-cpu=3G", "-C ib&new",
]


def decide(gpolc, path, requests, engine):
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    result = gpolc("eval", path, "--batch", "-", "--engine", engine, input=lines)
    assert result.returncode == 0, result.stdout[:2000] + result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_an_edited_request_is_settled(gpolc, policy):
    blocks = [f"when facts.edit == {i} {{ {edit} }}" for i, edit in enumerate(EDITS)]
    path = policy("\n".join(["fact edit: int = -1", *blocks]))
    requests = [{"argv": line.split(), "facts": {"edit": i}}
                for i in range(len(EDITS)) for line in LINES]
    accepted = [(request, decision)
                for request, decision in zip(requests, decide(gpolc, path, requests, "interp"))
                if decision["verdict"] == "accept"]
    assert len(accepted) > 0.9 * len(requests)
    again = [{**request, "argv": decision["argv"]} for request, decision in accepted]
    for (request, first), second in zip(accepted, decide(gpolc, path, again, "interp")):
        case = (EDITS[request["facts"]["edit"]], request["argv"])
        assert (second["edits"], second["candidates"]) == ([], first["candidates"]), case


def test_an_accepted_job_survives_an_update_that_changes_nothing(build, tmp_path):
    """Each policy bans the options that it fills in, and those that narrowing does."""
    survivors = 0
    for seed, field in enumerate(random_edits.NUMBERS):
        pick = random.Random(seed)
        edits, rules = random_edits.random_policy(pick, seed)
        rules += [f'rule no_{name} {{\nrequire not given(request.{name})\nmessage "no"\n}}'
                  for name in (field, "exclude")]
        decide = functools.partial(random_edits.decide, build / "bin/gpolc", tmp_path / "site.gpol",
                                   edits + rules, engine="interp")
        firsts = decide([{"argv": random_edits.random_argv(pick)} for _ in range(100)])
        jobs = [first["argv"] for first in firsts if first["verdict"] == "accept"]
        for change, broken in ([], False), (["--job-name=x"], False), (["--exclude=m2"], True):
            updates = [{"previous": {"argv": argv}, "argv": argv + change} for argv in jobs]
            for argv, second in zip(jobs, decide(updates)):
                assert (second["verdict"] != "accept") == broken, (edits, rules, argv, change)
                assert change or second["edits"] + second["narrowings"] == [], (edits, rules, argv)
        survivors += len(jobs)
    assert survivors > 300


def test_the_random_policies_edit_every_field(root):
    rows = re.findall(r"^GPOL_FIELD\((\w+),(.*)", (root / "compiler/schema/fields.def").read_text(),
                      re.MULTILINE)
    editable = [name for name, rest in rows if not re.search(" (Fixed|Internal),", rest)]
    assert sorted(editable) == sorted(random_edits.FIELDS)


@pytest.mark.parametrize("engine, seeds", [
    ("interp", range(2 * len(random_edits.FIELDS))), ("jit", range(2, 10, 2))])
def test_an_accepted_argv_is_accepted_and_placed_alike(build, tmp_path, engine, seeds):
    cases = [case for seed in seeds
             for case in random_edits.resubmit(build / "bin/gpolc", tmp_path, seed, 150, engine)]
    assert len(cases) > 20 * len(seeds)
    # docs/decisions.md says which few are left.
    unlike = [(outcome, case) for outcome, case in cases if outcome != "alike"]
    assert len(unlike) <= len(cases) / 1000, unlike
    assert dict(unlike).keys() <= {"placed otherwise", "refused as slurm.does_not_fit"}, unlike


@pytest.mark.parametrize("engine", ["jit", "interp"])
@pytest.mark.parametrize("statements, line, edited", [
    ("clamp time <= 2 h", "-t 600 --time-min=300", "--time=02:00:00 --time-min=02:00:00"),
    ("set time = 2 h", "--time-min=30", "--time=02:00:00 --time-min=00:30:00"),
    ("set memory_per_gpu = 2 GB", "--mem=1G", "--mem=1G"),
    ("set cpus_per_gpu = 2", "-c3", "--cpus-per-task=3"),
    ("default tasks_per_gpu = 2", "", ""),
    ("default memory_per_gpu = 8 GB\ndefault memory_per_cpu = 2 GB", "", "--mem-per-cpu=2G"),
    ("default memory_per_gpu = 8 GB\ndefault gpus = 1", "", "--gpus=1 --mem-per-gpu=8G"),
    ("clear gpus", "-G2 --mem-per-gpu=8G --ntasks-per-gpu=2", ""),
    ("set tasks_per_gpu = 2", "-G2 --ntasks-per-node=2", "--ntasks-per-gpu=2 --gpus=2"),
    ("set tasks_per_gpu = 2", "-n2 --gpus-per-task=2", "--ntasks=2 --ntasks-per-gpu=2 --gpus=4"),
    ("set tasks_per_gpu = 2", "--ntasks-per-node=4", "--ntasks=4 --ntasks-per-gpu=2"),
    ("set tasks_per_node = 4", "-n4 --ntasks-per-gpu=2",
     "--ntasks=4 --ntasks-per-node=4 --gpus=2"),
    ("set tasks_per_gpu = 1\nclamp gpus_per_socket >= 2",
     "-N1 -n8 --sockets-per-node=1 --gpus-per-socket=1",
     "--nodes=1 --ntasks=8 --gpus-per-socket=2 --sockets-per-node=1"),
    ("default tasks_per_gpu = 2", "-G2", "--ntasks-per-gpu=2 --gpus=2"),
    ("default gpus_per_task = 1", "-n4 --ntasks-per-gpu=2", "--ntasks=4 --ntasks-per-gpu=2"),
    ("default gpus = 2", "-N3", "--nodes=3"),
    ("default gpus_per_task = 1", "-N2 -c2",
     "--nodes=2 --ntasks=2 --gpus-per-task=1 --cpus-per-task=2"),
    ("set gpus_per_node = 1\nclear gpus", "-N2 -G4", "--nodes=2 --gpus-per-node=1"),
    ('rule r {\nrequire job.nodes <= 2\nmessage "no"\n}', "-N2-4 --threads-per-core=2",
     "--nodes=2 --ntasks=2 --threads-per-core=2"),
    ('add licenses "a:2, b"', "-L b", "--licenses=b,a:2"),
    ('remove licenses "a,b"', "-L a,b,c", "--licenses=c"),
    ("add licenses job.user", "-L a", "--licenses=a"),
])
def test_an_edit_leaves_a_request_that_sbatch_takes(gpolc, policy, statements, line, edited,
                                                    engine):
    (decision,) = decide(gpolc, policy(statements), [{"argv": line.split()}], engine)
    assert (decision["verdict"], decision["argv"]) == ("accept", edited.split())


@pytest.mark.parametrize("statement, line, words", [
    ('set constraint = "old"', "-p both -C ib", "constraint from ib to old"),
    ('set gpu_type = "fast"', "-p both -G slow:1", "GPU type from slow to fast"),
    ("set gpus_per_socket = 1", "", "policy's changes to the job, --gpus-per-socket needs"),
    ("set gpus_per_node = 3", "-G4", "--gpus=4 is not a multiple of the 3 GPUs on each node"),
    ("set nodes = 2", "-p mig -G slice:2,fast:1", "each of 2 nodes needs a GPU"),
])
def test_a_refusal_says_what_an_edit_replaced(gpolc, policy, statement, line, words):
    (decision,) = decide(gpolc, policy(statement), [{"argv": line.split()}], "interp")
    assert decision["verdict"] == "reject" and words in decision["findings"][0]["message"]
