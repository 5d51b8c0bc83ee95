"""Draws sbatch command lines for the hardware of a cluster."""

import random
import re
from dataclasses import dataclass


@dataclass
class Shape:
    """Identical nodes: one NodeName line."""
    count: int
    sockets: int
    cores: int
    threads: int
    memory: int
    gpus: dict  # type ("" if untyped) -> count per node
    features: list


def read_cluster(path):
    """Return {partition: [Shape]}. Nodes= must repeat NodeName values verbatim."""
    shapes, partitions = {}, {}
    for line in path.read_text().splitlines():
        row = dict(word.split("=", 1) for word in line.split("#")[0].split())
        if "NodeName" in row:
            span = re.search(r"\[(\d+)-(\d+)\]", row["NodeName"])
            gpus = re.findall(r"gpu:(?:([^:,]+):)?(\d+)", row.get("Gres", ""))
            shapes[row["NodeName"]] = Shape(
                count=int(span[2]) - int(span[1]) + 1 if span else 1,
                sockets=int(row["Sockets"]),
                cores=int(row["Sockets"]) * int(row["CoresPerSocket"]),
                threads=int(row["ThreadsPerCore"]),
                memory=int(row["RealMemory"]),
                gpus={kind: int(count) for kind, count in gpus},
                features=row["Features"].split(",") if "Features" in row else [])
        elif "PartitionName" in row:
            partitions[row["PartitionName"]] = [shapes[name] for name in row["Nodes"].split(",")]
    return partitions


SHORT = {"partition": "p", "nodes": "N", "ntasks": "n", "cpus-per-task": "c",
         "gpus": "G", "constraint": "C", "time": "t", "array": "a"}
GPU_OPTIONS = ["gpus", "gres", "gpus-per-node", "gpus-per-task", "gpus-per-socket"]
MEM_OPTIONS = ["mem", "mem-per-cpu", "mem-per-gpu"]
ODD_VALUES = {
    "nodes": ["0", "3-1", "2-", "1,2", "x", "1k", "99", "0-2", "-1"],
    "ntasks": ["0", "-1", "1.5", "1k", "5000", "two", "+2", "010"],
    "cpus-per-task": ["0", "-2", "500", "4x", "70000"],
    "ntasks-per-node": ["0", "300", "-1"],
    "ntasks-per-gpu": ["0", "100", "3"],
    "cpus-per-gpu": ["0", "200", "-1", "a"],
    "gpus": ["0", "-1", "1.5", "1k", "nosuch:1", "nosuch", "1:2", "999", ":1", "gpu:1", ""],
    "gpus-per-node": ["0", "64", "nosuch:1", "1,1", "1:"],
    "gres": ["gpu:0", "gpu:", "gpu::1", "gpu:nosuch:1", "GPU:1", "gpu=1", "mic:1", "none",
             "gpu:1,gpu:2", "gres:gpu:1", "gres/gpu:1", "gpu:1k", "gpu:64", "gpu:-1", "1"],
    "mem": ["1.5G", "10GB", "10GiB", "4X", "-1", "9T", "1K", "1025K", "G", "1P"],
    "mem-per-cpu": ["0", "1T", "2.5G", "500mb", "100G"],
    "mem-per-gpu": ["0", "2T", "1.5G", "512K"],
    "time": ["0", "-1", "UNLIMITED", "infinite", "1h", "1:2:3:4", "400-0", "1-2-3", "90:90",
             "0:01", "1.5", "2-", "1-25:61:61", ""],
    "array": ["5-1", "1-", "a", "0-5000", "1-4:0", "1-4%0", "1,,2"],
    "threads-per-core": ["0", "2", "4"],
    "hint": ["multithread", "compute_bound", "memory_bound", "nosuch"],
    "exclusive": ["user", "mcs", "yes"],
    "partition": ["nosuch", ""],
}


class Generator:
    """Builds requests that fit some node shape, and spoils about a third."""

    def __init__(self, partitions, seed, newer):
        self.partitions, self.newer = partitions, newer
        self.rng = random.Random(seed)
        shapes = [shape for group in partitions.values() for shape in group]
        self.types = sorted({kind for shape in shapes for kind in shape.gpus if kind})
        self.features = sorted({name for shape in shapes for name in shape.features})

    def case(self):
        options, shape = self.plausible()
        spoiled = self.chance(0.33)
        if spoiled:
            self.spoil(options, shape)
        if self.newer and self.chance(self.newer):
            self.add_newer(options, shape)
        return "spoiled" if spoiled else "plausible", self.spell(options)

    def chance(self, probability):
        return self.rng.random() < probability

    def upto(self, limit):
        """A count in 1..limit that favours small values and the limit itself."""
        limit = max(limit, 1)
        return min(limit, self.rng.choice([1, 2, 4, limit, self.rng.randint(1, limit)]))

    def plausible(self):
        rng = self.rng
        partition = rng.choice(sorted(self.partitions))
        shape = rng.choice(self.partitions[partition])
        nodes = 1 if self.chance(0.55) else self.upto(shape.count)
        kind = rng.choice(sorted(shape.gpus)) if shape.gpus and self.chance(0.94) else None
        gpus = 0 if kind is None else self.upto(shape.gpus[kind])
        tasks = rng.choice([1, max(gpus, 1), max(gpus, 1) * 2, self.upto(shape.cores // 2)])

        options = {"partition": partition}
        if self.chance(0.08):
            names = [partition, rng.choice(sorted(self.partitions))]
            options["partition"] = ",".join(rng.sample(names, 2))
        elif self.chance(0.03 if gpus else 0.4):
            del options["partition"]
        if self.chance(0.45 if nodes == 1 else 0.85):
            is_range = self.chance(0.2)
            options["nodes"] = f"{nodes}-{nodes + rng.randint(0, 2)}" if is_range else nodes

        tasks = self.add_tasks(options, shape, nodes, gpus, tasks)
        if gpus:
            self.add_gpus(options, shape, kind, nodes, gpus, tasks)
        cpus = tasks
        if gpus and self.chance(0.22):
            options["cpus-per-gpu"] = self.upto(shape.cores // gpus)
            cpus = max(tasks, options["cpus-per-gpu"] * gpus)
        elif self.chance(0.6):
            options["cpus-per-task"] = self.upto(shape.cores // tasks)
            cpus *= options["cpus-per-task"]
        if self.chance(0.45):
            name = rng.choice(MEM_OPTIONS if gpus else MEM_OPTIONS[:2])
            share = {"mem": 1, "mem-per-cpu": cpus * shape.threads, "mem-per-gpu": gpus}[name]
            options[name] = self.memory(shape.memory // share)
        self.add_extras(options, shape, partition)
        return options, shape

    def add_tasks(self, options, shape, nodes, gpus, tasks):
        """Ask for `tasks` per node in one of several ways; return how many it became."""
        style = self.rng.choice(
            ["none"] * 3 + ["total"] * 3 + ["node"] * 3 + ["both", "gpu", "socket"])
        if style == "none":
            return 1
        if style == "gpu" and gpus:
            options["ntasks-per-gpu"] = max(tasks // gpus, 1)
            return options["ntasks-per-gpu"] * gpus
        if style != "node":
            options["ntasks"] = tasks * nodes
        if style in ("node", "both"):
            options["ntasks-per-node"] = tasks
        if style == "socket":
            options["ntasks-per-socket"] = -(-tasks // shape.sockets)
        return tasks

    def add_gpus(self, options, shape, kind, nodes, gpus, tasks):
        prefix = f"{kind}:" if kind and self.chance(0.45) else ""
        style = self.rng.choices(GPU_OPTIONS, [30, 28, 22, 16, 4])[0]
        if style == "gpus-per-task" and tasks <= gpus:
            options[style] = f"{prefix}{gpus // tasks}"
            if not {"ntasks", "ntasks-per-node"} & options.keys() and self.chance(0.7):
                options["ntasks"] = tasks * nodes
        elif style == "gpus-per-socket":
            options[style] = f"{prefix}{max(gpus // shape.sockets, 1)}"
            options["sockets-per-node"] = self.upto(shape.sockets)
        elif style == "gres":
            options[style] = f"gpu:{prefix}{gpus}"
            if len(shape.gpus) > 1 and self.chance(0.5):
                options[style] = ",".join(f"gpu:{k}:{self.upto(n)}" for k, n in shape.gpus.items())
        elif style == "gpus-per-node":
            options[style] = f"{prefix}{gpus}"
        else:
            style = "gpus"
            options[style] = f"{prefix}{gpus * nodes}"
        if options[style].endswith(":1") and self.chance(0.15):
            options[style] = options[style][:-2]  # a missing count means one
        if style != "gpus" and self.chance(0.05):
            options["gpus"] = f"{prefix}{gpus * nodes}"

    def add_extras(self, options, shape, partition):
        rng = self.rng
        if self.chance(0.1):
            options["exclusive"] = None
        if self.chance(0.45 if shape.threads > 1 else 0.04):
            options["hint"] = "nomultithread"
        elif self.chance(0.3 if shape.threads > 1 else 0.02):
            options["threads-per-core"] = rng.randint(1, shape.threads)
        if shape.features and self.chance(0.55):
            nearby = sorted({name for s in self.partitions[partition] for name in s.features})
            options["constraint"] = self.constraint(shape.features, nearby)
        if self.chance(0.4):
            hours, minutes = rng.randint(0, 12), rng.randint(0, 59)
            days = rng.choice([0, 0, 1])
            options["time"] = rng.choice([
                f"{hours * 60 + minutes + 1}", f"{minutes}:{rng.randint(0, 59):02}",
                f"{hours:02}:{minutes:02}:00", f"{days}-{hours}", f"{days}-{hours}:{minutes}",
                f"{days}-{hours:02}:{minutes:02}:{rng.randint(0, 59):02}"])
        if self.chance(0.05):
            options["array"] = rng.choice(["0-3", "1-8%2", "1,3,5", "0-9:3", "7", "1-2,6-7%1"])
        if self.chance(0.03) and shape.gpus:
            options["gres-flags"] = rng.choice(["enforce-binding", "disable-binding"])

    def add_newer(self, options, shape):
        """Use one thing that Slurm has learnt since 22.05."""
        rng = self.rng
        kinds = ["tres"] * 4 + ["sizes"] * 3 + ["segment", "topo", "flags"]
        kind = rng.choice(kinds + ["prefix"] * 4 * ("gres" in options))
        if kind == "tres":
            self.add_tres_per_task(options, shape)
        elif kind == "sizes":
            sizes = sorted(rng.sample(range(1, shape.count + 3), rng.randint(2, 3)))
            stepped = f"{sizes[0]}-{sizes[-1]}:{rng.randint(1, 3)}"
            options["nodes"] = rng.choice([",".join(map(str, sizes)), stepped])
        elif kind == "segment":
            options["segment"] = rng.randint(1, 3)
        elif kind == "topo":
            options["exclusive"] = "topo"
        elif kind == "flags":
            options["gres-flags"] = rng.choice(
                ["allow-task-sharing", "one-task-per-sharing", "multiple-tasks-per-sharing"])
        else:
            options["gres"] = options["gres"].replace("gpu", "gres/gpu")

    def add_tres_per_task(self, options, shape):
        """Mostly in place of the older options, and sometimes beside them."""
        take = options.get if self.chance(0.12) else options.pop
        cpus, gpus = take("cpus-per-task", None), take("gpus-per-task", None)
        if not gpus and shape.gpus and "ntasks" in options and self.chance(0.5):
            self.replace(options, "gpus-per-task", 1)
            gpus = options.pop("gpus-per-task")
        sign = self.rng.choice("====:")
        entries = [f"cpu{sign}{cpus or self.upto(4)}"] if cpus or not gpus else []
        if gpus:
            kind, _, count = str(gpus).rpartition(":")
            entries.append(f"gres/gpu{':' if kind else ''}{kind}{sign}{count}")
        options["tres-per-task"] = ",".join(self.rng.sample(entries, len(entries)))

    def memory(self, limit):
        megabytes = self.rng.choice([limit, limit // 2, self.rng.randint(1, max(limit, 1))])
        gigabytes = max(megabytes // 1024, 1)
        return self.rng.choice([
            f"{megabytes}", f"{megabytes}", f"{megabytes}M", f"{megabytes * 1024}K", "0",
            f"{gigabytes}G", f"{gigabytes}G", f"{gigabytes}G", f"{gigabytes}g", f"{gigabytes}GB"])

    def constraint(self, own, others):
        a, b = self.rng.choice(own), self.rng.choice(own)
        x, y = self.rng.choice(others), self.rng.choice(others)
        return self.rng.choice([
            a, a, a, a, f"{a}&{b}", f"{a},{b}", f"{a}|{x}", f"{x}|{a}", f"[{a}|{x}]",
            f"({a}|{x})&{b}", f"{b}&({x}|{a})", f"{x}|{a}&{b}", f"{a}&{b}|{x}", f"{a}|{x}&{y}",
            f"({a}&{b})|({x}&{y})", f"{a}*1", f"[{a}*1&{x}*1]", f"[({a}&{b})*1&{x}*1]"])

    def spoil(self, options, shape):
        """Make one change that is likely to be malformed, contradictory or too big."""
        rng = self.rng
        small = rng.randint(1, 5)
        fault = rng.choices(["odd", "big", "gpu", "cpu", "task", "mem", "type", "feature"],
                            [24, 16, 13, 7, 13, 7, 8, 12])[0]
        if fault == "odd":
            name = rng.choice(sorted(ODD_VALUES))
            self.replace(options, name, rng.choice(ODD_VALUES[name]))
        elif fault == "big":
            gpus = sum(shape.gpus.values()) + 1
            self.replace(options, *rng.choice([
                ("cpus-per-task", shape.cores * shape.threads + 1),
                ("cpus-per-gpu", shape.cores + 1),
                ("gres", f"gpu:{gpus}"), ("gpus", gpus * shape.count), ("gpus-per-task", gpus),
                ("mem", shape.memory + 1), ("mem-per-gpu", shape.memory + 1),
                ("mem-per-cpu", shape.memory // 2 + 1), ("nodes", shape.count + 1),
                ("ntasks-per-node", shape.cores * shape.threads + 1), ("time", "30-0")]))
        elif fault == "gpu":
            name = rng.choice([name for name in GPU_OPTIONS if name not in options])
            options[name] = f"gpu:{small}" if name == "gres" else small
        elif fault == "cpu":
            options.update({"cpus-per-gpu": small, "cpus-per-task": rng.randint(1, 5)})
        elif fault == "task":
            for name in rng.sample(["nodes", "ntasks", "ntasks-per-node", "ntasks-per-gpu"], 2):
                options[name] = rng.randint(1, 5)
        elif fault == "mem":
            options.update({name: f"{small}G" for name in rng.sample(MEM_OPTIONS, 2)})
        elif fault == "type":
            a, b = rng.choice(self.types), rng.choice(self.types)
            self.replace(options, *rng.choice([
                ("gpus", f"{a}:1"), ("gpus", f"{a}:1,{b}:1"), ("gpus", a.upper() + ":1"),
                ("gres", f"gpu:{a}:1,gpu:{b}:1"), ("gres", f"gpu:{a}:1,gpu:1"),
                ("gpus-per-node", f"{a}:1,{b}:1"), ("gpus", f"{a}:0")]))
        else:
            a, b = rng.choice(self.features), rng.choice(self.features)
            options["constraint"] = rng.choice([
                self.constraint(self.features, self.features), f"{a}&{b}", "nosuch", f"{a}|nosuch",
                f"{a}&", f"|{a}", f"({a}", f"[{a}|{b}", f"(({a}|{b})&{a})", f"{a}*9", f"{a}*0",
                f"{a}*1&{b}*1", f"{a}*1|{b}*1", f"[{a}|{b}]&[{b}|{a}]", f"{a} {b}", f"!{a}",
                a.swapcase()])

    @staticmethod
    def replace(options, name, value):
        """Set an option and drop its rivals, so that the value itself is what gets judged."""
        for rivals in (GPU_OPTIONS, MEM_OPTIONS, ["cpus-per-task", "cpus-per-gpu"]):
            if name in rivals:
                for rival in rivals:
                    options.pop(rival, None)
        options[name] = value

    def spell(self, options):
        argv = []
        for name, value in self.rng.sample(list(options.items()), len(options)):
            forms = [[f"--{name}={value}"]] * 3
            if value is None:
                forms = [[f"--{name}"]]
            elif value != "" and name != "exclusive":
                forms.append([f"--{name}", str(value)])
                if name in SHORT:
                    forms += [[f"-{SHORT[name]}", str(value)]] * 2 + [[f"-{SHORT[name]}{value}"]]
            argv += self.rng.choice(forms)
        return argv
