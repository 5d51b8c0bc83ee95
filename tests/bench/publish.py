"""Rewrites the figures and the chart of docs/performance.md from BUILD/bench.json."""

import argparse
import json
import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"

LABELS = {
    "cpp": "C++ by hand",
    "gpol": "gpol",
    "luajit": "LuaJIT, through its FFI",
    "gpol_with_details": "gpol, naming the broken rule too",
    "gpol_with_options": "gpol, reading the options too",
    "gpol_with_report": "gpol, with the whole report",
    "gpol_interpreter": "gpol's interpreter",
    "luajit_slurm_style": "LuaJIT, called as Slurm calls Lua",
    "lua": "Lua 5.1, called as Slurm calls it",
    "opa": "Rego on OPA",
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def figure(number):
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def ranking(results):
    times = results["ns_per_decision"]
    return sorted(((name, times[name]) for name in LABELS if times[name]), key=lambda row: row[1])


def peers(results):
    spread = results["ns_per_decision_spread"]
    rows = [
        [LABELS[name], figure(time), " to ".join(map(figure, spread[name]))]
        for name, time in ranking(results)
    ]
    rows += [[LABELS[name], "not installed", ""] for name in results["missing"]]
    machine, jobs = results["machine"], results["requests"]
    return (
        table(["Decided by", "Median, ns", "Range of the rounds"], rows)
        + f"\n\nThe policy rejects {jobs['rejected']:,} of the {jobs['count']:,} jobs."
        + f" The machine: {machine['processor']}, {machine['cores']} cores,"
        + f" with a load of {machine['load_before']} at the start."
    )


def targets(results):
    times, scale = results["ns_per_decision"], results["scale"]["ns_per_decision"]
    gpol = times["gpol"]
    # What is compared, the ratio or the figure, whether that is a ceiling, and the target.
    rows = [("gpol's time over that of C++", gpol / times["cpp"], True, 1.2)]
    for name, least in [("lua", 50), ("luajit", 5), ("opa", 1000), ("gpol_interpreter", 5)]:
        if times[name]:
            rows.append((f"Speed-up over {LABELS[name]}", times[name] / gpol, False, least))
    growth = scale["10000 rules"] / scale["10 rules"]
    rows += [
        ("Time with 10,000 rules over that with 10", growth, True, 2),
        ("Loading 10,000 rules, ms", results["scale"]["load_ms"]["10000 rules"], True, 1000),
        ("`gpolc eval` from start to answer, ms", results["startup_ms"]["eval"], True, 100),
    ]
    if "replay" in results:
        rate = results["replay"]["jobs_per_core_second"]
        rows.append(("Jobs that `gpolc replay` takes a second, on each core", rate, False, 2e6))
    return table(
        ["Measure", "Measured", "Target", "Met"],
        [
            [name, figure(value), f"{'at most' if ceiling else 'at least'} {figure(target)}"]
            + ["yes" if (value <= target if ceiling else value >= target) else "**no**"]
            for name, value, ceiling, target in rows
        ],
    )


def scale(results):
    times, loads = results["scale"]["ns_per_decision"], results["scale"]["load_ms"]
    rows = [[name, figure(time), figure(loads[name])] for name, time in times.items()]
    return table(["Policy", "Decision, ns", "Loading, ms"], rows)


def startup(results):
    names = {
        "load": "Loading the policy in a host, with every optimisation",
        "eval": "`gpolc eval`, from start to answer",
        "eval_interpreted": "The same with `--engine interp`",
    }
    rows = [[label, figure(results["startup_ms"][name])] for name, label in names.items()]
    return table(["For `policies/hydra`", "Median, ms"], rows)


def controller(results):
    names = {
        "accepted": "Accepted",
        "refused": "Refused, with its message and gpol's suggestion",
        "accepted_on_5000_nodes": "Accepted, on a partition of 5,000 nodes in 60 classes",
    }
    rows = [
        [names[name], figure(row["gpol_ns"]), figure(row["lua_ns"]), f"{row['ratio']:.2f}"]
        for name, row in results["controller"].items()
    ]
    return table(["Job", "gpol, ns", "Lua, ns", "gpol over Lua"], rows)


def tools(results):
    seconds = sorted((site["median_s"], name) for name, site in results["check"].items())
    replay, imported = results["replay"], results["import"]
    rows = [
        [f"`import` of {imported['nodes']:,} nodes", f"{imported['median_s']:.2f} s"],
        [f"`check --strict` of the slowest site, {seconds[-1][1]}", f"{seconds[-1][0]:.2f} s"],
        ["`replay`, jobs a second on one core", " to ".join(map(figure, replay["spread"]))],
        [
            "`replay`, peak memory with 1 and 10 million jobs",
            " and ".join(map(figure, replay["peak_mib"].values())) + " MiB",
        ],
    ]
    return table(["Command", "Measured"], rows)


def scaling(results):
    def ratio(growth):
        return "too small to tell" if growth is None else figure(growth)

    steepest = sorted(results["scaling"].items(), key=lambda row: -(row[1]["time_growth"] or 0))
    rows = [
        [name.replace("_", " "), f"{shape['large_size']:,}", f"{shape['large_s']:.2f}"]
        + [figure(shape["large_mib"]), ratio(shape["time_growth"]), ratio(shape["memory_growth"])]
        for name, shape in steepest[:6]
    ]
    memory = max(shape["memory_growth"] or 0 for _, shape in steepest)
    header = ["Input", "Larger size", "Seconds", "MiB", "Time grew by", "Memory grew by"]
    return (
        table(header, rows)
        + f"\n\nThese are the steepest of {len(steepest)} kinds."
        + f" Over all of them, memory grew by at most {figure(memory)}."
    )


def soak(results):
    names = {"reloading": "gpol, reloading", "steady": "gpol", "no_plugin": "None"}
    rows = [
        [names[name]]
        + [f"{run[key]:,}" for key in ("requests", "refused", "loads", "failed_loads")]
        + [", ".join(str(run["resident_mib_by_tenth"][tenth]) for tenth in (2, 4, 6, 8, 10))]
        for name, run in results["soak"].items()
    ]
    header = ["Plugin", "Requests", "Refused", "Loads", "Failed loads", "MiB after each fifth"]
    return table(header, rows)


def chart(results):
    rows = ranking(results)
    left, decade, step = 280, 72, 28
    bottom = 44 + step * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 780 {bottom + 30}"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="24" font-weight="bold">Time for one decision (logarithmic scale)</text>',
    ]
    for power, label in enumerate(["10 ns", "100 ns", "1 µs", "10 µs", "100 µs", "1 ms"]):
        x = left + power * decade
        parts.append(f'<path d="M{x} 40V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{label}</text>')
    for place, (name, time) in enumerate(rows):
        y, x = 58 + step * place, round(left + decade * math.log10(time / 10), 1)
        colour = "#1769aa" if name.startswith("gpol") else "#888"
        parts += [
            f'<text x="{left - 14}" y="{y + 4}" text-anchor="end">{LABELS[name]}</text>',
            f'<circle cx="{x}" cy="{y}" r="6" fill="{colour}"/>',
            f'<text x="{x + 11}" y="{y + 4}">{figure(time)} ns</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    results = json.loads((parser.parse_args().build / "bench.json").read_text())
    makers = [peers, targets, scale, startup, controller, tools, scaling, soak]
    sections = {maker.__name__: maker for maker in makers}
    page = DOCS / "performance.md"
    text = re.sub(
        r"<!-- measured: (\w+) -->.*?<!-- end -->",
        lambda old: f"<!-- measured: {old[1]} -->\n\n{sections[old[1]](results)}\n\n<!-- end -->",
        page.read_text(),
        flags=re.DOTALL,
    )
    page.write_text(text)
    (DOCS / "performance.svg").write_text(chart(results))


if __name__ == "__main__":
    main()
