"""Breaks an installation in each way, and mends it as `gpolc doctor` and gpol-slurm-build say."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

POLICY = """gpol 1
cluster "site" { default_partition = "all" }
node "box" { count = 2, cores = 32, memory = 256 GB }
partition "all" { nodes = ["box"] }
"""
OPTION = 'option mode: "a" | "b" = "a"\n'
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can ask as another user")


class Site:
    """A controller's files. Its Slurm has this machine's headers, and any version."""

    def __init__(self, folder, prefix):
        self.folder, self.bin = folder, prefix / "bin"
        self.slurm, self.plugins = folder / "slurm", folder / "plugins"
        self.conf, self.policy = folder / "slurm.conf", folder / "gpol/policy.gpol"
        self.plugin = self.plugins / "job_submit_gpol.so"
        shutil.copytree("/usr/include/slurm", self.slurm / "include/slurm")
        self.update_slurm("22.05.8")
        self.write(self.slurm / "lib/slurm/select_cons_tres.so", "")
        self.write(self.policy, POLICY)
        self.configure()
        assert self.build().returncode == 0

    @staticmethod
    def write(path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def update_slurm(self, version, headers=True):
        self.write(self.slurm / "sbin/slurmctld", f"#!/bin/sh\necho slurm {version}-1\n")
        (self.slurm / "sbin/slurmctld").chmod(0o755)
        number = "".join(f"{int(part):02x}" for part in version.split("."))
        for header in (self.slurm / "include/slurm").glob("slurm*.h") if headers else ():
            text = re.sub(r"(?<=define SLURM_VERSION_NUMBER 0x)\w+", number, header.read_text())
            header.write_text(text)

    def configure(self, *lines):
        usual = [f"PluginDir={self.slurm}/lib/slurm:{self.plugins}", "JobSubmitPlugins=lua,gpol"]
        self.write(self.conf, "\n".join([*usual, *lines]) + "\n")

    def run(self, *command, **variables):
        environment = {"PATH": f"{self.slurm}/sbin:{os.environ['PATH']}", **variables}
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    def build(self, *options, **variables):
        command = (self.bin / "gpol-slurm-build", "--output", self.plugins)
        return self.run(*command, *options, **variables)

    def doctor(self, *options, **variables):
        return self.run(self.bin / "gpolc", "doctor", *options, SLURM_CONF=self.conf, **variables)

    def assert_well(self, *options, **variables):
        result = self.doctor(*options, **variables)
        assert result.returncode == 0 and "No fault found" in result.stdout, result
        return result.stdout

    def fault(self, *words):
        """There must be one fault, with these words. Gives how to mend it."""
        result = self.doctor()
        faults = re.findall(r"^fault +(.*)\n +To mend it, (.*)", result.stdout, re.M)
        assert result.returncode == 1 and len(faults) == 1, result
        assert all(str(word) in faults[0][0] for word in words), faults
        return faults[0][1]

    def mend(self, advice):
        """Takes advice of the forms `run COMMAND` and `set KEY=VALUE in FILE`."""
        if advice.startswith("run "):
            assert self.run(*advice.split()[1:]).returncode == 0
        else:
            line, file = re.fullmatch(r"set (\S+) in (\S+)", advice).groups()
            self.write(Path(file), Path(file).read_text() + line + "\n")
        self.assert_well()


@pytest.fixture
def site(prefix, public):
    before = os.umask(0o022)
    folder = Path(tempfile.mkdtemp(dir=public))
    folder.chmod(0o755)
    yield Site(folder, prefix)
    os.umask(before)


def test_an_update_of_slurm(site):
    site.assert_well()
    site.update_slurm("22.05.9")
    site.mend(site.fault(site.plugin, "built for Slurm 22.05.8"))


def test_headers_left_behind_by_an_update(site):
    site.update_slurm("22.05.9", headers=False)
    result = site.build()
    assert result.returncode == 2 and "install the headers of 22.05.9" in result.stderr


def test_a_failed_build_keeps_the_plugins(site):
    before = {path: path.stat().st_ino for path in site.plugins.iterdir()}
    site.write(site.slurm / "include/slurm/spank.h", "#error a later Slurm\n")
    result = site.build()
    assert result.returncode == 2 and "take gpol out of JobSubmitPlugins" in result.stderr
    assert {path: path.stat().st_ino for path in site.plugins.iterdir()} == before


def test_a_build_replaces_the_file_that_a_controller_has_open(site):
    with site.plugin.open("rb") as loaded:
        os.umask(0o077)
        assert "gpolc doctor" in site.build().stdout
        assert os.fstat(loaded.fileno()).st_nlink == 0
    assert site.plugin.stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize("options, variables, words", [
    (["--slurm-prefix=/nowhere"], {}, "install Slurm's headers"),
    (["--slurm-prefix"], {}, "needs a folder"),
    (["--outptu", "x"], {}, "unknown option --outptu"),
    (["--output", "/dev/null/x"], {}, "cannot write"),
    ([], {"CC": "no-such-cc"}, "install gcc"),
])
def test_what_a_build_lacks(site, options, variables, words):
    result = site.build(*options, **variables)
    assert result.returncode == 2 and words in result.stderr


def test_not_in_job_submit_plugins(site):
    site.configure("JobSubmitPlugins=lua")
    advice = site.fault("JobSubmitPlugins")
    assert "=lua,gpol " in advice
    site.mend(advice)


def test_a_plugin_after_gpol(site):
    assert "runs after gpol" not in site.assert_well()
    site.configure("JobSubmitPlugins=gpol,lua")
    assert "lua runs after gpol" in site.assert_well()


def test_a_comparison_with_an_old_filter(site):
    def faults():
        return re.findall(r"^fault +(.*)", site.doctor("--shadow").stdout, re.M)

    site.configure("JobSubmitPlugins=gpol,lua,gpol_after")
    assert "lua runs after gpol" in site.assert_well()
    (site.plugins / "job_submit_gpol_after.so").unlink()
    site.fault("job_submit_gpol_after.so is not in PluginDir")
    site.build()
    site.write(site.policy.with_name("shadow"), "")
    assert faults() == ["there is no decision log, so gpolc compare will have nothing to read"]
    settings = site.policy.with_name("gpol.conf")
    site.write(settings, "Log=/nowhere/log\nQuote=perhaps\n")
    assert faults() == [f"{settings}:2: Quote=perhaps: write yes or no",
                        "the user root cannot write the decision log /nowhere/log"]
    site.write(settings, "Log=log.jsonl\n")
    assert "gpol is compared with lua" in site.assert_well("--shadow")
    site.configure("JobSubmitPlugins=gpol_after,lua,gpol")
    assert faults() == ["gpol_after comes before gpol in JobSubmitPlugins, so nothing is compared"]


def test_the_line_for_systemd_names_a_slurm_that_is_only_on_the_path(site):
    assert f"gpol-slurm-build --slurm-prefix {site.slurm}\n" in site.assert_well()


@pytest.mark.parametrize("flags, warns", [("", True), ("Alloc", False), ("x11,Contain", False)])
def test_a_prolog_that_waits_for_a_step(site, flags, warns):
    site.write(site.policy, POLICY + OPTION)
    site.configure("Prolog=/etc/slurm/prolog", *[f"PrologFlags={flags}"] * bool(flags))
    assert ("PrologFlags=Alloc" in site.doctor().stdout) == warns


def test_not_in_plugin_dir(site, prefix):
    site.write(site.conf, "JobSubmitPlugins=gpol\n")
    plugins = next(prefix.glob("lib*/**/slurm"))
    assert f"PluginDir={site.slurm}/lib/slurm:{plugins} " in site.fault("not in PluginDir")


def test_plugin_dir_without_slurms_own(site):
    site.configure(f"PluginDir={site.plugins}")
    site.mend(site.fault("Slurm's own plugins"))


@pytest.mark.parametrize("size", [0, 40, 3000])
def test_a_damaged_plugin(site, size):
    os.truncate(site.plugin, size)
    site.mend(site.fault(site.plugin, "damaged"))


def test_gpol_was_moved(site, prefix):
    old = shutil.copytree(prefix, site.folder / "old", symlinks=True, copy_function=os.link)
    assert site.run(old / "bin/gpol-slurm-build", "--output", site.plugins).returncode == 0
    shutil.rmtree(old)
    site.mend(site.fault("does not find libgpol.so.1"))


def test_a_missing_or_broken_policy(site):
    site.write(site.policy, POLICY + "let a = nonsense\n")
    assert f"gpolc check {site.policy}" in site.fault("does not compile", "nonsense")
    site.policy.unlink()
    site.fault(site.policy, "missing")
    site.write(site.folder / "elsewhere/policy.gpol", POLICY)
    site.assert_well(GPOL_POLICY=site.folder / "elsewhere")


@needs_root
@pytest.mark.parametrize("hidden, named", [
    ("gpol", "gpol/policy.gpol"),
    ("gpol/policy.gpol", "gpol/policy.gpol"),
    ("plugins", "plugins/job_submit_gpol.so"),
])
def test_unreadable_to_slurm_user(site, hidden, named):
    site.configure("SlurmUser=nobody")
    site.assert_well()
    (site.folder / hidden).chmod(0o700)
    site.fault("nobody cannot read", site.folder / named)


@needs_root
def test_an_unreadable_import(site):
    site.configure("SlurmUser=nobody")
    site.write(site.policy, POLICY.replace("\n", '\nimport "more.gpol"\n', 1))
    site.write(site.folder / "gpol/more.gpol", "gpol 1\n")
    (site.folder / "gpol/more.gpol").chmod(0o600)
    site.fault("nobody cannot read", "more.gpol")


def test_shadow_mode(site):
    site.write(site.folder / "gpol/shadow", "")
    assert f"delete {site.folder}/gpol/shadow" in site.fault("shadow mode is on")
    assert "shadow mode is on" in site.assert_well("--shadow")


def test_a_policy_for_another_release(site):
    site.write(site.policy, POLICY.replace('"all" }', '"all", slurm = "24.11" }'))
    assert 'slurm = "22.05"' in site.fault("names Slurm 24.11")
    site.write(site.policy, POLICY.replace('"all" }', '"all", slurm = "22.05" }'))
    site.assert_well()


def test_options_need_the_spank_plugin(site):
    site.write(site.policy, POLICY + OPTION)
    assert f"spank_gpol.so {site.policy}" in site.fault("sbatch does not know --mode")
    site.write(site.folder / "plugstack.conf", f"include {site.folder}/stack/*.conf\n")
    site.write(site.folder / "stack/gpol.conf", "optional spank_gpol.so # in PluginDir\n")
    site.assert_well()
    site.write(site.folder / "stack/gpol.conf", f"optional {site.plugins}/spank_gpol.so /nowhere\n")
    site.fault("/nowhere is missing")
    site.write(site.folder / "stack/gpol.conf", f"optional {site.plugins}/spank_gpol.so\n")
    (site.plugins / "spank_gpol.so").unlink()
    site.fault("spank_gpol.so is missing")


@pytest.mark.parametrize("option, words", [
    ("--conf", "/nowhere"), ("--slurm-prefix", "no slurmctld"),
])
def test_it_cannot_look(site, option, words):
    result = site.doctor(option, "/nowhere")
    assert result.returncode == 2 and words in result.stderr
