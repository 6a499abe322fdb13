"""What a tiny call costs, beside the NumPy line that it replaces."""

from argparse import Namespace
from timeit import Timer

import numpy as np

import restride as rs

from .report import table
from .timing import at_most

# A name, our line and NumPy's.
LINES = [
    ("slice", "rs.strided_slice(x, begin, end, strides, out=out)", "out[...] = x[0:1, 1:3, 1:3, 0:8:2]"),
    ("element", "value = reader.at(n, c, h, w)", "value = x[n, h, w, c]"),
    ("permute", "rs.convert(x, 'NHWC->NCHW', out=planes)", "planes[...] = x.transpose(0, 3, 1, 2)"),
    ("normalize", "rs.convert(x, normalize=norm, out=same)", "np.divide(x, 255, out=same)"),
    ("Quant", "rs.Quant(0.1, 3)", "np.array((0.1, 3), np.float32)"),
    ("Norm", "rs.Norm((0.4, 0.5, 0.6), (0.2, 0.3, 0.4), 255)", "np.array((0.4, 0.5, 0.6), np.float32)"),
    (
        "Layout",
        "rs.Layout((4, 4, 3), 'float32', 'HWC', strides={'H': 128})",
        "np.ndarray((4, 4, 3), 'float32', x, strides=(128, 12, 4))",
    ),
]


def variables() -> dict[str, object]:
    x = np.arange(128, dtype=np.float32).reshape(1, 4, 4, 8)
    outs = {"out": (1, 2, 2, 4), "planes": (1, 8, 4, 4), "same": x.shape, "value": ()}
    return {
        **{name: np.zeros(shape, np.float32) for name, shape in outs.items()},
        **{"np": np, "rs": rs, "x": x, "begin": [0, 1, 1, 0], "end": [1, 3, 3, 8], "strides": [1, 1, 1, 2]},
        **{
            "n": 0,
            "c": 5,
            "h": 2,
            "w": 3,
            "reader": rs.FeatureReader(rs.Tensor(x, "NHWC")),
            "norm": rs.Norm(divide=255),
        },
    }


def main(options: Namespace) -> None:
    rows = []
    for name, *lines in LINES:
        scopes = [variables() for _ in lines]
        for line, scope in zip(lines, scopes):
            exec(line, scope)
        assert all(
            np.array_equal(*(scope[result] for scope in scopes)) for result in ("out", "planes", "same", "value")
        )
        timers = [Timer(line, globals=scope) for line, scope in zip(lines, scopes)]
        ours, theirs = np.min([[timer.timeit(10_000) * 1e5 for timer in timers] for _ in range(at_most(40))], axis=0)
        rows.append([name, f"{theirs:.0f}", f"{ours:.0f}", f"{ours / theirs:.2f}"])
    table(["nanoseconds", "NumPy", "restride", "time over NumPy"], rows)
