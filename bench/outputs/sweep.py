"""Random calls of find, take and argmax against NumPy, to find cliffs; and how nms grows with its boxes."""

from __future__ import annotations

import sys
from argparse import Namespace
from functools import partial
from statistics import geometric_mean

import restride as rs

from ..report import microseconds, progress, table
from ..timing import best_times
from .sweep_jobs import draw, scattered_boxes


def sweep(options: Namespace) -> None:
    results = []
    for seed in progress(range(options.seed, options.seed + options.jobs)):
        call = draw(seed)
        if options.only not in call.name:
            continue
        if not call.agrees():
            sys.exit(f"wrong result: {call.name}")
        times = best_times([("NumPy", call.numpy), ("restride", call.ours)], rounds=5)
        results.append((times["NumPy"] / times["restride"], call.kind, call.name, times))
    rows = []
    for kind in sorted({result[1] for result in results}):
        gains = [result[0] for result in results if result[1] == kind]
        slower = sum(gain < 1 for gain in gains)
        rows.append([kind, str(len(gains)), f"{geometric_mean(gains):.2f}", f"{min(gains):.2f}", str(slower)])
    table(["call", "jobs", "mean gain on NumPy", "least gain", "slower"], rows)
    worst = sorted(results, key=lambda result: result[0])[: options.worst]
    table(
        ["worst against NumPy, microseconds", "NumPy", "restride", "gain"],
        [[name, microseconds(t["NumPy"]), microseconds(t["restride"]), f"{gain:.2f}"] for gain, _, name, t in worst],
    )


def growth() -> None:
    """Ten times the boxes, in ten times the area and in the same."""
    rows = []
    for name, sides in (("as densely", (1265, 4000)), ("in one square", (4000, 4000))):
        sets = [scattered_boxes(count, side) for count, side in zip((5000, 50_000), sides)]
        few, many = (partial(rs.nms, *boxes, iou=0.5) for boxes in sets)
        t = best_times([("few", few), ("many", many)], rounds=7)
        stay = f"{len(many()) / 50_000:.2f}"
        rows.append([name, microseconds(t["few"]), microseconds(t["many"]), f"{t['many'] / t['few']:.1f}", stay])
    table(["nms of scattered boxes, microseconds", "5,000", "50,000", "ratio", "share that stays"], rows)


def main(options: Namespace) -> None:
    sweep(options)
    if options.only in "nms":
        growth()
