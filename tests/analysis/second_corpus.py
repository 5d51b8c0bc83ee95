"""More of what a site would ask, written by one who had not seen the prover."""

from corpus import HYDRA, MONSOON, SHERLOCK, TURING


def edit(text, *pairs):
    """The text, and the text with each (old, new) replaced."""
    result = text
    for old, new in pairs:
        assert old in result, old
        result = result.replace(old, new)
    return text, result


def move_to_end(text, head):
    """The text, and the text with the block that starts with `head` moved to its end."""
    start = text.index(head)
    end = text.index("}\n", start) if text[start:].split("\n")[0].endswith("}") else (
        text.index("\n}\n", start) + 1)
    return text, text[:start] + text[end + 2:] + "\n" + text[start:end + 2]


DEPT = """gpol 1
import std.gpus
cluster "dept" { default_partition = "cpu", limits = "hard", slurm = "24.11" }
node "std" { hosts = "c[01-12]", sockets = 2, cores = 64, memory = 256 GB }
node "a100" { hosts = "a[1-4]", sockets = 2, cores = 64, memory = 512 GB, gpus = { "a100": 4 } }
node "t4" { hosts = "t[1-3]", sockets = 2, cores = 32, memory = 192 GB, gpus = { "t4": 4 } }
partition "cpu" { nodes = ["std"], max_time = 7 d, default_memory_per_cpu = 2 GB }
partition "gpu" { nodes = ["a100", "t4"], max_time = 3 d, default_memory_per_cpu = 4 GB }
partition "debug" { nodes = ["t4"], max_time = 1 h, max_nodes = 1, default_memory_per_cpu = 4 GB }
default time = 1 h
when job.wants_gpus {
  route first ["gpu"]
}
when job.interactive {
  clamp time <= 8 h
}
rule needs_gpu {
  when partition != "cpu"
  require job.gpus >= 1
  message "ask for a GPU"
}
rule gpu_cap {
  require job.held.gpus <= 8
  message "at most 8 GPUs"
}
rule share {
  when job.gpus > 0
  require job.held.cores <= 16 cores/gpu * job.held.gpus
  message "too many cores"
}
rule memory_share {
  when job.gpus > 0
  require job.memory <= 128 GB/gpu * job.held.gpus
  message "too much memory"
}
rule students {
  when any(g in job.groups: g == "ugrad" or g == "course")
  require job.held.gpus <= 2 and job.time <= 12 h
  message "students get 2 GPUs for 12 hours"
}
charge gpu_hours in gpu*h = job.held.gpus * job.time
"""

INVARIANTS = {"second": [
    (HYDRA, 'job.time <= 5 d'),
    (HYDRA, 'partition != "batch" or job.held.gpus == 0'),
    (HYDRA, 'job.held.gpus <= 2 gpus/node * job.nodes'),
    (HYDRA, 'job.gpus == 0 or job.memory <= 128 GB/gpu * job.held.gpus'),
    (HYDRA, 'partition != "pascal_gpu" or job.held.gpus <= 8'),
    (SHERLOCK, 'partition != "dev" or job.time <= 2 h'),
    (SHERLOCK, 'is_owner or job.held.gpus <= 16'),
    (SHERLOCK, '"GPU_BRD:GEFORCE" not in node.features or partition == "owners"'),
    (SHERLOCK, 'partition != "test" or job.gpus >= 1'),
    (MONSOON, 'job.gpus > 0 or node.gpus == 0'),
    (MONSOON, 'gpu.name != "a100" or job.held.gpus <= 4'),
    (MONSOON, 'job.memory_per_node <= 500 GB'),
    (TURING, 'partition != "gpu" or job.memory <= 384 GB'),
    (TURING, 'partition != "gpu" or job.nodes == 1'),
    (TURING, 'partition != "prepost" or job.held.gpus == 1 gpu/node * job.nodes'),
    (TURING, 'job.gpus == 0 or job.held.cores <= 12 cores/gpu * job.held.gpus'),
    (DEPT, 'partition == "cpu" or job.held.cores <= 128'),
    (DEPT, 'partition == "cpu" or job.memory <= 1 TB'),
    (DEPT, 'job.held.gpus * job.time <= 576 gpu*h'),
    (DEPT, '"ugrad" not in job.groups or job.held.gpus * job.time <= 24 gpu*h'),
    (DEPT, 'not job.interactive or job.time <= 8 h'),
    (DEPT, 'partition != "debug" or job.held.gpus <= 4'),
    (DEPT, 'partition != "gpu" or job.nodes <= 2'),
    (DEPT, '"course" not in job.groups or partition == "cpu" or not job.exclusive'),
    (DEPT, 'job.gpus <= job.held.gpus and job.cores <= job.held.cores'),
]}

CHANGES = {"second": [
    move_to_end(HYDRA, 'node "cpu"'),
    edit(HYDRA, ('node "pascal"', 'node "broadwell"'), ('["pascal"]', '["broadwell"]')),
    edit(HYDRA, ('job.gpus > 1 and job.tasks > 1', 'job.tasks >= 2 and job.gpus >= 2')),
    edit(HYDRA, ('5 d', '3 d')),
    edit(HYDRA, ('["ampere_gpu", "pascal_gpu"]', '["pascal_gpu", "ampere_gpu"]')),
    move_to_end(SHERLOCK, 'partition "gpu"'),
    edit(SHERLOCK, ('is_owner', 'bought_nodes'), ('owners_only', 'condo_access')),
    edit(SHERLOCK, ('"owners" in job.groups', '"owners" in job.groups or "staff" in job.groups')),
    edit(SHERLOCK, ('["p100", "p40"]', '["p40", "p100"]')),
    move_to_end(MONSOON, 'node "p100"'),
    edit(MONSOON, ('"k80x4"', '"astro_k80"')),
    edit(MONSOON, ('{ "k80x4": "astro" }', '{ "k80x4": "astro", "v100": "bio" }')),
    edit(MONSOON, ('= 500 MB', '= 1 GB')),
    edit(TURING, ('job.memory <= 8 GB/core * job.held.cores\n    message',
                  'job.memory / 8 GB/core <= job.held.cores\n    message')),
    edit(TURING, ('10 cores/gpu', '12 cores/gpu')),
    move_to_end(TURING, 'partition "gpu"'),
    move_to_end(DEPT, 'rule needs_gpu'),
    move_to_end(DEPT, 'partition "cpu"'),
    edit(DEPT, ('any(g in job.groups: g == "ugrad" or g == "course")',
                '"ugrad" in job.groups or "course" in job.groups')),
    edit(DEPT, ('partition != "cpu"', 'partition in ["gpu", "debug"]')),
    edit(DEPT, ('job.held.gpus <= 8', 'job.held.gpus <= 12')),
    edit(DEPT, ('a[1-4]', 'a[1-6]')),
    edit(DEPT, ('16 cores/gpu * job.held.gpus', 'node.cores / node.gpus * job.held.gpus')),
    edit(DEPT, ('charge gpu', 'exempt gpu_cap {\n  when job.account == "vision"\n'
                '  reason "paper deadline"\n}\ncharge gpu')),
    edit(DEPT, ('128 GB/gpu', '131072 MB/gpu'), ('job.time <= 12 h', 'not (job.time > 720 min)')),
]}
