"""StridedSlice on a photograph, as float32 and as quant8: python examples/demo.py OUTPUT.png

The photograph is NASA's (public domain), from scikit-image.
"""

import sys
import timeit
from functools import partial
from typing import Callable

import numpy as np
from PIL import Image
from skimage import data

import restride as rs

# A name, then begin, end and strides.
SLICES = [
    ("crop", [20, 100, 0], [276, 356, 3], [1, 1, 1]),
    ("half size", [0, 0, 0], [512, 512, 3], [2, 2, 1]),
    ("mirrored crop", [20, 355, 0], [276, 99, 3], [1, -1, 1]),
    ("crop, RGB to BGR", [20, 100, 2], [276, 356, -4], [1, 1, -1]),
]


def microseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=20, repeat=7)) / 20 * 1e6


def main(picture: str) -> None:
    rs.set_num_threads(1)
    photo = data.astronaut()
    tensors = {
        "float32": rs.Tensor(rs.convert(photo, normalize=rs.Norm(divide=255)), "HWC"),
        "quant8": rs.Tensor(photo, "HWC", quant=rs.Quant(1 / 255)),
    }
    print(f"A {photo.shape} photograph, on the {rs.isa()} kernels, one thread. Times in microseconds.\n")
    print(f"{'':28}{'NumPy':>8}{'restride':>10}{'gain':>8}")
    rows = []
    for kind, x in tensors.items():
        tiles = []
        for name, begin, end, strides in SLICES:
            y = rs.strided_slice(x, begin, end, strides)
            view = x.numpy()[tuple(map(slice, begin, end, strides))]
            if y.numpy().tobytes() != view.tobytes() or y.quant != x.quant:
                sys.exit(f"{kind} {name}: the result differs from NumPy's")
            ours = microseconds(partial(rs.strided_slice, x, begin, end, strides, out=y))
            theirs = microseconds(partial(np.copyto, y.numpy(), view))
            print(f"{kind:9}{name:19}{theirs:8.1f}{ours:10.1f}{theirs / ours:7.1f}x")
            tiles.append(rs.convert(y, denormalize=rs.Norm(divide=255), dtype="uint8"))
        rows.append(np.hstack(tiles))
    Image.fromarray(np.vstack(rows)).save(picture)
    print(f"\nEvery result has the same bits as NumPy's. They are drawn in {picture}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
