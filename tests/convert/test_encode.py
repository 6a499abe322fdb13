"""A `Yuv` as `out`: of `convert`, which encodes, and of `copy`, which repacks."""

import random
from functools import partial
from itertools import product

import numpy as np
import pytest
from support import EMULATED, colour_oracle
from support.colours import RESULT_ARENAS, SOURCE_ARENAS, GuardedFrame, check_encode, check_planes, check_repack
from support.memory import assert_same
from support.plans import VECTOR_ISAS, settled_job, texts_of, working_memory

import restride as rs

COLOURS = [{"matrix": m, "full_range": f} for m, f in product(colour_oracle.KR_KB, (False, True))]
RGB = np.random.default_rng(0).integers(0, 256, (8, 160, 3), np.uint8)


def new_frame(size=(8, 160), format="NV12", **colour):
    return rs.Yuv(np.full(4 * (size[0] + 1) * (size[1] + 1), 7, np.uint8), format, size, **colour)


def assert_planes(frame, wanted):
    for plane, samples in zip(frame.planes, wanted):
        assert_same(plane, samples)


def test_random_encodings(isa):
    for seed in range(50 if EMULATED else 150):
        check_encode(seed, 6000)


def test_random_copies(isa):
    for seed in range(50 if EMULATED else 100):
        check_repack(seed, 6000)


@pytest.mark.parametrize("colour", COLOURS, ids=str)
def test_a_spread_of_colours_is_near_the_standard(isa, colour):
    """tests/interop has all 2^24. The errors of the weights are greatest at the corners of the cube."""
    corners = np.uint8(list(product((0, 1, 254, 255), repeat=3)))
    spread = np.arange(0, 1 << 24, 1021, dtype="<u4").view(np.uint8).reshape(-1, 4)[:, :3]
    rgb = np.concatenate([corners, spread])[None]
    frame = rs.convert(rgb, out=rs.Yuv.from_planes(*np.empty((3, *rgb.shape[:2]), np.uint8), **colour))
    assert_planes(frame, colour_oracle.samples(rgb, (1, 1), **colour))
    for plane, real in zip(frame.planes, colour_oracle.real_samples(rgb, (1, 1), **colour)):
        assert np.abs(plane - real).max() <= colour_oracle.TOLERANCE


def test_the_colour_bars_of_bt709():
    bars = np.uint8([[[255, 255, 255], [0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255]]]).repeat(2, 1)
    y, u, v = rs.convert(bars, out=new_frame((1, 10), matrix="bt709")).planes
    assert y[0, ::2].tolist() == [235, 16, 63, 173, 32]
    assert (u[0].tolist(), v[0].tolist()) == ([128, 128, 102, 42, 240], [128, 128, 240, 26, 118])


@pytest.mark.parametrize("shared", [(2, 2), (1, 2), (1, 1)])
def test_rows_that_are_packed_in_parts(isa, shared):
    rgb = np.random.default_rng(1).integers(0, 256, (3, 8195, 3), np.uint8)
    for seed in range(3):
        out = GuardedFrame(random.Random(seed), RESULT_ARENAS, rgb.shape[:2], shared, {})
        out.check(partial(rs.convert, rgb), colour_oracle.samples(rgb, shared))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"pad": {"H": (3, 2)}, "fill": (1, 99, 200)},
        {"denormalize": rs.Norm(3, 0.9), "pad": {"H": (1, 0), "W": (1, 2)}},
        {"resize": rs.Resize((803, 700), "pillow-bicubic", fit=(3, 151, 690, 700)), "fill": 50},
    ],
    ids=["plain", "border", "steps", "letterbox"],
)
def test_threads_share_the_rows(options):
    src = np.random.default_rng(2).integers(0, 256, (1101, 1900, 3), np.uint8)
    rgb = rs.convert(src, "HWC", dtype="uint8", **options)
    frame, copy = new_frame(rgb.shape[:2]), new_frame(rgb.shape[:2], "I420")
    rs.set_num_threads(3)
    (text,) = texts_of(lambda: rs.convert(src, out=frame, **options))
    rs.copy(frame, out=copy)
    assert "threads 1" not in text
    assert_planes(frame, colour_oracle.samples(rgb))
    assert_planes(copy, frame.planes)


@pytest.mark.parametrize("axes", ["CHW2c", "CHW4c", "CHW4h", "CHW8w"])
@pytest.mark.parametrize("resize", [None, rs.Resize((8, 160), "opencv-linear"), rs.Resize((6, 50), "linear")])
def test_blocked_sources(axes, resize):
    src = rs.convert(RGB, "HWC", out=rs.Tensor.zeros(rs.Layout((3, 8, 160), "uint8", axes)))
    rgb = rs.convert(RGB, "HWC", resize=resize, dtype="uint8")
    assert_planes(rs.convert(src, resize=resize, out=new_frame(rgb.shape[:2])), colour_oracle.samples(rgb))


def test_a_source_may_lack_an_axis_or_be_empty():
    assert_planes(rs.convert(RGB[0], "WC", out=new_frame((1, 160))), colour_oracle.samples(RGB[:1]))
    frame = rs.convert(RGB[:0], pad={"H": (5, 3)}, fill=(1, 2, 250), out=new_frame())
    assert_planes(frame, colour_oracle.samples(np.full_like(RGB, (1, 2, 250))))
    rs.convert(RGB[:0], out=frame[3:3])
    rs.copy(frame[5:5], out=frame[3:3])
    assert_planes(frame, colour_oracle.samples(np.full_like(RGB, (1, 2, 250))))


def test_a_source_may_overlap_the_frame():
    converter = rs.Converter()
    for _ in range(2):
        frame = rs.convert(RGB, out=new_frame())
        wanted = colour_oracle.samples(rs.convert(frame[::-1]))
        assert_planes(converter(frame[::-1], out=frame), wanted)
        memory = RGB.copy()
        frame = rs.Yuv(memory.ravel()[1000:], "I420", (8, 160))
        assert_planes(converter(memory, out=frame), colour_oracle.samples(RGB))


@pytest.mark.parametrize("formats", ["NV12 NV12", "I420 YV12", "I420 NV21", "NV12 I420", "YUYV YUYV", "UYVY UYVY"])
@pytest.mark.parametrize(("size", "pitch"), [((1100, 1900), None), ((1100, 1900), 4000), ((1101, 1899), None)])
def test_threads_share_a_copy(formats, size, pitch):
    src = rs.Yuv(np.random.default_rng(3).bytes(2 * 1101 * 1900), formats[:4], size)
    out = rs.Yuv(bytearray(1101 * 8000), formats[5:], size, pitch=pitch)
    rs.set_num_threads(3)
    assert_planes(rs.copy(src, out=out), src.planes)


def test_a_frame_is_repacked_in_its_own_memory():
    memory = RGB.ravel().copy()
    src = rs.Yuv(memory, "I420", (8, 160))
    wanted = [plane.copy() for plane in src.planes]
    assert_planes(rs.copy(src, out=rs.Yuv(memory[100:], "NV21", (8, 160))), wanted)


def test_a_converter_tells_frames_and_arrays_apart():
    converter, pixel = rs.Converter("HWC"), RGB[:1, :1]
    for colour in COLOURS:
        assert_planes(converter(pixel, out=new_frame((1, 1), **colour)), colour_oracle.samples(pixel, **colour))
        assert_same(converter(pixel, out=np.empty_like(pixel)), pixel)


def smooth_frame(size, format, **colour):
    y, x = np.ogrid[: size[0], : size[1]]
    rgb = np.uint8(128 + 100 * np.stack([np.sin(x / 15 + k) * np.cos(y / 12 + 2 * k) for k in range(3)], -1))
    return rs.convert(rgb, out=new_frame(size, format, **colour))


def test_fast_linear_resizes_the_planes_of_like_frames(isa):
    for seed in range(25 if EMULATED else 60):
        check_planes(seed, 6000)


@pytest.mark.parametrize("width", [2, 46, 48, 50, 94, 96, 98, 190, 192, 194, 450])
def test_a_halved_frame_has_the_means_of_four(isa, width):
    r = random.Random(width)
    src = GuardedFrame(r, SOURCE_ARENAS, (8, 2 * width), (2, 2), {})
    for plane in src.planes:
        plane[...] = np.random.default_rng(width).integers(0, 256, plane.shape)
    wanted = [np.uint8(plane.reshape(len(plane) // 2, 2, -1, 2).sum((1, 3)) + 2 >> 2) for plane in src.planes]
    halve = partial(rs.convert, src.frame, resize=rs.Resize((4, width), "fast-linear"))
    GuardedFrame(r, RESULT_ARENAS, (4, width), (2, 2), {}).check(halve, wanted)


@pytest.mark.parametrize(("size", "fit"), [((50, 160), "stretch"), ((80, 160), "pad"), ((60, 100), "crop")])
def test_resized_planes_are_near_the_exact_result(size, fit):
    src = smooth_frame((120, 320), "NV12")
    fast, exact = (
        rs.convert(src, resize=rs.Resize(size, method, fit=fit), fill=(200, 9, 99), out=new_frame(size, "I420"))
        for method in ("fast-linear", "opencv-linear")
    )
    assert all(0 < np.abs(np.int16(a) - b).mean() <= 0.7 for a, b in zip(fast.planes, exact.planes))


@pytest.mark.parametrize(
    ("src", "size", "options"),
    [
        (smooth_frame((20, 50), "NV12", matrix="bt709"), (8, 160), {}),
        (smooth_frame((20, 50), "NV12", full_range=True), (8, 160), {}),
        (smooth_frame((20, 50), "NV12")[1:-1], (8, 160), {}),
        (smooth_frame((20, 50), "NV12")[:, -2:0:-1], (8, 160), {}),
        (smooth_frame((20, 50), "NV12")[..., ::-1], (8, 160), {}),
        (smooth_frame((20, 50), "NV12"), (7, 160), {}),
        (smooth_frame((20, 50), "NV12"), (8, 160), {"fit": (1, 0, 41, 8)}),
        (smooth_frame((20, 50), "NV12"), (8, 160), {"fit": (0, -2, 40, 5)}),
        (smooth_frame((20, 50), "NV12"), (7, 160), {"fit": (0, 0, 40, 8), "pad": {"H": (0, 1)}}),
        (smooth_frame((20, 50), "NV12"), (8, 160), {"normalize": rs.Norm(divide=2)}),
        (smooth_frame((20, 50), "NV12"), (8, 160), {"pad": {"H": (1, 1)}}),
        (rs.Yuv(RGB.ravel(), "P010", (20, 50)), (8, 160), {}),
    ],
)
def test_fast_linear_decodes_any_other_frame(src, size, options):
    options = dict(options)
    options["resize"] = rs.Resize(size, "fast-linear", fit=options.pop("fit", "stretch"))
    rgb = rs.convert(src, dtype="uint8", **options)
    assert_planes(rs.convert(src, out=new_frame(rgb.shape[:2]), **options), colour_oracle.samples(rgb))


def planes_of(*planes):
    return rs.Yuv.from_planes(*planes)


def read_only(array):
    array.flags.writeable = False
    return array


BYTES = np.full((3, 8, 160), 7, np.uint8)
UNWRITABLE = {
    "rows 1:9": new_frame((10, 160))[1:9],
    "columns 1:161": new_frame((8, 161), "YUYV")[:, 1:],
    "columns 0:159": new_frame()[:, :159],
    "reversed or turned": new_frame()[::-1],
    "reversed or turned view": new_frame((160, 8)).rot90(),
    "a reversed or turned": new_frame((160, 8)).rot90()[::-1],
    "channels reversed": new_frame()[..., ::-1],
    "2 of its channels": new_frame()[..., :2],
    "16 bits": new_frame(format="P010"),
    "10 bits": new_frame(format="I010"),
    "samples of V": planes_of(BYTES[0], BYTES[1], BYTES[1]),
    "samples of U": planes_of(BYTES[0], BYTES[0, 4:, 80:], BYTES[1, 4:, 80:]),
    "samples of Y": planes_of(np.lib.stride_tricks.as_strided(BYTES[0], strides=(1, 1)), BYTES[1], BYTES[2]),
}
READ_ONLY = [rs.Yuv(bytes(1920), "NV12", (8, 160)), planes_of(BYTES[0], BYTES[1], read_only(BYTES[2]))]


@pytest.mark.parametrize(("message", "frame"), [*UNWRITABLE.items(), *(("read-only", frame) for frame in READ_ONLY)])
def test_frames_that_cannot_be_written(message, frame):
    before = [plane.copy() for plane in frame.planes]
    for write in partial(rs.convert, RGB), partial(rs.Converter(), RGB), partial(rs.copy, new_frame()):
        with pytest.raises(ValueError, match=f"^out .*{message}"):
            write(out=frame)
    assert_planes(frame, before)


@pytest.mark.parametrize("message", UNWRITABLE)
def test_the_source_of_a_copy_obeys_the_same_rule(message):
    with pytest.raises(ValueError, match=f"^src .*{message}"):
        rs.copy(UNWRITABLE[message], out=new_frame())


def test_the_source_of_a_copy_may_be_read_only():
    assert_planes(rs.copy(READ_ONLY[0], out=new_frame(format="YV12")), READ_ONLY[0].planes)


@pytest.mark.parametrize(
    ("write", "error", "message"),
    [
        (partial(rs.convert, RGB[:6]), ValueError, "result has shape"),
        (partial(rs.convert, RGB[..., 0], "HW"), ValueError, "result has shape"),
        (partial(rs.convert, RGB, gray="opencv"), ValueError, "result has shape"),
        (partial(rs.convert, RGB, "HWC->CHW"), ValueError, 'its own axes "HWC"'),
        (partial(rs.convert, RGB, dtype="float32"), TypeError, "uint8"),
        (partial(rs.convert, RGB, above=3), TypeError, "above gives bool"),
        (partial(rs.convert, RGB, boxes=[(0, 0, 160, 8)]), ValueError, "holds one image"),
        (partial(rs.convert, [RGB]), ValueError, "holds one image"),
        (partial(rs.strided_slice, RGB, [0], [8], [1]), TypeError, "writes a frame"),
        (partial(rs.copy, RGB), TypeError, "use convert"),
        (partial(rs.copy, new_frame((8, 150))), ValueError, "resize"),
        (partial(rs.copy, new_frame(format="YUYV")), ValueError, "subsampling"),
        (partial(rs.copy, new_frame(matrix="bt709")), ValueError, "bt709"),
        (partial(rs.copy, new_frame(full_range=True)), ValueError, "full_range=False"),
    ],
)
def test_results_that_do_not_suit_the_frame(write, error, message):
    frame = new_frame()
    with pytest.raises(error, match=message):
        write(out=frame)
    assert all((plane == 7).all() for plane in frame.planes)


@pytest.mark.parametrize("name", VECTOR_ISAS)
def test_plans(name):
    def kernels(src, axes=None, format="NV12", **options):
        return settled_job(lambda: rs.convert(src, axes, out=new_frame(format=format), **options), name).kernels

    assert kernels(RGB[..., ::-1]) == kernels(RGB.transpose(2, 0, 1).copy(), "CHW", "I420") == ["in_place+encode"]
    assert kernels(RGB, format="YUYV") == ["in_place+encode+pack"]
    assert kernels(new_frame()) == ["decode+encode"]
    assert kernels(np.zeros((3, 8, 160), np.float32), "CHW") == ["value", "in_place+encode"]


@pytest.mark.parametrize("resizes", [False, True])
def test_working_memory_does_not_grow_with_the_height(resizes):
    def memory(height):
        resize = rs.Resize((height, 300), "linear") if resizes else None
        src = np.zeros((3, height >> resizes, 300), np.float32)
        return working_memory(lambda: rs.convert(src, "CHW", resize=resize, out=new_frame((height, 300))))

    assert memory(4000) <= 1.1 * memory(200) < 200_000
