"""GPOL_NO_SKIPS, which .ci/run sets, turns each kind of skip into a failure."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


def run(command, **variables):
    environment = {**os.environ, "GPOL_NO_SKIPS": "", **variables}
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=300)


def assert_fails_only_in_ci(command, skips, **variables):
    """Gives what the command printed outside CI."""
    usual, strict = run(command, **variables), run(command, GPOL_NO_SKIPS="1", **variables)
    assert usual.returncode == 0, usual.stdout
    assert (strict.returncode != 0) == bool(skips), strict.stdout
    return usual.stdout


@pytest.mark.parametrize("skip", [
    "",
    "def test_skips(): pytest.skip('the reason')",
    "@pytest.mark.skipif(True, reason='the reason')\ndef test_skips(): pass",
    "pytest.skip('the reason', allow_module_level=True)",
])
def test_pytest(tmp_path, skip):
    shutil.copy(HERE.parent / "conftest.py", tmp_path)
    (tmp_path / "test_a.py").write_text("def test_passes(): pass\n")
    (tmp_path / "test_b.py").write_text(f"import pytest\n{skip}\n")
    printed = assert_fails_only_in_ci([sys.executable, "-m", "pytest", "-rs", tmp_path], skip)
    assert ("the reason" in printed) == bool(skip)


@pytest.mark.parametrize("skip", [
    "", "DISABLED TRUE", "SKIP_RETURN_CODE 0", "SKIP_REGULAR_EXPRESSION reason",
])
def test_ctest(tmp_path, skip):
    (tmp_path / "CTestTestfile.cmake").write_text(
        "add_test(passes true)\nadd_test(other echo the reason)\n"
        f"set_tests_properties(other PROPERTIES TIMEOUT 300 {skip})\n"
    )
    assert_fails_only_in_ci([HERE / "run-ctest", tmp_path], skip)


@pytest.mark.parametrize("way", ["", "returning", "hiding"])
def test_catch(build, way):
    command = [HERE / "run-catch", build / "bin/skipping_sample"]
    printed = assert_fails_only_in_ci(command, way, SKIP_BY=way)
    assert ("the reason" in printed) == (way == "returning")


def test_ci_sets_it_for_every_stage(root, tmp_path):
    shutil.copytree(root / ".ci", tmp_path / ".ci")
    dev = tmp_path / "tools/dev"
    dev.parent.mkdir()
    dev.write_text('#!/bin/sh\n[ -n "$GPOL_NO_SKIPS" ] && echo "$1"\n')
    dev.chmod(0o755)
    result = run([tmp_path / ".ci/run"])
    assert result.returncode == 0 and {"test", "sanitize", "matrix"} <= set(result.stdout.split())
