"""`python -m restride`: the build, then a few jobs checked against NumPy and timed beside it."""

from __future__ import annotations

import platform
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any, Callable

import numpy as np

import restride as rs

from ._timing import best_times

_Way = Callable[..., Any]


def _jobs() -> Iterator[tuple[str, _Way, _Way]]:
    """A name, restride's call and NumPy's. Both take `out`."""
    frame = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    planes, floats = frame.transpose(2, 0, 1), frame / np.float32(100)
    norm, quant = rs.Norm(divide=255), rs.Quant(0.02, -14)

    def copy(view: Any, out: Any) -> None:
        np.copyto(out, view)

    def quantize(out: Any) -> None:
        out[...] = np.clip(np.rint(floats / np.float32(0.02)) - 14, -128, 127)

    for x in (frame, floats):
        yield (
            f"every other pixel, {x.dtype}",
            partial(rs.strided_slice, x, [0, 0], [480, 640], [2, 2]),
            partial(copy, x[::2, ::2]),
        )
    yield "BGR to RGB", partial(rs.copy, frame[..., ::-1]), partial(copy, frame[..., ::-1])
    yield "HWC to CHW", partial(rs.convert, frame, "HWC->CHW"), partial(copy, planes)
    yield (
        "HWC to CHW, / 255",
        partial(rs.convert, frame, "HWC->CHW", normalize=norm),
        partial(np.divide, planes, np.float32(255), dtype=np.float32),
    )
    yield "float32 to int8", partial(rs.convert, floats, quantize=quant, dtype="int8"), quantize


def _main() -> None:
    print(f"restride {rs.__version__}, Python {platform.python_version()}, NumPy {np.__version__}")
    print(f"{platform.system()} {platform.machine()}, {rs.isa()} kernels, {rs.get_num_threads()} thread(s)\n")
    print(f"{'640x480x3, microseconds':28}{'NumPy':>10}{'restride':>10}{'gain':>8}")
    for name, ours, theirs in _jobs():
        out = ours()
        wanted = np.empty_like(out)
        theirs(out=wanted)
        if out.tobytes() != wanted.tobytes():
            sys.exit(f"{name}: the result differs from NumPy's. Please report this, with the lines above.")
        times = best_times([("numpy", partial(theirs, out=wanted)), ("ours", partial(ours, out=out))], rounds=5)
        print(f"{name:28}{times['numpy'] * 1e6:10.0f}{times['ours'] * 1e6:10.0f}{times['numpy'] / times['ours']:7.1f}x")
    print("\nEvery result has the same bits as NumPy's.")


if __name__ == "__main__":
    _main()
