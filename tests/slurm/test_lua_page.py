"""Follows docs/lua.md on a real controller, whose folder stands in for /etc/slurm and the logs'.

```ANY file=NAME      is saved; slurm.conf starts the controller
```gpol continues     is added to the policy
```sh                 is run, and must succeed unless it is marked `refused`
```text               must appear in what the last of those printed; `...` stands for anything
"""

import re
import time

from conftest import SANDBOX

FENCE = re.compile(r"^```(\w+) ?(.*)\n((?s:.*?))^```$", re.M)
SYSTEMCTL = """#!/bin/sh
plugins=$(grep ^JobSubmitPlugins= slurm.conf)
{sandbox} stop . && SLURM_PREFIX={prefix} {sandbox} start . {nodes} "$plugins"
"""


def shows(expected, output):
    return re.search(".*".join(map(re.escape, expected.split("..."))), output, re.S) is not None


def test_the_page(start_slurm, plugins, root, build, prefix, tmp_path):
    blocks = FENCE.findall((root / "docs/lua.md").read_text())
    files = {mark[5:]: body for _, mark, body in blocks if mark.startswith("file=")}
    nodes, chain = files["slurm.conf"].split("JobSubmitPlugins=")
    (tmp_path / "nodes.conf").write_text(nodes)
    (tmp_path / "job_submit.lua").write_text(files["job_submit.lua"])
    (tmp_path / "gres.conf").write_text("NodeName=gpu[1-2] Name=gpu File=/dev/nvidia[0-3]\n")
    slurm = start_slurm(tmp_path / "nodes.conf", f"JobSubmitPlugins={chain.strip()}",
                        plugins=plugins.glob("job_submit_gpol*.so"))
    (tmp_path / "job_submit.lua").unlink()  # or a restart would copy it again
    (slurm.folder / "gpol").mkdir()
    systemctl = tmp_path / "systemctl"
    systemctl.write_text(
        SYSTEMCTL.format(sandbox=SANDBOX, prefix=prefix, nodes=tmp_path / "nodes.conf"))
    systemctl.chmod(0o755)
    path = f"{tmp_path}:{build}/bin:{prefix}/sbin:{slurm.env['PATH']}"

    def run(script):
        return slurm.run("bash", "-ec", "exec 2>&1\n" + script, env={"PATH": path})

    for i, (language, mark, body) in enumerate(blocks):
        body = body.replace("/var/log/slurm", str(slurm.folder))
        if mark.startswith("file="):
            if mark != "file=slurm.conf":
                (slurm.folder / mark[5:]).write_text(body)
        elif mark == "continues":
            with (slurm.folder / "gpol/policy.gpol").open("a") as policy:
                slurm.logged_after(lambda: print(body, file=policy, flush=True), "gpol: loaded")
        elif language == "sh":
            shown = "".join(text for *kind, text in blocks[i + 1:i + 2] if kind == ["text", ""])
            result = run(body)
            # The line of a job that the filter refused can take a second.
            deadline = time.monotonic() + 30 * body.startswith("gpolc compare")
            while not shows(shown, result.stdout) and time.monotonic() < deadline:
                time.sleep(0.3)
                result = run(body)
            assert shows(shown, result.stdout), body + result.stdout
            assert result.returncode == (mark == "refused"), body + result.stdout
