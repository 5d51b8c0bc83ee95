"""`tools/dev matrix` runs this folder, once it has built the packages and fetched other systems."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


class Machine:
    """A folder as the root of a machine, with its own processes and no network but loopback."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "proc").mkdir(exist_ok=True)
        # Everything inside ends with this shell, which waits for its input to close.
        self.holder = subprocess.Popen(
            ["unshare", "--pid", "--kill-child", "--net", "--uts", f"--mount-proc={folder}/proc",
             "sh", "-ec", "ip link set lo up; ip address add 127.0.0.2/8 dev lo; "
             "hostname localhost; echo; cat; exit"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline(), "cannot create namespaces"

    def run(self, *command, status=0):
        """Gives what the command printed. It must exit with `status`; None stands for a failure."""
        spaces = f"/proc/{self.holder.pid}/ns"
        enter = ["nsenter", f"--pid={spaces}/pid_for_children", f"--mount={spaces}/mnt",
                 f"--net={spaces}/net", f"--uts={spaces}/uts", "chroot", self.folder]
        path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        # A daemon would keep a pipe open.
        with open(self.folder / "output", "w+") as output:
            code = subprocess.call([*enter, *command], stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=output, env={"PATH": path}, timeout=600)
            output.seek(0)
            printed = output.read()
        (self.folder / "output").unlink()
        assert code != 0 if status is None else code == status, f"{command}: {code}\n{printed}"
        return printed

    def shell(self, script, **keywords):
        return self.run("sh", "-ec", script, **keywords)

    def append(self, name, text):
        path = self.folder / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(text)


@pytest.fixture(scope="session")
def cache():
    return Path(os.environ["GPOL_CACHE"])


@pytest.fixture(scope="session")
def packages(build):
    """By their endings: gz, deb and rpm."""
    return {path.suffix[1:]: path for path in (build / "dist").iterdir()}


@pytest.fixture
def machine(tmp_path):
    """Its folder is empty at first."""
    (tmp_path / "root").mkdir()
    started = Machine(tmp_path / "root")
    yield started
    started.holder.communicate()
    shutil.rmtree(started.folder)


@pytest.fixture
def debian(machine, cache, packages):
    """debian(SUITE) gives a machine that has Slurm and no compiler, with the packages in /."""

    def unpack(suite):
        subprocess.run(["tar", "-xf", cache / f"{suite}.tar", "-C", machine.folder,
                        "--exclude=./proc"], check=True)
        for package in packages.values():
            shutil.copy(package, machine.folder)
        return machine

    return unpack
