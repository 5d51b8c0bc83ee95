"""Follows "In a pipeline" of docs/review.md, in a site's repository and with the tarball."""

import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import yaml

POLICY = """gpol 1
import "limits.gpol"

cluster "lab" { default_partition = "gpu" }
node "small" { count = 4, cores = 32, memory = 256 GB, gpus = 4 }
partition "gpu" { nodes = ["small"], max_time = 2 d, default_memory_per_cpu = 2 GB }

invariant three_gpus: job.held.gpus <= 3 or job.user in lines("exempt.txt")
"""
LIMITS = """gpol 1

rule few_gpus {{
  require job.held.gpus <= {} or job.user == "ana"
  message "too many GPUs"
}}
"""


class Site:
    """A repository whose one commit holds a sound policy."""

    def __init__(self, home):
        self.folder = home / "repository"
        self.tools = home / "bin"
        self.env = {"HOME": str(home), "PATH": f"{self.tools}:/usr/bin:/bin"}
        self.tools.mkdir()
        (self.folder / "site").mkdir(parents=True)
        (home / ".gitconfig").write_text("[user]\nname = Ana\nemail = ana@example.org\n")
        self.write("site/policy.gpol", POLICY)
        self.write("site/limits.gpol", LIMITS.format(3))
        self.write("site/exempt.txt", "ana\n")
        self.must("git init -b main")
        self.must("git add -A; git commit -m first; git update-ref refs/remotes/origin/main HEAD")

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def shell(self, script, **variables):
        return subprocess.run(["bash", "-ec", script], cwd=self.folder, input="", text=True,
                              env={**self.env, **variables}, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=600)

    def must(self, script):
        result = self.shell(script)
        assert result.returncode == 0, result.stdout
        return result.stdout.strip()

    def commit(self):
        return self.shell("git add -A; git commit --allow-empty -m change")


@pytest.fixture(scope="module")
def examples(root):
    texts = re.findall(r"```yaml\n(.*?)```", (root / "docs/review.md").read_text(), re.S)
    return dict(zip(["github", "gitlab", "pre-commit"], texts, strict=True))


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_actionlint(examples, cache):
    def lint(workflow):
        return subprocess.run([cache / "actionlint/bin/actionlint", "-"], input=workflow,
                              stdout=subprocess.PIPE, text=True, timeout=120)

    result = lint(examples["github"])
    assert result.returncode == 0, result.stdout
    # It passes over the scripts in silence if it finds no shellcheck.
    assert "SC2086" in lint(examples["github"].replace('"$NUMBER"', "$NUMBER")).stdout


@pytest.fixture
def github(site, examples, packages, tmp_path):
    """Runs the steps as a runner does, and gives the last one's result."""
    contexts = {"vars.GPOL_URL": packages["gz"].as_uri(), "github.token": "token",
                "github.event.number": "7"}
    (site.tools / "gh").write_text('#!/bin/sh\necho "gh $*" && cat "$5"\n')
    (site.tools / "gh").chmod(0o755)
    added = tmp_path / "path"
    added.touch()

    def run():
        checkout, *steps = yaml.safe_load(examples["github"])["jobs"]["review"]["steps"]
        # Without this there is no origin/main.
        assert checkout["with"] == {"fetch-depth": 0}
        for step in steps:
            own = {name: contexts[text.strip("${ }")] for name, text in step.get("env", {}).items()}
            path = os.pathsep.join([*added.read_text().splitlines(), site.env["PATH"]])
            result = site.shell(step["run"], PATH=path, RUNNER_TEMP=str(tmp_path),
                                GITHUB_PATH=str(added), GITHUB_BASE_REF="main", **own)
            if result.returncode != 0:
                break
        return result

    return run


@pytest.fixture
def gitlab(site, examples, packages, tmp_path):
    """Runs the script as a runner does, and gives its result and the two artifacts."""
    job = yaml.safe_load(examples["gitlab"])["review"]

    def run():
        # A runner looks at the status of each whole line, which `set -e` alone does not.
        script = "".join(f"{{ {line}\n}} || exit\n" for line in job["script"])
        result = site.shell(script, GPOL_URL=packages["gz"].as_uri(), TMPDIR=str(tmp_path),
                            CI_MERGE_REQUEST_DIFF_BASE_SHA=site.must("git rev-parse origin/main"))
        report = ElementTree.parse(site.folder / job["artifacts"]["reports"]["junit"])
        failed = [case.get("name") for case in report.findall(".//testcase[failure]")]
        return result, failed, site.folder / job["artifacts"]["paths"][0]

    return run


def propose(site, gpus):
    site.write("site/limits.gpol", LIMITS.format(gpus))
    assert site.commit().returncode == 0


@pytest.mark.parametrize("gpus", [2, 3])
def test_github_comments_on_a_sound_change(site, github, gpus):
    propose(site, gpus)
    result = github()
    assert result.returncode == 0 and "gh pr comment 7 " in result.stdout, result.stdout
    assert ("Newly rejected" in result.stdout) == (gpus == 2)


def test_github_marks_a_broken_invariant(site, github):
    propose(site, 4)
    result = github()
    assert result.returncode == 1 and "::error file=site/policy.gpol,line=8," in result.stdout


@pytest.mark.parametrize("gpus", [2, 3])
def test_gitlab_keeps_the_difference(site, gitlab, gpus):
    propose(site, gpus)
    result, failed, difference = gitlab()
    assert (result.returncode, failed) == (0, []), result.stdout
    assert ("Newly rejected" in difference.read_text()) == (gpus == 2)


def test_gitlab_reports_a_broken_invariant(site, gitlab):
    propose(site, 4)
    result, failed, _ = gitlab()
    assert result.returncode == 1 and any("three_gpus" in name for name in failed)


class TestPreCommit:
    @pytest.fixture(autouse=True)
    def install(self, site, examples, root, build, tmp_path):
        (site.tools / "gpolc").symlink_to(build / "bin/gpolc")
        # pre-commit reads a commit, and the project's own may lack the latest edits.
        hooks = tmp_path / "hooks"
        hooks.mkdir()
        shutil.copy(root / ".pre-commit-hooks.yaml", hooks)
        commit = site.must(f"cd {hooks}; git init -q -b main; git add -A; git commit -qm hooks; "
                           "git rev-parse HEAD")
        settings = examples["pre-commit"].replace("URL-OF-THIS-REPOSITORY", str(hooks))
        site.write(".pre-commit-config.yaml", settings.replace("COMMIT", f'"{commit}"'))
        site.must("git add -A; git commit -m settings; pre-commit install")

    @pytest.mark.parametrize("change, said", [
        ("sed -i 's/<= 3/<= 4/' site/limits.gpol", "E0410"),
        ("echo bo > site/exempt.txt", "E0410"),
        ("rm site/limits.gpol", "limits.gpol"),
    ])
    def test_a_change_that_breaks_the_policy_is_stopped(self, site, change, said):
        site.must(change)
        result = site.commit()
        assert result.returncode == 1, result.stdout
        assert "hook id: gpolc-check" in result.stdout and said in result.stdout

    def test_a_sound_change_is_laid_out_and_then_committed(self, site):
        site.write("site/limits.gpol", LIMITS.format("   2"))
        result = site.commit()
        assert result.returncode == 1 and "hook id: gpolc-fmt" in result.stdout
        assert site.commit().returncode == 0
        assert site.must("git show HEAD:site/limits.gpol") == LIMITS.format(2).strip()

    def test_without_arguments_the_whole_repository_is_checked(self, site):
        site.must("sed -i /args:/d .pre-commit-config.yaml")
        propose(site, 2)
        site.write("site/limits.gpol", LIMITS.format(4))
        assert "E0410" in site.commit().stdout
