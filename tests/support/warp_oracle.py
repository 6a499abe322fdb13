"""OpenCV 4's warps of uint8 images in plain NumPy; docs/arithmetic.md explains each rule.

Images are (height, width, channels) arrays, and every size is (height, width). A matrix is (2, 3) for warpAffine or
(3, 3) for warpPerspective. It takes the source's x, y to the result's, and whole numbers are the centres of pixels.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Size = tuple[int, int]
f32 = np.float32
BORDERS = ("fill", "edge")  # BORDER_CONSTANT and BORDER_REPLICATE


# Matrices


def invert(matrix: ArrayLike) -> Array:
    """From the result back to the source, in float64 with no fused operation. A singular matrix gives zeros."""
    m = np.array(matrix, np.float64)
    (a, b, c), (d, e, f) = m[:2]
    if len(m) == 2:
        r = 1 / (a * e - b * d) if a * e - b * d else 0.0
        a, b, d, e = e * r, b * -r, d * -r, a * r
        return np.array([[a, b, -a * c - b * f], [d, e, -d * c - e * f]])
    g, h, i = m[2]
    determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    adjugate = [
        [e * i - f * h, c * h - b * i, b * f - c * e],
        [f * g - d * i, a * i - c * g, c * d - a * f],
        [d * h - e * g, b * g - a * h, a * e - b * d],
    ]
    return np.array(adjugate) * (1 / determinant if determinant else 0.0)


def to_source(points: ArrayLike, matrices: ArrayLike) -> Array:
    """Points (K, P, 2) of K results, in the source. They are not clipped."""
    found = []
    for image, matrix in zip(np.asarray(points, np.float64), np.asarray(matrices)):
        x, y, *w = (row[0] * image[:, 0] + row[1] * image[:, 1] + row[2] for row in invert(matrix))
        found.append(np.stack([x / w[0], y / w[0]] if w else [x, y], -1))
    return np.array(found, f32).reshape(np.shape(points))


def similarity(points: ArrayLike, targets: ArrayLike) -> Array:
    """The turn, scale and shift that bring points (..., P, 2) nearest to the targets, by least squares."""
    p, q = (v[..., 0] + 1j * v[..., 1] for v in np.broadcast_arrays(np.float64(points), np.float64(targets)))
    spread = p - p.mean(-1, keepdims=True)
    z = (spread.conj() * q).sum(-1) / (abs(spread) ** 2).sum(-1)
    t = q.mean(-1) - z * p.mean(-1)
    return np.stack([z.real, -z.imag, t.real, z.imag, z.real, t.imag], -1).reshape(*z.shape, 2, 3)


def affine(points: ArrayLike, targets: ArrayLike) -> Array:
    """The same with any linear map. It is exact for three points."""
    p, q = np.broadcast_arrays(np.float64(points), np.float64(targets))
    spread = p - p.mean(-2, keepdims=True)
    linear = np.linalg.solve(spread.swapaxes(-1, -2) @ spread, spread.swapaxes(-1, -2) @ q).swapaxes(-1, -2)
    return np.concatenate([linear, q.mean(-2)[..., None] - linear @ p.mean(-2)[..., None]], -1)


def perspective(points: ArrayLike, targets: ArrayLike) -> Array:
    """The matrices that take four points (..., 4, 2) to four targets."""
    p, q = np.broadcast_arrays(np.float64(points), np.float64(targets))
    known = np.concatenate([p, np.ones_like(p[..., :1])], -1)
    rows = [np.concatenate([known * (k == 0), known * (k == 1), -p * q[..., k, None]], -1) for k in (0, 1)]
    m = np.linalg.solve(np.concatenate(rows, -2), np.concatenate([q[..., 0], q[..., 1]], -1)[..., None])[..., 0]
    return np.concatenate([m, np.ones_like(m[..., :1])], -1).reshape(*m.shape[:-1], 3, 3)


# Borders


def _pixels(image: Array, x: Array, y: Array, border: str, fill: ArrayLike) -> Array:
    """Each tap looks up the border on its own, so `fill` is blended into the picture's edge."""
    h, w = image.shape[:2]
    found = image[y.clip(0, h - 1), x.clip(0, w - 1)]
    if border == "fill":
        found[(x < 0) | (x >= w) | (y < 0) | (y >= h)] = fill
    return found


# OpenCV 3 and 4: positions in 32nds of a pixel


def _whole(values: Array) -> Array:
    return np.rint(values.clip(-(2.0**31), 2.0**31 - 1)).astype(np.int64)


def _affine_positions(m: Array, size: Size) -> list[Array]:
    """The column's term and the row's are rounded apart, to 1024ths. OpenCV overflows past 2**21 pixels."""
    y, x = np.ogrid[: size[0], : size[1]]
    return [(_whole(a * x * 1024) + _whole((b * y + c) * 1024) + 16) >> 5 for a, b, c in m]


def _perspective_positions(m: Array, size: Size) -> list[Array]:
    """The sums start afresh at each block of columns, which decides ties."""
    y, x = np.ogrid[: size[0], : size[1]]
    rest = x % (1024 // min(16, size[0]))
    u, v, w = (a * (x - rest) + b * y + c + a * rest for a, b, c in m)
    gain = np.divide(32, w, out=np.zeros_like(w), where=w != 0)
    return [_whole(u * gain), _whole(v * gain)]


@cache
def cubic_weights() -> Array:
    """Indexed by the fractions of y and x, then the tap's row and column. Each 16 sum to 2**15."""
    t = np.arange(32) / 32
    near, far = (lambda d: (1.25 * d - 2.25) * d * d + 1), (lambda d: -0.75 * (((d - 5) * d + 8) * d - 4))
    line = np.stack([far(1 + t), near(t), near(1 - t), far(2 - t)], 1).astype(f32)  # exact
    table = np.rint(line[:, None, :, None] * line[None, :, None, :] * 32768).clip(None, 32767).astype(np.int32)
    for weights in table.reshape(-1, 4, 4):
        lack, corner = 32768 - weights.sum(), weights[2:, 2:]
        corner[divmod(corner.argmax() if lack > 0 else corner.argmin(), 2)] += lack
    return table


def _sample(image: Array, x: Array, y: Array, kernel: str, border: str, fill: ArrayLike) -> Array:
    """At positions in 32nds of a pixel. OpenCV saturates whole pixels to int16, and so refuses larger sources."""
    left, top, fx, fy = x >> 5, y >> 5, x & 31, y & 31
    if kernel == "linear":
        bits, taps = 10, [(i, j, (fx if i else 32 - fx) * (fy if j else 32 - fy)) for j in (0, 1) for i in (0, 1)]
    else:
        bits, taps = 15, [(i - 1, j - 1, cubic_weights()[fy, fx, j, i]) for j in range(4) for i in range(4)]
    total = sum(_pixels(image, left + i, top + j, border, fill) * weight[..., None] for i, j, weight in taps)
    return ((total + (1 << bits - 1)) >> bits).clip(0, 255).astype(np.uint8)


def cv4_warp(
    image: Array, matrix: ArrayLike, size: Size, kernel: str = "linear", border: str = "fill", fill: ArrayLike = 0
) -> Array:
    """warpAffine or warpPerspective, with "linear" or "cubic"."""
    m = invert(matrix)
    locate = _affine_positions if len(m) == 2 else _perspective_positions
    return _sample(image, *locate(m, size), kernel, border, fill)


def warped(images: Array, warp: Any, fill: ArrayLike = 0) -> Array:
    """NHWC images, each by one matrix; or the only one, by each of K."""
    single = warp.matrices.ndim == 2
    pairs = [(image, warp.matrices) for image in images] if single else [(images[0], m) for m in warp.matrices]
    kernel = warp.method.removeprefix("opencv4-")
    with np.errstate(all="ignore"):
        crops = [cv4_warp(image, matrix, warp.size, kernel, warp.border, fill) for image, matrix in pairs]
    return np.array(crops, np.uint8).reshape(-1, *warp.size, images.shape[3])
