"""Runs the examples of README.md and docs/, each page in order in a scratch folder of its own.

```gpol             if it starts with `gpol 1`, must pass `gpolc check`
```gpol error=CODE  must give that code instead
```gpol continues   is added to the page's last policy, which is checked again
```ANY file=NAME    is saved under that name
```console          `$ ` lines are run by one shell. The lines below a command must appear together
                    in its output, where `...` stands for any text or any lines. A command that
                    shows no output must succeed.

The marks `add-to` and `refused` are for tests/matrix, which follows docs/slurm.md on a controller.
"""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)(.*)\n((?s:.*?))^\1```$", re.M)
HEADER = re.compile(r"(\s*#.*\n)*\s*gpol 1\b")
END_OF_COMMAND = "@@ exit "


def shows(expected, output):
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..."
        else ".*".join(map(re.escape, line.rstrip().split("..."))) + r" *\n"
        for line in expected
    )
    return re.search("^" + pattern, output + "\n", re.M) is not None


def read_session(body):
    """Pairs of a command and the lines shown below it."""
    session = []
    for line in body.splitlines():
        if session and session[-1][0].endswith(("\\", "|")):
            session[-1] = (session[-1][0] + "\n" + line, [])
        elif line.startswith("$ "):
            session.append((line[2:], []))
        else:
            session[-1][1].append(line)
    return [(command, "\n".join(lines).strip("\n").splitlines()) for command, lines in session]


class Page:
    def __init__(self, folder, build):
        self.folder = folder
        self.path = f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.policy = ("", "")
        (folder / "policies").symlink_to(ROOT / "policies")
        (folder / "build").symlink_to(build)

    def shell(self, script):
        return subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env={**os.environ, "PATH": self.path},
            input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600,
        )

    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def check_policy(self, marks, body):
        name, text = marks.get("file", "example.gpol"), body
        if "continues" in marks:
            assert self.policy[0], "there is no policy to continue"
            name, text = self.policy[0], self.policy[1] + "\n" + body
        elif not HEADER.match(body) and "error" not in marks:
            return
        if "error" in marks:
            name = marks.get("file", "mistake.gpol")
        else:
            self.policy = (name, text)
        self.save(name, text)
        result = self.shell(f"gpolc check {name}")
        if "error" in marks:
            assert f"[{marks['error']}]" in result.stdout, result.stdout
        else:
            assert result.returncode == 0, result.stdout

    def run_session(self, body):
        session = read_session(body)
        report = f'\nstatus=$?; printf "\\n{END_OF_COMMAND}%s\\n" $status; (exit $status)\n'
        printed = self.shell("".join(command + report for command, _ in session)).stdout
        results = re.findall(rf"(.*?)\n{END_OF_COMMAND}(\d+)\n", printed, re.S)
        assert len(results) == len(session), printed
        for (command, expected), (output, status) in zip(session, results):
            problem = f"$ {command}\n{output}exit {status}"
            assert shows(expected, output), problem
            assert int(status) < 126 and (expected or status == "0" or "$?" in body), problem

    def run(self, language, marks, body):
        assert set(marks) <= {"file", "error", "continues", "add-to", "refused"}, "unknown mark"
        if "file" in marks:
            self.save(marks["file"], body)
        if language == "gpol":
            self.check_policy(marks, body)
        elif language == "console":
            self.run_session(body)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_page(path, build, tmp_path):
    text = path.read_text()
    page = Page(tmp_path, build)
    problems = []
    for fence in FENCE.finditer(text):
        marks = dict(mark.partition("=")[::2] for mark in fence[3].split())
        try:
            page.run(fence[2], marks, textwrap.dedent(fence[4]) if fence[1] else fence[4])
        except AssertionError as problem:
            line = text.count("\n", 0, fence.start()) + 1
            problems.append(f"{path.relative_to(ROOT)}:{line}: {problem}".split("\nassert ")[0])
    if problems:
        pytest.fail("\n\n".join(problems), pytrace=False)


@pytest.mark.parametrize("language, marks, body", [
    ("gpol", {}, "gpol 1\nlet a =\n"),
    ("gpol", {"error": "E0105"}, "gpol 1\nlet a =\n"),
    ("console", {}, "$ echo 12\n1\n"),
    ("console", {}, "$ seq 3\n1\n3\n"),
    ("console", {}, "$ seq 3\n3\n...\n1\n"),
    ("console", {}, "$ false\n"),
])
def test_a_wrong_example_fails(build, tmp_path, language, marks, body):
    with pytest.raises(AssertionError):
        Page(tmp_path, build).run(language, marks, body)
