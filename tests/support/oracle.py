"""Each method of resizing, and YUV decoding, in plain NumPy. tests/interop holds it to the libraries themselves.

Images are (height, width, channels) arrays, and every size is (height, width).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Size = tuple[int, int]
Taps = tuple[Array, Array]  # source indices and their weights, both (outputs, taps)
f32 = np.float32


def _weigh(image: Array, axis: int, taps: Taps) -> Array:
    """Weighted sums along an axis, tap after tap, in the dtype of the weights."""
    shape = (-1,) + (1,) * (image.ndim - axis - 1)
    total: Any = 0
    for index, weight in zip(taps[0].T, taps[1].T):
        total = total + image.take(index, axis, mode="clip") * weight.reshape(shape)
    return total


def _bytes(values: Array) -> Array:
    return values.clip(0, 255).astype(np.uint8)


# OpenCV


def _cv_step(src: int, dst: int) -> float:
    return 1 / (dst / src)  # two roundings: not always src / dst


def _cv_whole(src: int, dst: int) -> bool:
    step = _cv_step(src, dst)
    return abs(step - round(step)) < 2.0**-52


def _cv_centres(src: int, dst: int) -> tuple[Array, Array]:
    position = ((np.arange(dst) + 0.5) * _cv_step(src, dst) - 0.5).astype(f32)
    return np.floor(position).astype(np.intp), position - np.floor(position)


def _cv_overlaps(src: int, dst: int) -> tuple[Array, Array]:
    first = np.floor(np.arange(dst) * _cv_step(src, dst)).astype(np.intp)
    beyond = np.maximum((np.arange(dst) + 1 - (first + 1) * (dst / src)).astype(f32), 0)
    return first, beyond - np.floor(beyond)


def _cv_blend(
    image: Array, size: Size, locate: Callable[[int, int], tuple[Array, Array]], coarse: bool = False
) -> Array:
    def weights(t: Array) -> Array:
        return np.rint(np.stack([1 - t, t], 1) * 2048).astype(np.int32)

    (y, ty), (x, tx) = map(locate, image.shape, size)
    tx[(x < 0) | (x >= image.shape[1] - 1)] = 0  # columns only: edge rows keep both weights
    if coarse:
        tx = (weights(tx)[:, 1] + 8 >> 4) / 128
    rows = _weigh(image, 1, (x[:, None] + [0, 1], weights(tx))) >> 4
    upper, lower = (rows.take(y + k, 0, mode="clip") * weights(ty)[:, k, None, None] >> 16 for k in (0, 1))
    return _bytes((upper + lower + 2) >> 2)


def _cv_coverage(src: int, dst: int) -> Taps:
    step = _cv_step(src, dst)
    start = np.arange(dst)[:, None] * step
    length = np.minimum(step, src - start)
    last = np.minimum(np.floor(start + step), src - 1)
    first = np.minimum(np.ceil(start), last)
    index = first - 1 + np.arange(int((last - first).max()) + 2)
    head, tail = first - start, np.minimum(start + step - last, np.minimum(length, 1))
    cover = np.select([index < first, index < last, index == last], [head, 1.0, tail])
    return index.astype(np.intp), (np.where(cover > 1e-3, cover, 0) / length).astype(f32)


def cv_nearest(image: Array, size: Size) -> Array:
    """INTER_NEAREST."""
    y, x = ((np.arange(dst) * _cv_step(src, dst)).astype(np.intp) for src, dst in zip(image.shape, size))
    return image.take(y, 0, mode="clip").take(x, 1, mode="clip")


def cv_linear(image: Array, size: Size) -> Array:
    """INTER_LINEAR. OpenCV's switch to INTER_AREA at exactly half size shows with 2 channels, or more than 4."""
    if image.shape[:2] == (2 * size[0], 2 * size[1]) and image.shape[2] not in (1, 3, 4):
        return cv_area(image, size)
    return _cv_blend(image, size, _cv_centres)


def fast_linear(image: Array, size: Size) -> Array:
    """INTER_LINEAR with the columns' weights in 128ths."""
    return _cv_blend(image, size, _cv_centres, coarse=True)


def cv_area(image: Array, size: Size) -> Array:
    """INTER_AREA, but with sums that do not overflow."""
    (h, w, channels), (out_h, out_w) = image.shape, size
    if out_h > h or out_w > w:
        return _cv_blend(image, size, _cv_overlaps)
    if _cv_whole(h, out_h) and _cv_whole(w, out_w):
        ky, kx = h // out_h, w // out_w
        total = image.reshape(out_h, ky, out_w, kx, channels).sum((1, 3), dtype=np.int64)
        if ky == kx == 2 and channels in (1, 3, 4):
            return _bytes((total + 2) >> 2)
        return _bytes(np.rint(total.astype(f32) * (f32(1) / f32(ky * kx))))
    return _bytes(np.rint(_weigh(_weigh(image, 1, _cv_coverage(w, out_w)), 0, _cv_coverage(h, out_h))))


# Pillow and torch


def _cubic(x: Array) -> Array:
    x = abs(x)
    return np.select([x < 1, x < 2], [(1.5 * x - 2.5) * x * x + 1, -0.5 * (((x - 5) * x + 8) * x - 4)])


_KERNELS: dict[str, tuple[float, Callable[[Array], Array]]] = {  # radius, function
    "box": (0.5, lambda x: ((x > -0.5) & (x <= 0.5)) * 1.0),
    "bilinear": (1, lambda x: np.maximum(1 - abs(x), 0)),
    "bicubic": (2, _cubic),
    "lanczos": (3, lambda x: np.where((x >= -3) & (x < 3), np.sinc(x) * np.sinc(x / 3), 0)),
}


def _window(src: int, dst: int, kernel: str) -> Taps:
    """Float64 weights that sum to one over the part of the window inside the image."""
    radius, function = _KERNELS[kernel]
    stretch = max(src / dst, 1)
    centre = (np.arange(dst)[:, None] + 0.5) * (src / dst)
    first = np.maximum((centre - radius * stretch + 0.5).astype(np.intp), 0)
    end = np.minimum((centre + radius * stretch + 0.5).astype(np.intp), src)
    index = first + np.arange((end - first).max())
    weight = np.where(index < end, function((index - centre + 0.5) * (1 / stretch)), 0)
    total = weight.cumsum(1)[:, -1:]  # left to right; sum() would go pairwise
    return index, weight / np.where(total == 0, 1, total)


def _filter(image: Array, size: Size, kernel: str, axes: Sequence[int], precision: Callable[[float], int]) -> Array:
    for axis in axes:
        if image.shape[axis] != size[axis]:
            index, weight = _window(image.shape[axis], size[axis], kernel)
            bits = precision(weight.max())
            fixed = (weight * 2.0**bits + np.copysign(0.5, weight)).astype(np.int32)
            image = _bytes((_weigh(image, axis, (index, fixed)) + (1 << bits - 1)) >> bits)
    return image


def pil_resize(image: Array, size: Size, kernel: str, may_go_down_first: bool) -> Array:
    """Image.resize in modes L, RGB and CMYK. From 13.0 on, it may change the height first."""
    down_first = may_go_down_first and image.shape[0] - size[0] > max(0, 2 * (image.shape[1] - size[1]))
    return _filter(image, size, kernel, (0, 1) if down_first else (1, 0), lambda peak: 22)


def pil_nearest(image: Array, size: Size) -> Array:
    """Image.resize with NEAREST: the position is a running float64 sum, not a product."""
    for axis in (0, 1):
        step = image.shape[axis] / size[axis]
        image = image.take(np.cumsum([step / 2] + [step] * (size[axis] - 1)).astype(np.intp), axis)
    return image


def torch_antialias(image: Array, size: Size, kernel: str) -> Array:
    """interpolate(uint8, antialias=True) on a CPU: Pillow's windows, with weights that fit int16."""
    if image.dtype != np.uint8:
        return float_antialias(image, size, kernel)
    return _filter(image, size, kernel, (1, 0), lambda peak: max(b for b in range(23) if peak * 2**b + 0.5 < 32768))


# Floats


def float_bilinear(image: Array, size: Size) -> Array:
    """restride's own float32 bilinear: exact half-pixel positions, then a + (b - a) * t, unfused."""
    with np.errstate(over="ignore", invalid="ignore"):
        image = image.astype(f32)
    for axis in (1, 0):
        src, dst = image.shape[axis], size[axis]
        first, rest = np.divmod(((2 * np.arange(dst) + 1) * src - dst).clip(0, 2 * dst * (src - 1)), 2 * dst)
        t = (rest.astype(f32) / f32(2 * dst)).reshape((-1,) + (1,) * (2 - axis))
        a, b = image.take(first, axis), image.take(first + (rest > 0), axis)
        with np.errstate(over="ignore", invalid="ignore"):
            image = np.where(t == 0, a, a + (b - a) * t)
    return image


def _float_window(src: int, dst: int, kernel: str) -> Taps:
    """As _window, but the step, the centres and the ends are rounded to float32, as torch rounds them."""
    radius, function = _KERNELS[kernel]
    step = f32(src) / f32(dst)
    centre, stretch = step * (np.arange(dst, dtype=f32)[:, None] + f32(0.5)), max(step, f32(1))
    ends = (centre + f32([-radius, radius]) * stretch).astype(float)
    first, end = np.hsplit((ends + 0.5).astype(np.intp).clip(0, src), 2)
    index = first + np.arange((end - first).max())
    weight = np.where(index < end, function((index - centre.astype(float) + 0.5) / float(stretch)), 0)
    return index, weight / weight.cumsum(1)[:, -1:]


def float_antialias(image: Array, size: Size, kernel: str) -> Array:
    """The manual's formula for a torch method on any dtype but uint8."""
    with np.errstate(all="ignore"):
        image = image.astype(f32)
        for axis in (1, 0):
            if image.shape[axis] == size[axis]:
                continue
            indices, weights = _float_window(image.shape[axis], size[axis], kernel)
            weighs = weights != 0
            counts = (weighs.cumsum(1) > 0) & (weighs[:, ::-1].cumsum(1)[:, ::-1] > 0)  # from the first to the last
            shape, total = (-1,) + (1,) * (2 - axis), f32(0)
            for index, weight, counted in zip(indices.T, weights.astype(f32).T, counts.T):
                product = image.take(index, axis, mode="clip") * weight.reshape(shape)
                total = total + np.where(counted.reshape(shape), product, f32(0))
            image = total
    return image


def gives_floats(method: str, dtype: Any) -> bool:
    return method == "linear" or (method.startswith("torch") and dtype != np.uint8)


METHODS: dict[str, Callable[[Array, Size], Array]] = {
    "opencv-linear": cv_linear,
    "opencv-area": cv_area,
    "opencv-nearest": cv_nearest,
    "pillow-nearest": pil_nearest,
    **{f"pillow-{name}": partial(pil_resize, kernel=name, may_go_down_first=True) for name in _KERNELS},
    **{f"pillow12-{name}": partial(pil_resize, kernel=name, may_go_down_first=False) for name in _KERNELS},
    **{f"torch-{name}": partial(torch_antialias, kernel=name) for name in ("bilinear", "bicubic", "lanczos")},
    "linear": float_bilinear,
    "fast-linear": fast_linear,
}


# Colour


class Matrix(NamedTuple):
    """The black level, and five gains in units of 2**-20."""

    black: int
    y: int
    rv: int
    gu: int
    gv: int
    bu: int


OPENCV_601 = Matrix(16, 1220542, 1673527, -409993, -852492, 2116026)
KR_KB = {"bt601": ("0.299", "0.114"), "bt709": ("0.2126", "0.0722"), "bt2020": ("0.2627", "0.0593")}


def yuv_matrix(standard: str, full_range: bool) -> Matrix:
    """The constants of BT.601, BT.709 or BT.2020 (non-constant luminance), rounded once; or OpenCV's."""
    if (standard, full_range) == ("bt601", False):
        return OPENCV_601
    kr, kb = map(Fraction, KR_KB[standard])
    luma, chroma = (1, 1) if full_range else (Fraction(255, 219), Fraction(255, 224))
    rv, bu, kg = 2 * (1 - kr) * chroma, 2 * (1 - kb) * chroma, 1 - kr - kb
    gains = luma, rv, -bu * kb / kg, -rv * kr / kg, bu
    return Matrix(0 if full_range else 16, *(round(gain * 2**20) for gain in gains))


def yuv_to_rgb(y: Array, u: Array, v: Array, m: Matrix = OPENCV_601) -> Array:
    """Three uint8 planes of one shape to RGB."""
    luma = np.maximum(y.astype(np.int32) - m.black, 0) * m.y + 2**19
    u, v = u.astype(np.int32) - 128, v.astype(np.int32) - 128
    return np.stack([_bytes((luma + chroma) >> 20) for chroma in (m.rv * v, m.gu * u + m.gv * v, m.bu * u)], -1)


def as_bytes(samples: Array, bits: int) -> Array:
    if bits == 8:
        return samples
    return np.minimum((samples.astype(np.int64) + 2 ** (bits - 9)) >> (bits - 8), 255).astype(np.uint8)


def at_full_size(y: Array, u: Array, v: Array) -> tuple[Array, Array, Array]:
    """Chroma of any subsampling is repeated."""
    rows, columns = (np.arange(n) // (1 if n == chroma else 2) for n, chroma in zip(y.shape, u.shape))
    return y, u[rows][:, columns], v[rows][:, columns]


def decoded(y: Array, u: Array, v: Array, m: Matrix = OPENCV_601) -> Array:
    return yuv_to_rgb(*at_full_size(y, u, v), m)


# Geometry


class Undecoded(NamedTuple):
    """A view of a Yuv: each pixel's Y, U and V, and which of R, G and B it shows."""

    samples: Array
    matrix: Matrix = OPENCV_601
    colours: Sequence[int] = (0, 1, 2)

    def decoded(self) -> Array:
        return yuv_to_rgb(*self.samples.transpose(2, 0, 1), self.matrix)[..., self.colours]

    def cut_out(self, box: Sequence[int]) -> Undecoded | None:
        """None if the box reaches outside."""
        samples, inside = cut_out(self.samples, box, 0)
        return self._replace(samples=samples) if inside.all() else None


def place(resize: Any, source: Size) -> tuple[int, int, int, int]:
    """The manual's table of fits."""
    if not isinstance(resize.fit, str):
        return resize.fit
    (h, w), (height, width) = source, resize.size
    if resize.fit == "stretch":
        scaled = height, width
    elif resize.fit == "pad":
        scaled = tuple(max(round(n * min(height / h, width / w)), 1) for n in source)
    elif resize.edge:
        scaled = tuple(resize.edge * n // min(source) for n in source)
    else:
        scaled = (height, w * height // h) if height * w >= width * h else (h * width // w, width)
    start = {"center": int, "center-even": round, "top-left": lambda half: 0}[resize.anchor]
    y, x = (start((n - s) / 2) for n, s in zip(resize.size, scaled))
    return x, y, x + scaled[1], y + scaled[0]


def cut_out(image: Array, box: Sequence[int], fill: Any) -> tuple[Array, Array]:
    """A box (x0, y0, x1, y1) of an image, with `fill` for what lies outside; and where it lies inside."""
    y, x = np.ix_(np.arange(box[1], box[3]), np.arange(box[0], box[2]))
    inside = ((y >= 0) & (y < image.shape[0]) & (x >= 0) & (x < image.shape[1]))[..., None]
    taken = image[y.clip(0, image.shape[0] - 1), x.clip(0, image.shape[1] - 1)]
    with np.errstate(over="ignore"):
        return np.where(inside, taken, np.asarray(fill).astype(image.dtype)), inside


def resized(image: Array, resize: Any, fill: Any = 0, undecoded: Undecoded | None = None) -> tuple[Array, Array]:
    """The canvas, and where the image lies on it. `undecoded` is the same image, if all of it comes from a Yuv."""
    x0, y0, x1, y1 = place(resize, image.shape[:2])
    size = y1 - y0, x1 - x0
    if undecoded and resize.method == "fast-linear" and size[0] * size[1] < image.shape[0] * image.shape[1]:
        scaled = undecoded._replace(samples=fast_linear(undecoded.samples, size)).decoded()
    else:
        scaled = METHODS[resize.method](image, size)
    return cut_out(scaled, (-x0, -y0, resize.size[1] - x0, resize.size[0] - y0), fill)
