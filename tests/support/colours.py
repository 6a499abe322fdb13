"""Random jobs that read gray, encode a frame or repack one, between guard pages. A seed names a job."""

import random
from functools import partial

import numpy as np

import restride as rs

from . import colour_oracle, oracle
from .frames import (
    BITS,
    CHROMA,
    FORMATS,
    check_frames,
    draw_boxes,
    draw_geometry,
    draw_listed_source,
    draw_padding,
    draw_pixels,
    draw_view,
    plane_layouts,
)
from .jobs import draw_layout
from .memory import RESULTS, SOURCES, Arena, Guarded, assert_same
from .warps import draw_side, draw_warp

WRITTEN_FORMATS = [format for format in FORMATS if format not in BITS]
SOURCE_ARENAS, RESULT_ARENAS = (SOURCES, *CHROMA), (RESULTS, Arena(), Arena())


def draw_colour(r):
    return {"matrix": r.choice(list(colour_oracle.KR_KB)), "full_range": r.random() < 0.4}


def draw_image(r, shape, dtype="uint8"):
    """A Tensor of a shape in NHWC order, and its values. Half are as images usually lie: RGB, BGR, or with alpha."""
    if r.random() < 0.5 and shape[3] == 3:
        item, pixel, order = np.dtype(dtype).itemsize, r.choice([3, 3, 4]), r.choice([1, -1])
        pitch = shape[2] * pixel + r.choice([0, 0, 5])
        strides = [item * step for step in (shape[1] * pitch, pitch, pixel, order)]
        letters, layout = "NHWC", rs.Layout(shape, dtype, "NHWC", strides=strides, offset=item * (1 - order))
    else:
        letters = r.choice(["NHWC", "NCHW", "NCHW", "".join(r.sample("NHWC", 4))])
        layout = draw_layout(r, [shape["NHWC".index(a)] for a in letters], dtype, letters, source=True)
    src = Guarded(SOURCES, layout, r.random() < 0.5, draw_pixels(r, layout.shape, dtype))
    return src.tensor, src.values().transpose([*map(letters.index, "NHWC")])


def draw_change(r, longest, batch):
    """A source's size, and the resize or the warp that it gets, if any."""
    size, resize = draw_geometry(r, r.choice([*oracle.METHODS, *["opencv-linear"] * 4]), longest)
    kind = r.choice(["resize", "resize", "warp", "none", "none"])
    if kind == "resize":
        return size, resize, None
    size = draw_side(r, longest), draw_side(r, 3 * longest)
    return size, None, draw_warp(r, size, longest, batch) if kind == "warp" else None


def check_gray(seed, elements=20000):
    r = random.Random(seed)
    method, kind = r.choice(list(colour_oracle.GRAYS)), r.choice(["image", "image", "yuv", "luma", "list"])
    batch = r.choice([1, 1, 1, 2]) if kind == "image" else 1
    size, resize, warp = draw_change(r, max(int((elements / 3) ** 0.5), 50), batch == 1)
    if kind == "list" and warp is None:
        src, images, _ = zip(*[draw_listed_source(r, size, "uint8", 3) for _ in range(r.randint(1, 3))])
        return check_frames(r, src, [colour_oracle.gray(image, method) for image in images], resize, gray=method)
    if kind in ("image", "list"):
        src, images = draw_image(r, (batch, *size, 3))
    else:
        src, rgb = draw_view(r, size)
        while rgb.shape[2] != 3:
            src, rgb = draw_view(r, size)
        images = rgb[None]
    method = "luma" if kind == "luma" else method
    grays = (
        colour_oracle.luma(src.luma, src.full_range, src.bits)[None]
        if kind == "luma"
        else colour_oracle.gray(images, method)
    )
    boxes = draw_boxes(r, size) if resize and batch == 1 and resize.fit != "crop" and r.random() < 0.3 else None
    return check_frames(r, src, grays, resize, boxes, warp, gray=method)


class GuardedFrame:
    """A frame of bytes in any arrangement, or a slice of it that has its own chroma. It starts as noise."""

    def __init__(self, r, arenas, size, shared, colour):
        self.shared, self.colour, self.arounds = shared, colour, []
        before = [step * r.choice([0, 0, 1, 3]) for step in shared]
        after = [0 if n % step else r.choice([0, 0, 1, 2, 5]) for n, step in zip(size, shared)]
        whole = tuple(map(sum, zip(before, size, after)))
        formats = [f for f in WRITTEN_FORMATS if shared == ((1, 2) if f in ("YUYV", "UYVY") else (2, 2))]
        if formats and r.random() < 0.7:
            frame, planes = self._in_one_buffer(r, arenas[0], r.choice(formats), whole)
        else:
            planes = self._apart(r, arenas, whole)
            frame = rs.Yuv.from_planes(*planes, **colour)
        self.frame = frame[before[0] : before[0] + size[0], before[1] : before[1] + size[1]]
        self.planes = [
            plane[tuple(slice(b // step, -(-(b + n) // step)) for b, n, step in zip(before, size, steps))]
            for plane, steps in zip(planes, ((1, 1), shared, shared))
        ]

    def _take(self, r, arena, layouts):
        memory, around = arena.take(max(layout.span for layout in layouts), r.random() < 0.6)
        self.arounds.append(around)
        return memory, [np.ndarray(x.shape, np.uint8, memory, x.offset, x.strides) for x in layouts]

    def _in_one_buffer(self, r, arena, format, size):
        padding = draw_padding(r, format, size)
        memory, planes = self._take(r, arena, plane_layouts(format, size, **padding))
        return rs.Yuv(memory, format, size, **padding, **self.colour), planes

    def _apart(self, r, arenas, size):
        """Planes with any strides; or U and V by turns, in either order and at any distance."""

        def plane(arena, shape):
            layout = draw_layout(r, shape, "uint8") if len(shape) == 2 and r.random() < 0.5 else rs.Layout(shape, "u1")
            return self._take(r, arena, [layout])[1][0]

        chroma = [-(-n // step) for n, step in zip(size, self.shared)]
        if r.random() < 0.5:
            return [*map(plane, arenas, (size, chroma, chroma))]
        both = plane(arenas[1], (*chroma, r.choice([2, 2, 2, 3, 4])))
        return [plane(arenas[0], size), *(both[..., k] for k in r.sample(range(both.shape[2]), 2))]

    def check(self, call, wanted):
        """`call` must write these planes, and no other byte."""
        before = [around.copy() for around in self.arounds]
        assert call(out=self.frame) is self.frame
        for plane, samples in zip(self.planes, wanted):
            assert_same(plane, samples)
        after = [around.copy() for around in self.arounds]
        for around, old in zip(self.arounds, before):
            around[:] = old
        for plane, samples in zip(self.planes, wanted):
            plane[...] = samples
        assert all(map(np.array_equal, self.arounds, after)), "a byte that is no sample has changed"


def draw_sharing(r):
    """How many rows and columns share their chroma."""
    return r.choice([(2, 2)] * 4 + [(1, 2)] * 2 + [(2, 1), (1, 1)])


def draw_steps(r, dtype, size):
    """Steps that leave a picture of bytes. A scale for each row or column makes the border vary too."""
    if dtype == "uint8" and r.random() < 0.7:
        return {}
    steps = {"denormalize": rs.Norm([r.uniform(0, 99) for _ in range(3)], r.uniform(0.5, 2))}
    if r.random() < 0.3:
        side = r.randrange(2)
        points = [r.randint(0, 50) for _ in range(size[side])]
        steps["quantize"] = rs.Quant([r.uniform(0.7, 2) for _ in points], points, "HW"[side])
    return steps


def check_encode(seed, elements=20000):
    """The frame must hold the samples of the image that `convert` gives as an array."""
    r = random.Random(seed)
    size, resize, warp = draw_change(r, max(int((elements / 3) ** 0.5), 50), False)
    takes_any = not warp and (not resize or "nearest" in resize.method or resize.method == "linear")
    dtype = r.choice(["uint8", "uint8", "float32", "float16", "int16"]) if takes_any else "uint8"
    src = draw_view(r, size)[0] if dtype == "uint8" and r.random() < 0.3 else None
    src = draw_image(r, (1, *size, r.choice([3] * 15 + [1])), dtype)[0] if src is None else src
    channels = src.shape[2] if isinstance(src, rs.Yuv) else src.shape[src.layout.axes.index("C")]
    pad = {a: (r.randint(0, 3), r.randint(0, 3)) for a in r.sample("HW", r.choice([0, 0, 0, 1, 2]))}
    size = resize.size if resize else warp.size if warp else size
    size = tuple(n + sum(pad.get(a, ())) for n, a in zip(size, "HW"))
    options = {"resize": resize, "fill": r.choice([None, 7, (9, 99, 200)]), "pad": pad}
    if channels == 3:
        options.update(draw_steps(r, dtype, size))
    else:
        pad["C"] = r.choice([(0, 3 - channels), (3 - channels, 0)])
    rgb = rs.convert(src, "->HWC", dtype="uint8", warp=warp, **options)
    colour = draw_colour(r)
    if isinstance(src, rs.Yuv) and resize and resize.method == "fast-linear":
        colour["full_range"] = not src.full_range  # or else the planes might be resized, and no image made
    out = GuardedFrame(r, RESULT_ARENAS, size, draw_sharing(r), colour)
    wanted = colour_oracle.samples(rgb, out.shared, **out.colour)
    if r.random() < 0.7:
        return out.check(partial(rs.convert, src, warp=warp, **options), wanted)
    converter = rs.Converter(**options)
    converter(src, warp=warp, out=rs.Yuv.from_planes(*np.empty((3, *size), np.uint8)))
    return out.check(partial(converter, src, warp=warp), wanted)


def check_planes(seed, elements=20000):
    """Between frames of one matrix and range, "fast-linear" must give what it gives for each plane as an image."""
    r = random.Random(seed)
    longest, colour = max(int(elements**0.5), 50) // 2, draw_colour(r)
    size, canvas = ((2 * r.randint(1, longest), 2 * r.randint(1, 2 * longest)) for _ in range(2))
    corner = [2 * r.choice([0, 0, r.randint(-n // 2, n // 2)]) for n in canvas]
    scaled = [r.choice([n, n, 2 * r.randint(1, n)]) for n in canvas]
    pad = {a: (2 * r.choice([0, 0, 0, 1]), 2 * r.choice([0, 0, 0, 2])) for a in "HW"}
    fill, turns = r.choice([None, 77, (9, 99, 200)]), r.choice([0, 0, 1, 2])
    src = GuardedFrame(r, SOURCE_ARENAS, size, draw_sharing(r), colour)
    for plane in src.planes:
        plane[...] = draw_pixels(r, plane.shape, "uint8")
    out = GuardedFrame(r, RESULT_ARENAS, [n + sum(pad[a]) for n, a in zip(canvas, "HW")], draw_sharing(r), colour)

    def options(steps):
        (h, w), (y, x), (down, across) = (np.array(pair) // steps for pair in (canvas, corner, scaled))
        resize = rs.Resize((h, w), "fast-linear", fit=(x, y, x + across, y + down))
        return {"resize": resize, "pad": {a: np.array(pad[a]) // step for a, step in zip("HW", steps)}}

    border = colour_oracle.samples(np.full((1, 1, 3), fill or 0), (1, 1), **colour)
    wanted = [
        rs.convert(np.rot90(plane, turns), "HW", fill=sample.item(), **options(steps))
        for plane, sample, steps in zip(src.planes, border, ((1, 1), out.shared, out.shared))
    ]
    out.check(partial(rs.Converter(fill=fill, **options((1, 1))), src.frame.rot90(turns)), wanted)


def check_repack(seed, elements=20000):
    r = random.Random(seed)
    longest = max(int(elements**0.5), 50)
    size = (
        (r.randint(1, 3), r.randint(4000, 9000))
        if r.random() < 0.05
        else (draw_side(r, longest), draw_side(r, 2 * longest))
    )
    shared, colour = draw_sharing(r), draw_colour(r)
    src, out = (GuardedFrame(r, arenas, size, shared, colour) for arenas in (SOURCE_ARENAS, RESULT_ARENAS))
    for plane in src.planes:
        plane[...] = draw_pixels(r, plane.shape, "uint8")
    out.check(partial(rs.copy, src.frame), src.planes)


CHECKS = {"gray": check_gray, "encode": check_encode, "planes": check_planes, "repack": check_repack}
