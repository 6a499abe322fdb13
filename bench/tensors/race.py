"""Slices, transposes and conversions from around real models, against the peers that are installed and memcpy."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator

import numpy as np

import restride as rs
from restride._timing import Run

from ..jobs import Array
from ..racing import Entrants, Way, array_entrants, chosen, copies, race
from ..report import race_tables
from .jobs import JOBS, TensorJob
from .peers import PEERS


def ours(job: TensorJob, x: Array, want: Array, out: Array | None = None) -> Run:
    """Exits unless every bit is right."""
    out = np.zeros_like(want) if out is None else out
    begin, end, strides, begin_mask, end_mask = job.operands
    src, axes, norm = x[job.slices], job.axes, rs.Norm(**job.norm) if job.norm else None
    dequantize, quantize = (quant and rs.Quant(*quant) for quant in (job.src_quant, job.quant))

    def slice_it() -> None:
        rs.strided_slice(x, begin, end, strides, begin_mask=begin_mask, end_mask=end_mask, out=out)

    def convert_it() -> None:
        rs.convert(src, axes, dequantize=dequantize, normalize=norm, quantize=quantize, out=out)

    run = slice_it if job.group == "slice" else convert_it
    run()
    if out.tobytes() != want.tobytes():
        sys.exit(f"wrong result: {job}")
    return run


def our_ways(job: TensorJob, x: Array, want: Array) -> list[Way]:
    return [("restride", ours(job, x, want))]


def counted() -> Iterator[tuple[str, Entrants]]:
    peers = {name: PEERS[name] for name in ("NumPy", "OpenCV")}
    return ((job.name, array_entrants(job, peers, our_ways)) for job in JOBS)


def main(options: Namespace) -> None:
    jobs = chosen(JOBS, options.only)
    times = {job: race(array_entrants(job, PEERS, our_ways), copies(job.traffic())) for job in jobs}
    race_tables(times, PEERS, "NumPy", chart=options.chart)
