"""Time and working memory, from a tenth to ten times a job's usual size."""

import tracemalloc
from argparse import Namespace
from dataclasses import replace

from restride._timing import best_times

from . import runs
from .report import progress, table
from .workloads import JOBS

# Each job, and the axis that grows.
GROWN = {"mirror u8": 1, "focus nchw f32": 2, "feature to nhwc i8": 2, "bgr to yolo f32": 1, "quantize to nhwc": 2}


def main(options: Namespace) -> None:
    rows = []
    for usual in progress([job for job in JOBS if job.name in GROWN]):
        for factor in (0.1, 1, 10):
            shape = [round(n * factor) if axis == GROWN[usual.name] else n for axis, n in enumerate(usual.shape)]
            job = replace(usual, shape=tuple(shape))
            x = job.input()
            want = job.expected(x)
            run = runs.ours(job, x, want)
            tracemalloc.start()
            run()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            times = best_times([("ours", run), *(("memcpy", copy) for copy in runs.memcpy(job, x, want))])
            ratios = (f"{times['ours'] / want.nbytes * 1e12:.0f}", f"{times['ours'] / times['memcpy']:.2f}")
            rows.append([job.name, str(factor), *ratios, str(peak)])
    table(["with out=", "size", "picoseconds a byte", "time over memcpy", "bytes allocated"], rows)
