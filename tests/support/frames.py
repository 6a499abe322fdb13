"""Random frames on their way through decoding, `resize` and `boxes`, between guard pages. A seed names a job."""

import random

import numpy as np

import restride as rs

from . import jobs, oracle, warp_oracle
from .formula import expected
from .jobs import MOVED, WRITTEN, check_conversion, draw_layout, draw_quant, draw_steps, draw_values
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
        if r.random() < 0.1:  # mostly fill
            start = r.randint(-150, n + 20)
            return start, start + r.randint(100, 300)
        start = r.randint(-n // 2 - 2, n + 1) if r.random() < 0.3 else r.randrange(n)
        return start, start + (r.randint(1, n + 3) if r.random() < 0.3 else r.randint(1, max(n - start, 1)))

    spans = [(span(size[1]), span(size[0])) for _ in range(r.choice([0, 1, 1, 2, 5]))]
    return [(x0, y0, x0 if r.random() < 0.05 else x1, y1) for (x0, x1), (y0, y1) in spans]


def draw_pixels(r, shape, dtype):
    """Often black and white, which makes filters overshoot."""
    pixels = draw_values(r, shape, dtype)
    return (pixels > 127) * np.uint8(255) if dtype == "uint8" and r.random() < 0.3 else pixels


def check_frames(r, src, images, resize, boxes=None, warp=None, gray=None, undecoded=None):
    """Converts `src`, whose values are `images` in NHWC order, with random steps, borders and layout.

    For a list of sources, `images` is a list of arrays in HWC order. `undecoded` has an entry for each image,
    which is None unless that is a Yuv.
    """
    sample = images[0]
    channels, src_dtype = sample.shape[2], sample.dtype
    letters = r.choice(["NCHW", "NCHW", "NHWC", "NHWC", "".join(r.sample("NHWC", 4))])
    pad = {a: (r.randint(0, 2), r.randint(0, 3)) for a in r.sample("NHWC", r.choice([0, 0, 0, 0, 1, 2]))}
    fill = r.choice(
        [None, r.randint(0, 1), [r.randint(0, 1 if src_dtype.kind == "b" else 99) for _ in range(channels)]]
    )
    fill = 1 if "C" in pad and fill else fill
    canvas_dtype = np.dtype("float32") if resize and oracle.gives_floats(resize.method, src_dtype) else src_dtype
    dtype, steps = canvas_dtype, {}
    if src_dtype.name in WRITTEN and r.random() < 0.6:
        dtype = r.choice(WRITTEN)
        steps = draw_steps(r, src_dtype, dtype, {} if "C" in pad else {"C": channels})
    outside = fill if fill is not None else steps["dequantize"].zero_point if "dequantize" in steps else 0

    images = warp_oracle.warped(images, warp, outside) if warp else images
    size = resize.size if resize else images.shape[1:3] if warp else sample.shape[:2]
    x = np.zeros((len(images if boxes is None else boxes), *size, channels), canvas_dtype)
    inside = np.ones(x.shape, bool)
    for k in range(len(x)):
        if boxes is not None and boxes[k][0] == boxes[k][2]:
            x[k], inside[k] = fill or 0, False
            continue
        part = images[k] if boxes is None else oracle.cut_out(sample, boxes[k], outside)[0]
        planes = undecoded and (undecoded[k] if boxes is None else undecoded[0].cut_out(boxes[k]))
        x[k], inside[k] = oracle.resized(part, resize, fill or 0, planes) if resize else (part, True)

    widths, order = [pad.get(a, (0, 0)) for a in "NHWC"], [*map("NHWC".index, letters)]
    x = np.where(np.pad(np.ones(x.shape, bool), widths), np.pad(x, widths), np.array(fill or 0, x.dtype))
    if "quantize" in steps and r.random() < 0.4:
        steps["quantize"] = draw_quant(r, dtype, {a: n for a, n in zip("NHWC", x.shape) if n})
    wanted = expected(x, dtype, "NHWC", **steps)
    if fill is None:
        quant = steps.get("quantize", rs.Quant(1))
        zero = np.array(quant.zero_point, dtype).reshape([-1 if a == quant.axis else 1 for a in "NHWC"])
        wanted = np.where(np.pad(inside, widths), wanted, zero)
    options = {"pad": pad or None, "fill": fill, "boxes": boxes, "resize": resize, "warp": warp, "gray": gray}
    check_conversion(r, src, src_dtype, letters, wanted.transpose(order), steps, **options)


def check_resize(seed, elements=20000, method=None):
    r = random.Random(seed)
    method = method or r.choice([*oracle.METHODS, *["opencv-linear"] * 4, "opencv-area"])
    dtype = r.choice(MOVED if "nearest" in method else [*WRITTEN, "float64"] if method == "linear" else ["uint8"])
    if method.startswith("torch") and r.random() < 0.5:
        dtype = r.choice([*WRITTEN, "float64"])
    channels, batch = r.choice([1, 1, 2, 3, 3, 3, 3, 4, 4, 5, 19]), r.choice([1, 1, 1, 2])
    size, resize = draw_geometry(r, method, max(int((elements / channels) ** 0.5), 50))
    boxes = draw_boxes(r, size) if batch == 1 and resize.fit != "crop" and r.random() < 0.3 else None
    letters = r.choice(["NHWC", "NHWC", "NHWC", "NCHW", "".join(r.sample("NHWC", 4))])
    shape = [(batch, *size, channels)["NHWC".index(a)] for a in letters]
    layout = draw_layout(r, shape, dtype, letters, source=True)
    src = Guarded(SOURCES, layout, r.random() < 0.5, draw_pixels(r, shape, dtype))
    check_frames(r, src.tensor, src.values().transpose([*map(letters.index, "NHWC")]), resize, boxes)


FORMATS = ["NV12", "NV21", "I420", "YV12", "YUYV", "UYVY", "P010", "I010"]
BITS = {"P010": 16, "I010": 10}


def stored_planes(format, size):
    """The rows of each plane in the buffer, and the bytes of one."""
    (h, w), half, item = size, (size[1] + 1) // 2, 2 if format in BITS else 1
    if format in ("YUYV", "UYVY"):
        return [(h, 4 * half)]
    chroma = [2 * half] if format[0] in "NP" else [half, half]
    return [(h, w * item), *(((h + 1) // 2, samples * item) for samples in chroma)]


def plane_layouts(format, size, pitch=None, padded_height=None, offsets=None):
    """The layouts of Y, U and V in one buffer, as the manual describes each format."""
    stored, item, rows = stored_planes(format, size), 2 if format in BITS else 1, padded_height or size[0]
    if not isinstance(pitch, (list, tuple)):
        pitch = pitch or stored[0][1]
        pairs = pitch + -pitch % (2 * item)
        pitch = [pitch, pairs] if len(stored) == 2 else [pitch, pairs // 2, pairs // 2]
    if offsets is None:
        offsets = [0, rows * pitch[0], rows * pitch[0] + (rows + 1) // 2 * pitch[-1 if len(stored) < 3 else 1]]
    if len(stored) == 1:  # each is its plane, its first sample there, and the samples to its next
        places = [(0, format.index(letter), 2 if letter == "Y" else 4) for letter in "YUV"]
    else:
        chroma = [(1, 0, 2), (1, 1, 2)] if len(stored) == 2 else [(1, 0, 1), (2, 0, 1)]
        places = [(0, 0, 1), *chroma[:: -1 if format in ("NV21", "YV12") else 1]]
    shapes = [size, *[(stored[-1][0], (size[1] + 1) // 2)] * 2]
    return [
        rs.Layout(shape, f"u{item}", strides=(pitch[k], apart * item), offset=offsets[k] + first * item)
        for shape, (k, first, apart) in zip(shapes, places)
    ]


def draw_samples(rng, shape, bits):
    """A few are beyond what `bits` can hold."""
    samples = rng.integers(0, 2**bits, shape)
    return samples if bits == 8 else np.where(rng.random(shape) < 0.02, rng.integers(0, 2**16, shape), samples)


def draw_planes(r, rng, size, **colour):
    bits = r.choice([8, 8, r.randint(9, 16)])
    chroma = tuple(r.choice([n, (n + 1) // 2]) for n in size)
    planes = []
    for arena, shape in zip((SOURCES, *CHROMA), (size, chroma, chroma)):
        layout = draw_layout(r, shape, "uint8" if bits == 8 else "uint16", source=True)
        planes.append(Guarded(arena, layout, r.random() < 0.5, draw_samples(rng, shape, bits)))
    frame = rs.Yuv.from_planes(*(plane.tensor for plane in planes), bits=bits, **colour)
    return frame, [oracle.as_bytes(plane.values(), bits) for plane in planes]


def draw_alternating(r, rng, size, **colour):
    """U and V take turns in one buffer: in either order, at any distance, and perhaps backwards."""
    bits = r.choice([8, 8, r.randint(9, 16)])
    dtype, chroma = "uint8" if bits == 8 else "uint16", [r.choice([n, (n + 1) // 2]) for n in size]
    luma = Guarded(SOURCES, draw_layout(r, size, dtype, source=True), r.random() < 0.5, draw_samples(rng, size, bits))
    shape = (*chroma, r.choice([2, 2, 3, 4, 9]))
    both = Guarded(CHROMA[0], rs.Layout(shape, dtype), r.random() < 0.5, draw_samples(rng, shape, bits)).tensor.numpy()
    both = both[:: r.choice([1, 1, -1]), :: r.choice([1, 1, -1])]
    u, v = (both[..., k] for k in r.sample(range(shape[2]), 2))
    frame = rs.Yuv.from_planes(luma.tensor, u, v, bits=bits, **colour)
    return frame, [oracle.as_bytes(plane, bits) for plane in (luma.values(), u, v)]


def draw_padding(r, format, size):
    stored = stored_planes(format, size)
    pitches = [row + r.choice([0, r.randint(0, 70)]) for _, row in stored]
    if r.random() < 0.7:
        return {"pitch": r.choice([None, pitches[0], pitches]), "padded_height": r.choice([None, size[0] + 3])}
    offsets, end = [0] * len(stored), r.choice([0, 0, 5])
    for k in r.sample(range(len(stored)), len(stored)):
        offsets[k], end = end, end + stored[k][0] * pitches[k] + r.randint(0, 9)
    return {"pitch": pitches, "offsets": offsets}


def draw_buffer(r, rng, size, **colour):
    format = r.choice(FORMATS)
    padding, bits = draw_padding(r, format, size), BITS.get(format, 8)
    layouts = plane_layouts(format, size, **padding)
    memory, _ = SOURCES.take(max(layout.span for layout in layouts), r.random() < 0.7)
    memory[:] = rng.integers(0, 256, len(memory), np.uint8)
    for layout in layouts if bits == 10 else []:
        rs.Tensor(memory, layout).numpy()[:] = draw_samples(rng, layout.shape, bits)
    planes = [oracle.as_bytes(read(memory, layout), bits) for layout in layouts]
    return rs.Yuv(memory, format, size, **padding, **colour), planes


def draw_frame(r, size, **colour):
    """A Yuv of any format, depth and turn that touches a guard page; and three planes of bytes that decode alike."""
    rng, turns = np.random.default_rng(r.getrandbits(32)), r.choice([0, 0, 0, 1, 2, 3])
    draw = r.choices([draw_planes, draw_alternating, draw_buffer], [2, 2, 6])[0]
    frame, planes = draw(r, rng, size[::-1] if turns % 2 else size, **colour)
    if not turns:
        return frame, planes
    return frame.rot90(turns), [np.rot90(plane, turns) for plane in oracle.at_full_size(*planes)]


def draw_undecoded_view(r, size):
    """A Yuv that may be cut and flipped, and its samples."""
    margins = [(r.choice([0, 0, 1, 2, 5]), r.choice([0, 0, 1, 4])) for _ in size]
    colour = {"matrix": r.choice(["bt601", "bt709", "bt2020"]), "full_range": r.random() < 0.3}
    frame, planes = draw_frame(r, tuple(n + sum(margin) for n, margin in zip(size, margins)), **colour)
    samples, colours = np.dstack(oracle.at_full_size(*planes)), range(3)
    window = (
        *(slice(before, before + n) for n, (before, _) in zip(size, margins)),
        slice(r.choice([0] * 9 + [1, 2]), 3),
    )
    flips = tuple(slice(None, None, r.choice([1, 1, -1])) for _ in range(3))
    for index in r.sample([window, flips], 2):
        frame, samples, colours = frame[index], samples[index[:2]], colours[index[2]]
    return frame, oracle.Undecoded(samples, oracle.yuv_matrix(*colour.values()), list(colours))


def draw_view(r, size):
    """The same, and its pixels."""
    frame, undecoded = draw_undecoded_view(r, size)
    return frame, undecoded.decoded()


def check_yuv(seed, elements=20000, method=None):
    r = random.Random(seed)
    method = method or r.choice([*oracle.METHODS, *["opencv-linear"] * 8])
    size, resize = draw_geometry(r, method, max(int((elements / 3) ** 0.5), 50) * r.choice([1, 1, 2]))
    frame, undecoded = draw_undecoded_view(r, size)
    resize = None if r.random() < 0.25 else resize
    boxes = draw_boxes(r, size) if resize and resize.fit != "crop" and r.random() < 0.3 else None
    check_frames(r, frame, undecoded.decoded()[None], resize, boxes, undecoded=[undecoded])


def draw_listed_source(r, size, dtype, channels):
    """One of any kind and layout, its pixels, and a Yuv's samples. It is a copy, since the next one uses its arena."""
    if (dtype, channels) == ("uint8", 3) and r.random() < 0.3:
        rng = np.random.default_rng(r.getrandbits(32))
        chroma = [(n + 1) // 2 for n in size]
        planes = [rng.integers(0, 256, shape, np.uint8) for shape in (size, chroma, chroma)]
        return (
            rs.Yuv.from_planes(*planes),
            oracle.decoded(*planes),
            oracle.Undecoded(np.dstack(oracle.at_full_size(*planes))),
        )
    letters = r.choice(["HWC", "HWC", "".join(r.sample("HWC", 3))])
    shape = [(*size, channels)["HWC".index(a)] for a in letters]
    src = Guarded(SOURCES, draw_layout(r, shape, dtype, letters, source=True), True, draw_pixels(r, shape, dtype))
    return (
        rs.Tensor(src.tensor.raw.copy(), src.tensor.layout),
        src.values().transpose([*map(letters.index, "HWC")]),
        None,
    )


def check_list(seed, elements=20000):
    r = random.Random(seed)
    method = r.choice([*oracle.METHODS, *["opencv-linear"] * 4])
    dtype = r.choice(WRITTEN) if "nearest" in method or method == "linear" else "uint8"
    if method.startswith("torch") and r.random() < 0.5:
        dtype = r.choice(WRITTEN)
    channels, longest = r.choice([1, 3, 3, 3, 4, 7]), max(int((elements / 9) ** 0.5), 50)
    size, resize = draw_geometry(r, method, longest)
    resize = None if r.random() < 0.2 else resize
    sizes = [size] * r.choice([1, 2, 3, 6])
    if resize and resize.fit != "crop":
        sizes = [r.choice([size, resize.size, (r.randint(1, longest), r.randint(1, longest))]) for _ in sizes]
    sources, images, undecoded = zip(*[draw_listed_source(r, size, dtype, channels) for size in sizes])
    check_frames(r, r.choice([list, tuple])(sources), images, resize, undecoded=undecoded)


CHECKS = {**jobs.CHECKS, "resize": check_resize, "yuv": check_yuv, "list": check_list}
