import json
import os
import re
import subprocess
from pathlib import Path

POLICY = """gpol 1
cluster "example" { default_partition = "gpu" }
node "n" { count = 1, cores = 32, memory = 64 GB, gpus = 2 }
partition "gpu" { nodes = ["n"] }
## For each GPU.
let share=16 cores/gpu
rule r { require job.user != "𝄞é" and job.corse<=share*job.gpus message "too many" }
"""


def test_a_session_in_neovim(root, build, gpolc, tmp_path):
    (tmp_path / "policy.gpol").write_text(POLICY)
    result = subprocess.run(
        ["nvim", "--headless", "--clean", "-n", "--cmd", f"set rtp^={root}/tools/editors/vim",
         "policy.gpol", "-c", f"luafile {Path(__file__).with_name('session.lua')}", "-c", "qa!"],
        cwd=tmp_path, input="", capture_output=True, text=True, timeout=300,
        env={"PATH": f"{build / 'bin'}:{os.environ['PATH']}", "HOME": str(tmp_path)},
    )
    assert (tmp_path / "seen.json").exists(), result.stderr
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["marked"] == "corse"
    assert seen["hover"] == "share: cores/gpu\n\nFor each GPU."
    assert seen["definition"] == "let share=16 cores/gpu"
    assert {"cores", "held"} <= set(seen["completions"])
    tidy = gpolc("fmt", "-", input=POLICY.replace("corse", "cores")).stdout
    assert seen["formatted"] == tidy.splitlines()
    assert seen["groups"] == {
        "cluster": "gpolStatement", "## ": "gpolDoc", "16": "gpolNumber", "cores/gpu": "gpolUnit",
        "job": "gpolRoot", "and": "gpolOperator", "message": "gpolStatement", "many": "gpolString",
    }


def test_both_highlighters_know_every_keyword(root):
    header = (root / "grammar/keywords.hpp").read_text()
    lists = re.findall(r"auto k(?!Quantifiers)\w+ =(.*?);", header, re.S)
    keywords = set(re.findall(r'"(\w+)"', "".join(lists)))
    assert {"rule", "until", "unlimited"} <= keywords
    for name in ("vim/syntax/gpol.vim", "vscode/syntaxes/gpol.tmLanguage.json"):
        assert keywords <= set(re.findall(r"\w+", (root / "tools/editors" / name).read_text()))
