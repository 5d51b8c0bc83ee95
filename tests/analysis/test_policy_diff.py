import re
import shutil

import pytest


def rule(requirement, name="limit", mode="deny"):
    return f'rule {name} {{\nmode {mode}\nrequire {requirement}\nmessage "{name}"\n}}\n'


def charge(amount):
    return f"charge use in gpu*h = {amount}\n"


@pytest.mark.parametrize(
    "old, new",
    [
        (rule("job.gpus <= 3"), rule("not (job.gpus >= 4)", "renamed")),
        (rule("job.gpus <= 3 and job.time <= 5 h"),
         rule("job.time < 301 min", "a") + rule("job.gpus < 4", "b")),
        (rule("job.cores <= 8 cores/gpu * job.gpus"), rule("job.cores / 8 cores/gpu <= job.gpus")),
        (rule("job.nodes <= 10"), rule("job.nodes <= 20")),
        (rule("job.gpus <= 3", mode="warn"), rule("job.gpus < 4", "renamed", "warn")),
        (rule('job.user in ["a", "b"]'), rule('job.user == "b" or job.user == "a"')),
        (rule("matches(job.user, 'a') or matches(job.user, 'b')"),
         rule("matches(job.user, 'b') or matches(job.user, 'a')")),
        (rule("matches(job.user, 'aa*')"), rule("matches(job.user, 'a+')")),
        ('default time = 2 h notice "a"', 'default time = 120 min notice "b"'),
        ('default qos = "a"\ndefault wckey = "b"', 'default wckey = "b"\ndefault qos = "a"'),
        (charge("2 * job.gpus * job.time"), charge("job.time * job.gpus * 2")),
        (charge("(job.gpus + job.cpus / 8 cpu/gpu) * job.time"),
         charge("job.gpus * job.time") + charge("job.cpus / 8 cpu/gpu * job.time")),
        (rule("job.gpus <= 3") + 'exempt limit {\nwhen true\nreason "r"\nuntil 2020-01-31\n}',
         rule("job.gpus <= 3")),
        ("", 'route all ["gpu"]'),
    ],
)
def test_rewording_is_proved_to_change_nothing(site, diff, old, new):
    assert diff(site(old), site(new)) == {
        "format": 1, "result": "same", "differences": [], "undecided": []
    }


@pytest.fixture
def differences(diff, separates):
    def run(old, new):
        found = diff(old, new)["differences"]
        assert separates(old, new, found) == found
        return [(each["kind"], each["detail"]["cause"], each["argv"]) for each in found]

    return run


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("", rule("job.time != 617 min"), ("newly_rejected", "limit", ["--time=10:17:00"])),
        (rule("job.cpus <= 20"), rule("job.cpus <= 21"), ("newly_accepted", "limit")),
        (rule('job.user != "a"'), rule('job.user != "b"'), ("newly_rejected", "limit", [])),
        ("", rule('event == "submit" or job.gpus < 4'), ("newly_rejected", "limit")),
        (rule("job.gpus < 4", mode="warn"), "", ("warned_differently", "limit")),
        ("", rule('(job.license_counts["m"] ?? 0) <= 4'),
         ("newly_rejected", "limit", ["--licenses=m:5"])),
        (rule('len(request.name ?? "") <= 64'), rule('len(request.name ?? "") <= 32'),
         ("newly_rejected", "limit")),
        (charge("(job.gpus + job.cpus / 8 cpu/gpu) * job.time"),
         charge("job.gpus * job.time") + charge("job.cpus / 9 cpu/gpu * job.time"),
         ("charged_differently", "use")),
        ('default qos = "a"', 'default qos = "b"', ("edited_differently", "qos", [])),
        ("default time = 2 h", 'default time = 2 h notice "n"', ("warned_differently", "notice")),
        (charge("job.gpus * job.time"), charge("job.held.gpus * job.time"),
         ("charged_differently", "use", ["--exclusive"])),
        (rule("job.gpus > 0"), rule("job.cpus / job.gpus > 0"), ("answered_differently",)),
        ("", 'option way: "a" | "b" = "a"', ("newly_accepted",)),
    ],
)
def test_a_change_of_code_is_shown(site, differences, old, new, expected):
    assert expected in [found[: len(expected)] for found in differences(site(old), site(new))]


@pytest.mark.parametrize(
    "replace, kind",
    [
        (("max_time = 2 d", "max_time = 1 d"), "newly_rejected"),
        (("default_time = 1 h", "default_time = 2 h"), "placed_differently"),
        (("2 GB", "2049 MB"), "placed_differently"),
        (("cores = 32", "cores = 48"), "newly_accepted"),
        (("256 GB", "250 GB"), "newly_rejected"),
        (("s[1-4]", "s[1-5]"), "newly_accepted"),
        (("s[1-4]", "t[1-4]"), "newly_rejected"),
        (('"a100": 4', '"h100": 4'), "placed_differently"),
        (("cores = 32", 'cores = 32, features = ["ib"]'), "newly_accepted"),
        (('default_partition = "gpu"', ""), "newly_rejected"),
    ],
)
def test_a_change_of_hardware_is_shown(site, differences, replace, kind):
    assert kind in [found[0] for found in differences(site(), site(replace=replace))]


def test_patterns_that_are_not_followed_are_undecided(site, gpolc):
    old, new = site(rule(r"matches(job.user, '\baa*')")), site(rule(r"matches(job.user, '\ba+')"))
    result = gpolc("diff", old, new)
    assert result.returncode == 1
    assert "Could not decide: what the new rule limit rejects" in result.stdout


def test_the_revision_of_cedar(diff):
    comparison = diff("policies/alliance/cedar/before.gpol", "policies/alliance/cedar")
    details = {each["kind"]: each["detail"] for each in comparison["differences"]}
    assert details["edited_differently"]["before"] == "set to p100"
    assert details["placed_differently"]["after"].count("cedar/") == 3
    assert "newly_accepted" in details and "newly_rejected" not in details
    assert comparison["undecided"] == []


def test_markdown_keeps_a_policys_text_as_text(site, gpolc):
    new = site('rule r {\nrequire job.gpus < 4\nmessage "`a` <b>\\n# c"\n}')
    lines = gpolc("diff", "--format", "markdown", site(), new).stdout.splitlines()
    assert lines[0] == "## Policy change: 1 difference"
    assert "- After: `` rejected: `a` <b>\\n# c ``" in lines


def test_a_policy_that_does_not_compile(site, gpolc):
    assert gpolc("diff", site(), site("rule")).returncode == 2


LIMIT = re.compile(
    r"^(?: *(?:max_time|default_time|default_memory_per_cpu) +=| *require .*?<=?) (\d+)", re.M
)


def test_mutating_a_limit_of_a_shipped_policy_is_caught(root, tmp_path, diff, separates):
    """In each file, the first limit of a partition and every limit of a rule."""
    copy = shutil.copytree(root / "policies", tmp_path / "policies")
    folders = sorted(path.parent for path in copy.rglob("policy.gpol"))
    for folder in folders:
        original = root / folder.relative_to(tmp_path)
        assert diff(original, folder)["result"] == "same"
        path = next(filter(lambda p: LIMIT.search(p.read_text()), sorted(folder.glob("*.gpol"))))
        text = path.read_text()
        for place, limit in enumerate(LIMIT.finditer(text)):
            if place > 0 and "require" not in limit[0]:
                continue
            path.write_text(f"{text[:limit.start(1)]}{int(limit[1]) + 1}{text[limit.end(1):]}")
            found = diff(original, folder)["differences"]
            # Arbutus rejects every job, whatever its limits.
            assert bool(found) == (folder.name != "arbutus"), (folder.name, limit[0])
            assert separates(original, folder, found) == found
        path.write_text(text)
    assert len(folders) >= 10


HARD = ('default_partition = "gpu"', 'default_partition = "gpu", limits = "hard"')


def test_a_renamed_class_is_the_same_to_an_edit_that_reads_placement(site, diff):
    old = site("clamp memory_per_node <= 64 GB", HARD)
    new = old.with_name("new.gpol")
    new.write_text(old.read_text().replace('"small"', '"ampere"'))
    assert diff(old, new)["result"] == "same"


def test_twin_classes_may_be_renamed_and_reordered_at_once(site, diff):
    twins = 2 * 'node "%s" { count = 1, cores = 8, memory = 8 GB }\n'
    old = site(twins % ("idle", "used") + 'partition "twin" { nodes = ["used"] }')
    new = site(twins % ("busy", "spare") + 'partition "twin" { nodes = ["busy"] }')
    assert diff(old, new)["result"] == "same"


def test_charges_of_one_unit_may_be_renamed_and_reordered_at_once(site, diff):
    old = site("charge a in h = job.time\ncharge b in h = job.time * job.nodes / 1 node")
    new = site("charge c in h = job.time * job.nodes / 1 node\ncharge d in h = job.time")
    assert diff(old, new)["result"] == "same"


def test_a_rule_that_never_fails_can_still_refuse_a_job_of_too_many_allocations(site, diff):
    old, new = site("", HARD), site(rule("job.held.cores <= 2000000000"), HARD)
    for path in (old, new):
        path.write_text(path.read_text().replace("s[1-4]", "s[1-400]"))
    assert diff(old, new)["result"] != "same"


COMPUTED = 'route all (if job.wants_gpus then ["b"] else [])'


@pytest.mark.parametrize("old, new, result", [
    ('route all ["b"]', 'reroute all ["b"]', "different"),
    (COMPUTED, COMPUTED + "\nlet unused = 1", "same"),
    (COMPUTED, COMPUTED.replace("wants_gpus", "interactive"), "different"),
    ("", 'when event == "modify" { set comment = "changed" }', "different"),
    ('set env["A"] = "b"', 'set env["A"] = "c"', "different"),
])
def test_reroutes_and_edits_of_updates_count(site, diff, old, new, result):
    other = 'partition "b" { nodes = ["small"] }\n'
    assert diff(site(other + old), site(other + new))["result"] == result
