"""Runs `gpolc check` on every .gpol file here, and compares with the `#>` lines at the file's end.

GPOL_UPDATE=1 rewrites those lines. A line `# flags: --strict` adds options. Files in a folder
named `imported` are only there to be imported.
"""

import os
import re
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
FILES = sorted(path for path in HERE.rglob("*.gpol") if "imported" not in path.parts)
CODE = r"[EW]0\d{3}"


def read(path):
    return path.read_bytes().decode(errors="surrogateescape")


def split(path):
    """The policy, and the expected output."""
    policy, *expected = re.split(r"^(?=#>)", read(path), maxsplit=1, flags=re.M)
    return policy, "".join(expected)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(HERE)))
def test_output(gpolc, path):
    policy, expected = split(path)
    flags = " ".join(re.findall(r"^# flags: (.*)", policy, flags=re.M)).split()
    result = gpolc("check", *flags, path.name, cwd=path.parent)
    assert result.returncode in (0, 1, 2), result.stderr
    lines = [*(result.stdout + result.stderr).splitlines(), f"exit {result.returncode}"]
    actual = "".join(f"#> {line}".rstrip() + "\n" for line in lines)
    if os.environ.get("GPOL_UPDATE"):
        path.write_bytes((policy.rstrip("\n") + "\n\n" + actual).encode(errors="surrogateescape"))
    else:
        assert actual == expected, "if this is right, run again with GPOL_UPDATE=1"


def codes_in(texts, pattern):
    return {code for text in texts for code in re.findall(pattern, text, flags=re.M)}


@pytest.fixture(scope="module")
def codes(root):
    found = codes_in([read(root / "grammar/support/diagnostics.def")], f'"({CODE})"')
    assert "E0101" in found
    return found


def test_every_code_has_a_file_test(codes):
    assert codes == codes_in((split(path)[1] for path in FILES), rf"^#> \w+\[({CODE})\]")


def test_every_code_has_an_entry_in_the_manual(root, codes):
    pages = map(read, (root / "docs/diagnostics").glob("*.md"))
    assert codes == codes_in(pages, rf"^(?:#+|\|) `?({CODE})")
