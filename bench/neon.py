"""NEON without hardware: python -m bench.neon EMULATED_PYTHON [RACE ...]. `make bench-neon` sets that up.

Counts the instructions that each job of the races executes under qemu, and gives the blocks of code
that do restride's work to llvm-mca. Neither is time on a board: both ignore caches and memory.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from .report import table

# LLVM has no model of the Cortex-A76, but the Neoverse N1 is the same core.
CORES = {"A53": "cortex-a53", "A55": "cortex-a55", "A72": "cortex-a72", "N1": "neoverse-n1"}
PASSES = 100  # of each block, as if it repeated


@dataclass(eq=False)
class Trace:
    is_ours: bool
    nbytes: int
    instructions: int  # but for prefetches
    prefetches: int
    blocks: list[tuple[int, tuple[str, ...]]] = field(default_factory=list)  # runs, and machine words


Jobs = dict[str, dict[str, Trace]]


def output(*command: str, **options: object) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def trace(python: str, *wanted: str) -> dict[tuple[str, str], Jobs]:
    """For each race and its unit, and each of its jobs, the shortest trace of each rival."""
    with TemporaryDirectory() as folder:
        plugin = f"{folder}/icount.so"
        output("cc", "-O2", "-shared", "-fPIC", str(Path(__file__).with_name("icount.c")), "-o", plugin)
        variables = {**os.environ, "QEMU_PLUGIN": plugin, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
        log = output(python, "-m", "bench.neon_guest", *wanted, env=variables)
    races: dict[tuple[str, str], Jobs] = defaultdict(lambda: defaultdict(dict))
    for section in log.split("RUN ")[1:]:
        header, _, counted, *_ = section.split("COUNT ")
        labels, (counts, *lines) = json.loads(header), counted.splitlines()
        traces, rival = races[labels["race"], labels["unit"]][labels["job"]], labels["rival"]
        count, prefetches = map(int, counts.split())
        blocks = [(int(words[2]), tuple(words[3:])) for words in map(str.split, lines)]
        if rival not in traces or count - prefetches < traces[rival].instructions:
            traces[rival] = Trace(labels["is_ours"], labels["nbytes"], count - prefetches, prefetches, blocks)
    return races


def assembly_of(words: tuple[str, ...]) -> str:
    code = " ".join(f"0x{byte:02x}" for word in words for byte in bytes.fromhex(word)[::-1])
    assembly = output("llvm-mc-19", "--disassemble", "-triple=aarch64", "-mattr=+dotprod", input=code)
    # The model charges 100 cycles for a call, and a plain branch is nearer the truth.
    return re.sub(r"\bbl(r?)\b", r"b\1", assembly)


@cache
def modelled(t: Trace) -> dict[str, float]:
    """Each core's cycles for an output byte: the main blocks' from its model, and one for any other instruction."""
    rest = t.instructions + t.prefetches - sum(runs * len(words) for runs, words in t.blocks)
    regions = "".join(f"# LLVM-MCA-BEGIN\n{assembly_of(words)}# LLVM-MCA-END\n" for _, words in t.blocks)
    found = {}
    for name, core in CORES.items():
        options = ("-mtriple=aarch64", "-mattr=+dotprod", f"-mcpu={core}", f"-iterations={PASSES}", "-all-views=0")
        report = regions and output("llvm-mca-19", *options, "-summary-view", input=regions, stderr=subprocess.DEVNULL)
        cycles = [int(total) / PASSES for total in re.findall(r"Total Cycles:\s+(\d+)", report)]
        assert len(cycles) == len(t.blocks)
        found[name] = (rest + sum(runs * each for (runs, _), each in zip(t.blocks, cycles))) / t.nbytes
    return found


def rivals(jobs: Jobs, are_ours: bool) -> list[str]:
    return list({name: None for traces in jobs.values() for name, t in traces.items() if t.is_ours == are_ours})


def report(jobs: Jobs, unit: str, our_name: str) -> None:
    """Compares one of restride's ways with the best peer. A job that lacks that way counts with the exact one."""
    rows, ratios, shares = [], [], defaultdict(list)
    names = rivals(jobs, are_ours=False)
    for job, traces in jobs.items():
        ours = traces.get(our_name, traces["restride"])
        peer = min((t for t in traces.values() if not t.is_ours), key=lambda t: t.instructions)
        ratios.append(ours.instructions / peer.instructions)
        shown = [*map(traces.get, names), ours]
        counts = [f"{t.instructions / t.nbytes:.2f}" if t else "-" for t in shown]
        own, theirs = modelled(ours), modelled(peer)
        models = [f"{own[core]:.2f} ({theirs[core]:.2f})" for core in CORES]
        for core in CORES:
            shares[core].append(own[core] / theirs[core])
        rows.append([job, *counts, f"{ratios[-1]:.2f}", *models])
    header = [f"instructions {unit}", *names, our_name, "over best peer"]
    table([*header, *(f"{core} cycles (peer's)" for core in CORES)], rows)
    mean, worst = geometric_mean(ratios), max(ratios)
    print(f"{our_name} runs {mean:.2f} of the best peer's instructions (geometric mean), and {worst:.2f} at worst.")
    print(
        "Of its cycles:",
        ", ".join(f"{core} {geometric_mean(s):.2f} ({max(s):.2f})" for core, s in shares.items()),
        "\n",
    )


if __name__ == "__main__":
    for (race, unit), jobs in trace(*sys.argv[1:]).items():
        print(f"## {race}\n")
        for name in rivals(jobs, are_ours=True):
            report(jobs, unit, name)
