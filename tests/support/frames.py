"""Random frames on their way through decoding, `resize` and `boxes`, between guard pages. A seed names a job."""

import random

import numpy as np

import restride as rs

from . import jobs, oracle
from .formula import expected
from .jobs import MOVED, WRITTEN, check_call, draw_layout, draw_quant, draw_steps, draw_values
from .memory import SOURCES, Arena, Guarded, read

CHROMA = Arena(), Arena()


def draw_sides(r, longest):
    """A source's length and a scaled one: whole ratios, odd ones, single pixels, up and down."""
    short = r.choice([1, 2, 3, r.randint(1, 20), r.randint(1, longest), r.randint(1, longest)])
    whole = r.choice([1, 2, 2, 3, 4, 5, 6, 7, 49])
    long = r.choice([short * whole, short * whole, short + 1, r.randint(short, longest)])
    if long > longest:
        short = max(longest // whole, 1)
        long = short * whole
    return (long, short) if r.random() < 0.7 else (short, long)


def draw_geometry(r, method, longest):
    """A source's size, and a Resize for it."""
    (h, height), (w, width) = draw_sides(r, longest), draw_sides(r, longest)
    if r.random() < 0.2:
        ratio = r.choice([1, 2, 2, 3, 4])
        h, w = h - h % -ratio, w - w % -ratio
        height, width = h // ratio, w // ratio
    fit, edge = r.choice(["stretch"] * 4 + ["pad", "pad", "crop", "box"]), None
    if fit == "crop" and max(h, w) > 4 * min(h, w):
        fit = "pad"
    if fit == "crop" and r.random() < 0.5:
        edge = r.randint(1, min(height, width) + 9)
    if fit == "box":
        x, y = r.randint(-width - 1, width), r.randint(-height // 2, height)
        fit = (x, y, x + r.randint(1, 2 * width), y + r.randint(1, 2 * height))
    anchor = r.choice(["center", "center-even", "top-left"])
    return (h, w), rs.Resize((height, width), method, fit=fit, edge=edge, anchor=anchor)


def draw_boxes(r, size):
    def span(n):
        start = r.randint(-n // 2 - 2, n + 1) if r.random() < 0.3 else r.randrange(n)
        return start, start + (r.randint(1, n + 3) if r.random() < 0.3 else r.randint(1, max(n - start, 1)))

    spans = [(span(size[1]), span(size[0])) for _ in range(r.choice([0, 1, 1, 2, 5]))]
    return [(x0, y0, x1, y1) for (x0, x1), (y0, y1) in spans]


def draw_pixels(r, shape, dtype):
    """Often black and white, which makes filters overshoot."""
    pixels = draw_values(r, shape, dtype)
    return (pixels > 127) * np.uint8(255) if dtype == "uint8" and r.random() < 0.3 else pixels


def check_frames(r, src, images, resize, boxes=None):
    """Converts `src`, whose values are `images` in NHWC order, with random steps, borders and layout."""
    count, channels = len(images) if boxes is None else len(boxes), images.shape[3]
    letters = r.choice(["NCHW", "NCHW", "NHWC", "NHWC", "".join(r.sample("NHWC", 4))])
    pad = {a: (r.randint(0, 2), r.randint(0, 3)) for a in r.sample("NHWC", r.choice([0, 0, 0, 0, 1, 2]))}
    fill = r.choice([None, r.randint(0, 1), [r.randint(0, 1 if images.dtype == bool else 99) for _ in range(channels)]])
    fill = 1 if "C" in pad and fill else fill
    parts = images if boxes is None else [oracle.cut_out(images[0], box, fill or 0)[0] for box in boxes]
    canvas_dtype = "float32" if resize and resize.method == "linear" else images.dtype
    x = np.zeros((count, *(resize.size if resize else images.shape[1:3]), channels), canvas_dtype)
    inside = np.ones(x.shape, bool)
    for k, part in enumerate(parts):
        x[k], inside[k] = oracle.resized(part, resize, fill or 0) if resize else (part, True)

    dtype, steps = x.dtype, {}
    if images.dtype.name in WRITTEN and r.random() < 0.6:
        dtype = r.choice(WRITTEN)
        steps = draw_steps(r, images.dtype, dtype, {} if "C" in pad else {"C": channels})
    widths, order = [pad.get(a, (0, 0)) for a in "NHWC"], [*map("NHWC".index, letters)]
    x = np.where(np.pad(np.ones(x.shape, bool), widths), np.pad(x, widths), np.array(fill or 0, x.dtype))
    if "quantize" in steps and r.random() < 0.4:
        steps["quantize"] = draw_quant(r, dtype, {a: n for a, n in zip("NHWC", x.shape) if n})
    wanted = expected(x, dtype, "NHWC", **steps)
    if fill is None:
        quant = steps.get("quantize", rs.Quant(1))
        zero = np.array(quant.zero_point, dtype).reshape([-1 if a == quant.axis else 1 for a in "NHWC"])
        wanted = np.where(np.pad(inside, widths), wanted, zero)

    def call(out):
        options = {"pad": pad or None, "fill": fill, "boxes": boxes, "resize": resize}
        return rs.convert(src, f"->{letters}", dtype=dtype, **steps, **options, out=out)

    check_call(r, call, wanted.transpose(order), letters, True)


def check_resize(seed, elements=20000, method=None):
    r = random.Random(seed)
    method = method or r.choice([*oracle.METHODS, *["opencv-linear"] * 4, "opencv-area"])
    dtype = r.choice(MOVED if "nearest" in method else [*WRITTEN, "float64"] if method == "linear" else ["uint8"])
    channels, batch = r.choice([1, 1, 2, 3, 3, 3, 3, 4, 4, 5, 19]), r.choice([1, 1, 1, 2])
    size, resize = draw_geometry(r, method, max(int((elements / channels) ** 0.5), 50))
    boxes = draw_boxes(r, size) if batch == 1 and resize.fit != "crop" and r.random() < 0.3 else None
    letters = r.choice(["NHWC", "NHWC", "NHWC", "NCHW", "".join(r.sample("NHWC", 4))])
    shape = [(batch, *size, channels)["NHWC".index(a)] for a in letters]
    layout = draw_layout(r, shape, dtype, letters, source=True)
    src = Guarded(SOURCES, layout, r.random() < 0.5, draw_pixels(r, shape, dtype))
    check_frames(r, src.tensor, src.values().transpose([*map(letters.index, "NHWC")]), resize, boxes)


FORMATS = ["NV12", "NV21", "I420", "YV12", "YUYV", "UYVY"]


def plane_layouts(format, size, pitch=None, padded_height=None):
    """The layouts of Y, U and V in one buffer, as the manual describes each format."""
    (h, w), half = size, (size[1] + 1) // 2
    if format in ("YUYV", "UYVY"):
        pitch, places = pitch or 4 * half, [format.index(letter) for letter in "YUV"]
        planes = [(size, (pitch, 2)), ((h, half), (pitch, 4)), ((h, half), (pitch, 4))]
    else:
        pitch, rows = pitch or w, padded_height or h
        even = pitch + pitch % 2
        strides, apart = ((even, 2), 1) if "N" in format else ((even // 2, 1), (rows + 1) // 2 * even // 2)
        places = [0, *[rows * pitch, rows * pitch + apart][:: 1 if format in ("NV12", "I420") else -1]]
        planes = [(size, (pitch, 1)), *[(((h + 1) // 2, half), strides)] * 2]
    return [rs.Layout(shape, "uint8", strides=strides, offset=at) for (shape, strides), at in zip(planes, places)]


def draw_frame(r, size, **colour):
    """A Yuv that touches a guard page, and its three planes."""
    rng = np.random.default_rng(r.getrandbits(32))
    if r.random() < 0.3:
        chroma = r.choice([size, (size[0], (size[1] + 1) // 2), ((size[0] + 1) // 2, (size[1] + 1) // 2)])
        shapes = zip((SOURCES, *CHROMA), (size, chroma, chroma))
        planes = [
            Guarded(arena, draw_layout(r, shape, "uint8", source=True), r.random() < 0.5, rng.integers(0, 256, shape))
            for arena, shape in shapes
        ]
        return rs.Yuv.from_planes(*(plane.tensor for plane in planes), **colour), [plane.values() for plane in planes]
    format = r.choice(FORMATS)
    dense = plane_layouts(format, size)[0].strides[0]
    padding = {"pitch": r.choice([None, dense + r.randint(0, 70)]), "padded_height": r.choice([None, size[0] + 3])}
    layouts = plane_layouts(format, size, **padding)
    memory, _ = SOURCES.take(max(layout.span for layout in layouts), r.random() < 0.7)
    memory[:] = rng.integers(0, 256, len(memory), np.uint8)
    return rs.Yuv(memory, format, size, **padding, **colour), [read(memory, layout) for layout in layouts]


def check_yuv(seed, elements=20000):
    r = random.Random(seed)
    method = r.choice([*oracle.METHODS, *["opencv-linear"] * 8])
    size, resize = draw_geometry(r, method, max(int((elements / 3) ** 0.5), 50))
    margins = [(r.choice([0, 0, 1, 2, 5]), r.choice([0, 0, 1, 4])) for _ in size]
    colour = {"matrix": r.choice(["bt601", "bt709", "bt2020"]), "full_range": r.random() < 0.3}
    frame, planes = draw_frame(r, tuple(n + sum(margin) for n, margin in zip(size, margins)), **colour)
    rgb = oracle.decoded(*planes, oracle.yuv_matrix(*colour.values()))
    window = (
        *(slice(before, before + n) for n, (before, _) in zip(size, margins)),
        slice(r.choice([0] * 9 + [1, 2]), 3),
    )
    flips = tuple(slice(None, None, r.choice([1, 1, -1])) for _ in range(3))
    for index in r.sample([window, flips], 2):
        frame, rgb = frame[index], rgb[index]
    resize = None if r.random() < 0.25 else resize
    boxes = draw_boxes(r, size) if resize and resize.fit != "crop" and r.random() < 0.3 else None
    check_frames(r, frame, rgb[None], resize, boxes)


CHECKS = {**jobs.CHECKS, "resize": check_resize, "yuv": check_yuv}
