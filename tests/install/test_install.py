"""Uses gpol from outside the checkout, in each way that the manual offers."""

import re
import shutil
import subprocess
import sys

import pytest

POLICY = """gpol 1
import std.gpus
import std.rules.cores_per_gpu
cluster "outside" { default_partition = "gpu" }
node "box" { count = 2, cores = 32, memory = 256 GB, gpus = { "a100": 2 } }
partition "gpu" { nodes = ["box"] }
"""


def run(*command, **keywords):
    result = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "policy.gpol"
    path.write_text(POLICY)
    return path


def assert_decides(*program, policy, **keywords):
    for cpus, status in ((16, 0), (17, 1)):
        command = [*program, "--gpus=1", f"--cpus-per-task={cpus}"]
        result = subprocess.run(command, capture_output=True, cwd=policy.parent, **keywords)
        assert result.returncode == status, result


def configure_outside_project(root, folder, how_to_find_gpol, *options):
    shutil.copy(root / "docs/examples/embed.c", folder)
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(outside C)\n"
        f"{how_to_find_gpol}\n"
        "add_executable(embed embed.c)\ntarget_link_libraries(embed PRIVATE gpol::gpol)\n"
    )
    run("cmake", "-S", folder, "-B", folder / "build", *options)
    return folder / "build"


def test_the_program(prefix, policy):
    assert_decides(prefix / "bin/gpolc", "eval", ".", "--", policy=policy)


def test_find_package(root, prefix, policy, tmp_path):
    build = configure_outside_project(
        root, tmp_path, "find_package(gpol 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    run("cmake", "--build", build)
    assert_decides(build / "embed", ".", policy=policy)


def test_fetch_content(root, tmp_path):
    """Builds only the parts that depend on where gpol stands, as the rest takes minutes."""
    repository = tmp_path / "gpol"
    for part in ("grammar", "compiler", "runtime", "stdlib"):
        shutil.copytree(root / part, repository / part)
    shutil.copy(root / "CMakeLists.txt", repository)
    git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org")
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message=copy")
    fetch = (
        "include(FetchContent)\n"
        f"FetchContent_Declare(gpol GIT_REPOSITORY file://{repository} GIT_TAG main)\n"
        "FetchContent_MakeAvailable(gpol)"
    )
    build = configure_outside_project(root, tmp_path, fetch, "-GNinja")
    library = "_deps/gpol-build/compiler/CMakeFiles/gpol_compiler.dir/standard_library.cpp.o"
    run("ninja", "-C", build, "CMakeFiles/embed.dir/embed.c.o", library)
    assert b"placed_fit" in (build / library).read_bytes()
    commands = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "embed"], text=True)
    assert "libgpol.so" in commands.splitlines()[-1]


def test_pkg_config(root, prefix, policy, tmp_path):
    folder = next(prefix.glob("lib*/**/pkgconfig"))
    flags = run("pkg-config", f"--with-path={folder}", "--cflags", "--libs", "gpol").split()
    program = tmp_path / "embed"
    run("cc", "-std=c99", root / "docs/examples/embed.c", "-o", program, *flags)
    assert_decides(program, ".", policy=policy, env={"LD_LIBRARY_PATH": str(folder.parent)})


def test_python(prefix, policy):
    script = "import gpol, sys; sys.exit(not gpol.Policy('.').decide(sys.argv[1:]).accepted)"
    environment = {"PYTHONPATH": str(prefix / "lib/python3/dist-packages")}
    assert_decides(sys.executable, "-c", script, policy=policy, env=environment)


def test_the_plugins_find_the_library(prefix):
    plugins = list(prefix.glob("lib*/**/slurm/*.so"))
    assert {plugin.name for plugin in plugins} == {"job_submit_gpol.so", "spank_gpol.so"}
    for plugin in plugins:
        assert re.search(rf"libgpol\S+ => {prefix}", run("ldd", plugin))


def complete(prefix, *words):
    script = (
        'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _gpolc "$1"; '
        'echo "${COMPREPLY[@]}"'
    )
    completions = prefix / "share/bash-completion/completions/gpolc"
    return run("bash", "-c", script, "bash", completions, prefix / "bin/gpolc", *words).split()


def test_completion_and_the_manual_page(prefix):
    assert complete(prefix, "ev") == ["eval"]
    assert complete(prefix, "eval", "--eng") == ["--engine"]
    page = (prefix / "share/man/man1/gpolc.1").read_text()
    commands = page[page.index(".SH COMMANDS"):page.index(".SH EXIT")]
    assert sorted(re.findall(r"^\.BI? (\w+)", commands, re.M)) == sorted(complete(prefix, ""))


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's dpkg-dev")
def test_the_debian_package(build, policy, tmp_path):
    uncompressed = "CPACK_DEBIAN_COMPRESSION_TYPE=none"
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path, "-D", uncompressed)
    package = next(tmp_path.glob("gpol_*.deb"))
    assert "libre2" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert_decides(tmp_path / "root/usr/bin/gpolc", "eval", ".", "--", policy=policy)
