"""`Yuv`, as a view and as a source."""

import mmap
import multiprocessing
import pickle
from multiprocessing.shared_memory import SharedMemory

import numpy as np
import pytest
from support import oracle
from support.frames import BITS, FORMATS, plane_layouts
from support.memory import PAGE, SOURCES, assert_same, read, with_unreadable
from support.plans import working_memory

import restride as rs
from restride._engine import engine

RNG = np.random.default_rng(5)
COLOURS = [{"matrix": matrix, "full_range": full} for matrix in ("bt601", "bt709", "bt2020") for full in (False, True)]
ORANGE = [204, 94, 44]  # Y, U, V = 120, 90, 180


def noise(*shape):
    return RNG.integers(0, 256, shape, np.uint8)


def decoded(memory, format, size, **padding):
    planes = (read(memory, layout) for layout in plane_layouts(format, size, **padding))
    return oracle.decoded(*(oracle.as_bytes(plane, BITS.get(format, 8)) for plane in planes))


@pytest.mark.parametrize("colour", COLOURS, ids=str)
def test_every_triple(colour):
    before, matrix = rs.isa(), oracle.yuv_matrix(*colour.values())
    u, y = np.ogrid[:256, :256]
    u, y = np.broadcast_to(np.uint8(u), (256, 256)), np.broadcast_to(np.uint8(y), (256, 256))
    for level in range(256):
        v = np.broadcast_to(np.uint8(level), (256, 256))
        wanted = oracle.yuv_to_rgb(y, u, v, matrix)
        try:
            for name in engine.supported_isas():
                engine.use_isa(name)
                frame = rs.Yuv.from_planes(y, u[:, ::2], v[:, ::2], **colour)
                assert_same(rs.convert(frame), wanted)
                assert_same(rs.convert(frame[..., ::-1]), wanted[..., ::-1])
                # Turned, no two neighbours share their chroma.
                assert_same(rs.convert(rs.Yuv.from_planes(y.T, u.T, v, **colour), "->WHC"), wanted)
        finally:
            engine.use_isa(before)


@pytest.mark.parametrize("format", FORMATS)
def test_every_width_flush_against_an_unreadable_page(format, isa):
    for width in [*range(1, 70), 127, 128, 129, 130]:
        size = (17 + width % 2 if width > 60 else 1 + width % 4, width)
        memory, _ = SOURCES.take(max(layout.span for layout in plane_layouts(format, size)), width % 3)
        assert_same(rs.convert(rs.Yuv(memory, format, size)), decoded(memory, format, size))
        with pytest.raises(ValueError, match=f"needs {len(memory)} bytes, but data holds {len(memory) - 1}"):
            rs.Yuv(memory[:-1], format, size)


@pytest.mark.parametrize(
    ("colour", "wanted"),
    list(zip(COLOURS, [ORANGE, [193, 96, 53], [214, 101, 41], [202, 103, 49]])),
)
def test_the_matrix_and_the_range_matter(colour, wanted):
    assert rs.convert(rs.Yuv(bytes([120, 90, 120, 180]), "YUYV", (1, 2), **colour)).tolist() == [[wanted] * 2]


def test_chroma_lies_after_the_padded_height():
    frame = rs.Yuv(bytes([120] * 16 + [90, 180]), "NV12", (2, 2), pitch=4, padded_height=4)
    assert rs.convert(frame).tolist() == [[ORANGE] * 2] * 2


@pytest.mark.parametrize(
    ("format", "wanted"),
    [("NV12", ORANGE), ("i420", ORANGE), ("YU12", ORANGE), ("NV21", [60, 132, 226]), ("Yv12", [60, 132, 226])],
)
def test_u_and_v_are_not_swapped(format, wanted):
    assert rs.convert(rs.Yuv(bytes([120] * 4 + [90, 180]), format, (2, 2)))[1, 1].tolist() == wanted


def test_decoding_comes_before_resizing():
    frame = rs.Yuv(bytes([235, 128, 16, 240]), "YUY2", (1, 2))
    assert rs.convert(frame, resize=rs.Resize(1, "opencv-linear")).tolist() == [[[217, 82, 128]]]


@pytest.mark.parametrize(
    ("format", "data", "pitch"),
    [
        ("NV12", noise(9, 8), 8),
        ("NV21", noise(9, 20)[:, :8], 20),
        ("I420", noise(9, 8), 8),
        ("UYVY", noise(6, 8, 2), 16),
        ("YUYV", noise(6, 11, 2)[:, :8], 22),
    ],
)
def test_an_array_brings_its_size_and_pitch(format, data, pitch):
    memory = (data if data.base is None else data.base).ravel()
    frame = rs.Yuv(data, format)
    assert frame.shape == (6, 8, 3)
    assert_same(rs.convert(frame), decoded(memory, format, (6, 8), pitch=pitch))


def test_views_and_luma():
    data = noise(15, 12)
    frame, rgb = rs.Yuv(data, "NV12"), decoded(data.ravel(), "NV12", (10, 12))
    for index in (np.s_[3:8, 1:], np.s_[::-1, 9:2:-1], np.s_[5:5], np.s_[..., 1:]):
        assert_same(rs.convert(frame[index]), rgb[index])
    assert_same(frame[7:2:-1, 1:][1:].luma, data[6:2:-1, 1:])
    assert np.shares_memory(frame.luma, data)
    assert_same(rs.Quant(2).dequantize(frame), np.float32(rgb) * 2)


@pytest.mark.parametrize("resize", [None, rs.Resize((40, 64), "opencv-linear")])
@pytest.mark.parametrize("start", [0, 41 * 64, 90 * 64])
def test_planes_that_overlap_out(resize, start, isa):
    memory = noise(250 * 64)
    rgb = decoded(memory[3000:], "I420", (44, 70))[3:43, 66:2:-1]
    out = memory[start:][: rgb.size].reshape(rgb.shape)
    assert_same(rs.convert(rs.Yuv(memory[3000:], "I420", (44, 70))[3:43, 66:2:-1], resize=resize, out=out), rgb)


def test_only_the_needed_rows_are_read(isa):
    data, resize = noise(90, PAGE), rs.Resize((4, 64), "opencv-linear")
    needed = np.isin(np.arange(90), [[row, 60 + row // 2] for row in range(7, 60, 15)])
    frame = rs.Yuv(with_unreadable(data, ~needed[:, None]), "NV12")
    assert_same(rs.convert(frame, resize=resize), oracle.resized(decoded(data.ravel(), "NV12", (60, PAGE)), resize)[0])


def test_working_memory_is_a_few_rows():
    frame = rs.Yuv(np.zeros((1620, 1920), np.uint8), "NV12")
    rs.set_num_threads(1)
    assert working_memory(lambda: rs.convert(frame)) < 20 * 1920 * 3


def region_of_shared_frame(name):
    memory = SharedMemory(name)
    with rs.Yuv(memory.buf, "I420", (48, 64)) as frame:
        region = rs.convert(frame[5:30, 7:40])
    memory.close()
    return region


def test_a_frame_in_shared_memory(no_collector):
    memory, data = SharedMemory(create=True, size=48 * 96), noise(48 * 96)
    try:
        memory.buf[: len(data)] = data.data
        with multiprocessing.get_context("spawn").Pool(1) as worker:
            got = worker.apply(region_of_shared_frame, [memory.name])
        assert_same(got, decoded(data, "I420", (48, 64))[5:30, 7:40])
    finally:
        memory.close()
        memory.unlink()


def test_a_frame_and_its_views_hold_the_memory_until_released(no_collector):
    memory = mmap.mmap(-1, 96)
    frame = rs.Yuv(memory, "NV12", (8, 8))
    view, luma = frame[1:], frame.luma
    frame.release()
    for use in (rs.convert, lambda f: f.shape, lambda f: f.luma, lambda f: f[1:], lambda f: f.__enter__()):
        with pytest.raises(ValueError, match="released"):
            use(frame)
    assert rs.convert(view).shape == (7, 8, 3)
    view.release()
    with pytest.raises(BufferError):
        memory.close()
    del luma
    memory.close()


FRAME = rs.Yuv(bytes(96), "NV12", (8, 8))
PLANE = np.zeros((4, 6), np.uint8)


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: rs.Yuv(bytes(96), "yuv420", (8, 8)), ValueError, '"I420".*"YV12"'),
        (lambda: rs.Yuv(bytes(96), "YUV420P", (8, 8)), ValueError, '"I420".*"YV12"'),
        (lambda: rs.Yuv(bytes(96), "YUV420SP", (8, 8)), ValueError, '"NV12".*"NV21"'),
        (lambda: rs.Yuv(bytes(96), "Y210", (8, 8)), ValueError, "one of NV12"),
        (lambda: rs.Yuv(bytes(96), (8, 8)), TypeError, "format"),
        (lambda: rs.Yuv(bytes(96), "NV12"), ValueError, "pass size"),
        (lambda: rs.Yuv(bytes(96), "NV12", (8, 8, 3)), ValueError, r"\(height, width\)"),
        (lambda: rs.Yuv(bytes(96), "NV12", (0, 8)), ValueError, "height is 0"),
        (lambda: rs.Yuv(bytes(96), "NV12", (8, 8), pitch=7), ValueError, "pitch is 7, but must be at least 8"),
        (lambda: rs.Yuv(bytes(999), "YUYV", (8, 7), pitch=14), ValueError, "at least 16"),
        (lambda: rs.Yuv(bytes(96), "NV12", (8, 8), pitch=2**62), ValueError, "at most"),
        (lambda: rs.Yuv(bytes(96), "NV12", (8, 8), padded_height=7), ValueError, "padded_height is 7"),
        (lambda: rs.Yuv(bytes(96), "NV12", (8, 8), padded_height=9), ValueError, "needs 104 bytes, but data holds 96"),
        (lambda: rs.Yuv(bytes(96), "NV12", (8, 8), matrix="709"), ValueError, '"bt709"'),
        (lambda: rs.Yuv(bytes(96), "NV12", (8, 8), full_range="limited"), TypeError, "True or False"),
        (lambda: rs.Yuv(PLANE, "NV12"), ValueError, r"\(H \* 3 / 2, W\)"),
        (lambda: rs.Yuv(PLANE, "YUYV"), ValueError, r"\(H, W, 2\)"),
        (lambda: rs.Yuv(np.zeros((6, 4)), "NV12"), TypeError, "uint8"),
        (lambda: rs.Yuv(PLANE.T, "NV12"), ValueError, "slice the Yuv"),
        (lambda: rs.Yuv(PLANE[:3, :4], "I420"), ValueError, "needs 17 bytes, but data holds 16; pass the whole"),
        (lambda: rs.Yuv(PLANE[:3], "NV12", padded_height=2), ValueError, "need size"),
        (
            lambda: rs.Yuv.from_planes(PLANE, PLANE[:3], PLANE[:3]),
            ValueError,
            r"\(2, 3\), \(2, 6\), \(4, 3\), \(4, 6\)",
        ),
        (lambda: rs.Yuv.from_planes(PLANE, PLANE, PLANE[:, :3]), ValueError, "4:2:2"),
        (lambda: rs.Yuv.from_planes(PLANE, np.int16(PLANE), PLANE), TypeError, "u has dtype int16"),
        (lambda: rs.Yuv.from_planes(PLANE, PLANE, bytes(24)), ValueError, "v has shape"),
        (lambda: FRAME[::2], ValueError, "1 or -1"),
        (lambda: FRAME[:1:5], ValueError, "1 or -1"),
        (lambda: FRAME[..., 0], TypeError, "only slices"),
        (lambda: FRAME[:, :, :, :], IndexError, "4 entries"),
        (lambda: rs.convert(FRAME, "CHW->HWC"), ValueError, '"HWC"'),
        (lambda: rs.copy(FRAME), TypeError, "convert"),
        (lambda: rs.strided_slice(FRAME, [0], [1]), TypeError, "convert"),
        (lambda: np.asarray(FRAME), TypeError, "convert"),
        (lambda: rs.convert(np.zeros((8, 8, 3), np.uint8), out=FRAME), ValueError, "read-only"),
        (lambda: pickle.dumps(FRAME), TypeError, "does not pickle"),
    ],
)
def test_refuses(call, error, text):
    with pytest.raises(error, match=text):
        call()
