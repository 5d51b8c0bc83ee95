import subprocess
import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public():
    """A folder that other users can read, as pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def prefix(build, public):
    command = ["cmake", "--install", build, "--prefix", public / "prefix"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, umask=0o022)
    return public / "prefix"
