import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GPOL_BUILD", ROOT / "build"))


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("GPOL_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nFAILED: GPOL_NO_SKIPS is set, and tests were skipped")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def gpolc():
    """Runs the built gpolc from the project's root; keywords go to subprocess.run."""

    def run(*arguments, **keywords):
        options = {"cwd": ROOT, "input": "", "text": True, "timeout": 600, **keywords}
        return subprocess.run([BUILD / "bin/gpolc", *arguments], capture_output=True, **options)

    return run
