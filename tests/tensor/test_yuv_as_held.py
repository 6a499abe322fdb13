"""Frames as decoders and cameras describe them: by planes, deep, turned, or as an array with a size."""

import numpy as np
import pytest
from support import oracle
from support.frames import BITS, FORMATS, plane_layouts
from support.memory import SOURCES, assert_same, read
from support.plans import working_memory

import restride as rs

RNG = np.random.default_rng(6)
ORANGE = [204, 94, 44]  # Y, U, V = 120, 90, 180


def colours(frame):
    return np.unique(rs.convert(frame).reshape(-1, 3), axis=0).tolist()


def guarded_frame(format, size, at_end):
    """One of noise that touches an unreadable page, and its pixels."""
    layouts = plane_layouts(format, size)
    memory, _ = SOURCES.take(max(layout.span for layout in layouts), at_end)
    memory[:] = RNG.integers(0, 256, len(memory), np.uint8)
    if format == "I010":
        memory[1::2] &= 3
    planes = (oracle.as_bytes(read(memory, layout), BITS.get(format, 8)) for layout in layouts)
    return rs.Yuv(memory, format, size), oracle.decoded(*planes)


# A pitch and an offset for each plane

I420 = bytes([120] * 8 + [90, 90, 0, 0, 180, 180, 0, 0])


@pytest.mark.parametrize(
    "planes",
    [
        {"pitch": (4, 4, 4), "offsets": (0, 8, 12)},
        {"pitch": [4, 4, 4, 0], "offsets": [0, 8, 12, 0]},
        {"pitch": (4, 4, 4, None), "offsets": np.int32([0, 8, 12, -1])},
        {"pitch": np.int32([4, 4, 4])},
        {"pitch": np.array(4), "offsets": np.uint64([0, 8, 12])},
    ],
)
def test_chromas_pitch_is_not_half_of_lumas(planes):
    assert colours(rs.Yuv(I420, "I420", (2, 4), **planes)) == [ORANGE]


def test_planes_are_listed_in_the_formats_order():
    assert colours(rs.Yuv(I420, "YV12", (2, 4), offsets=(0, 12, 8))) == [ORANGE]
    assert colours(rs.Yuv(bytes([0, 120, 90, 120, 180]), "YUYV", (1, 2), pitch=[4], offsets=[1])) == [ORANGE]


# An array's own shape


def padded_nv21(rows=4):
    array = np.zeros((rows * 3 // 2, 8), np.uint8)
    array[:4, :4], array[rows:, :4] = 120, [180, 90] * 2
    return array


@pytest.mark.parametrize("wrap", [np.asarray, memoryview, rs.Tensor, lambda a: a[:, :4], lambda a: a[..., None]])
def test_a_padded_array_with_its_size(wrap):
    assert colours(rs.Yuv(wrap(padded_nv21()), "NV21", (4, 4))) == [ORANGE]
    assert colours(rs.Yuv(wrap(padded_nv21()), "NV21", (4, 4), pitch=8)) == [ORANGE]
    assert colours(rs.Yuv(wrap(padded_nv21(6)), "NV21", (4, 4), padded_height=6)) == [ORANGE]


def test_a_padded_packed_array_with_its_size():
    array = np.zeros((3, 6, 2), np.uint8)
    array[:, :4] = [[120, 90], [120, 180]] * 2
    for data in (array, array.reshape(3, 12), array.view(np.uint16)):
        assert colours(rs.Yuv(data, "YUYV", (3, 4))) == [ORANGE]


def test_raw_memory_may_be_one_row_or_column_or_a_view_as_words():
    memory = np.uint8([120] * 16 + [90, 180] * 4 + [0] * 24)
    words = memory[:24].view(np.uint16)
    for data in (memory.reshape(1, -1), memory.reshape(-1, 1), words, words.reshape(6, 2), memory.view(np.uint64)):
        assert colours(rs.Yuv(data, "NV12", (4, 4))) == [ORANGE]


@pytest.mark.parametrize(
    ("shape", "format", "options", "message"),
    [
        ((1632, 1920), "NV12", {}, "padded_height=1088"),
        ((1632, 2048), "I420", {}, "padded_height=1088"),
        ((1632, 2048), "NV12", {"pitch": 2048}, "padded_height=1088"),
        ((1620, 2048), "NV12", {"pitch": 1920}, "2048 bytes apart"),
        ((1620, 2048), "NV12", {"pitch": (1920, 1920)}, "2048 bytes apart"),
        ((1080, 1920, 3), "NV12", {}, "RGB or BGR"),
        ((1620, 1920, 3), "NV12", {}, "RGB or BGR"),
        ((1080, 1920, 3), "YUYV", {}, "RGB or BGR"),
        ((1080, 1920, 4), "UYVY", {}, "RGB or BGR"),
        ((1080, 1920, 2), "NV12", {}, '"YUYV" or "UYVY"'),
        ((2160, 1920), "NV12", {}, "padded_height"),
        ((1000, 4096), "NV12", {}, r"ravel\(\)"),
    ],
)
def test_an_array_that_is_shaped_otherwise_is_raw_memory_only_once_it_is_flat(shape, format, options, message):
    array = np.zeros(shape, np.uint8)
    with pytest.raises(ValueError, match=message):
        rs.Yuv(array, format, (1080, 1920), **options)
    assert rs.Yuv(array.ravel(), format, (1080, 1920), **options).shape == (1080, 1920, 3)


@pytest.mark.parametrize("rows", [11, 12, 16])  # it may end with the last sample, or have room to spare
@pytest.mark.parametrize("where", [{"padded_height": 8}, {"offsets": (0, 64)}])
def test_a_padded_decoders_array(rows, where):
    array = np.zeros((rows, 8), np.uint8)
    array[:6], array[8:11] = 120, [90, 180] * 4
    assert colours(rs.Yuv(array, "NV12", (6, 4), **where)) == [ORANGE]


def test_rows_below_a_packed_frame_and_its_pairs_of_pixels():
    array = np.tile(np.uint8([120, 90, 120, 180]), (8, 3, 1))
    assert colours(rs.Yuv(array, "YUYV", (6, 4))) == colours(rs.Yuv(array.reshape(8, 6, 2), "YUYV", (6, 4))) == [ORANGE]


@pytest.mark.parametrize("dtype", ["int64", "int32", "uint32", "float16", "float32", "float64"])
@pytest.mark.parametrize(("format", "shape"), [("NV12", (6, 4)), ("NV12", (24,)), ("YUYV", (4, 4, 2))])
def test_samples_of_a_wider_dtype_are_refused(format, shape, dtype):
    samples = np.full(shape, 128, dtype)
    with pytest.raises(TypeError, match=r"from 0 to 255, pass data.astype\(np.uint8\)"):
        rs.Yuv(samples, format, (4, 4))
    assert colours(rs.Yuv(samples.astype(np.uint8), format, (4, 4))) == [[130] * 3]


@pytest.mark.parametrize(
    ("format", "offsets"), [("NV12", (0, 4)), ("NV12", (0, 27)), ("NV12", (10, 0)), ("I420", (0, 32, 33))]
)
def test_planes_that_overlap_are_refused(format, offsets):
    with pytest.raises(ValueError, match="among the samples of plane"):
        rs.Yuv(bytes(99), format, (4, 4), pitch=8 if offsets != (0, 4) else 4, offsets=offsets)


def test_chroma_may_lie_in_the_padding_of_other_rows():
    rows = np.uint8([[120] * 4 + [90, 90, 180, 180]] * 4).ravel()
    assert colours(rs.Yuv(rows, "I420", (4, 4), pitch=(8, 8, 8), offsets=(0, 4, 6))) == [ORANGE]


@pytest.mark.parametrize("axes", ["HWC", "->CHW"])
def test_a_very_wide_frame_is_decoded_in_tiles(axes, isa):
    y, u, v = np.random.default_rng(0).integers(0, 256, (3, 3, 200_001), np.uint8)
    planes = y, u[:2, :100_001], v[:2, :100_001]
    frame, wanted = rs.Yuv.from_planes(*planes)[:, 1:], oracle.decoded(*planes)[:, 1:]
    assert_same(rs.convert(frame, axes), wanted if axes == "HWC" else wanted.transpose(2, 0, 1))
    assert working_memory(lambda: rs.convert(frame, axes)) < 2.1 * wanted[0].nbytes


# Depth


@pytest.mark.parametrize(
    ("format", "samples"),
    [
        *((name, (481, 362, 723)) for name in ("I010", "yuv420p10le")),
        *((name, (30784, 23168, 46272)) for name in ("P010", "P012", "P016", "p010le")),
    ],
)
def test_ten_bits_are_not_read_as_eight(format, samples):
    words = np.uint16([samples[:1] * 2] * 2 + [samples[1:]])
    wanted = colours(rs.Yuv(bytes([120] * 4 + [91, 181]), "NV12", (2, 2)))
    for frame in (rs.Yuv(words, format), rs.Yuv(words, format, (2, 2)), rs.Yuv(words.tobytes(), format, (2, 2))):
        assert colours(frame) == wanted
        assert_same(frame.luma, words[:2])


@pytest.mark.parametrize("bits", range(9, 17))
def test_every_word_is_rounded_to_a_byte(bits, isa):
    y = np.arange(1 << 16, dtype=np.uint16).reshape(128, 512)
    grey = np.broadcast_to(np.uint16(1 << (bits - 1)), y.shape)
    frame = rs.Yuv.from_planes(y, grey, grey, bits=bits, full_range=True)
    assert_same(rs.convert(frame[..., :1])[..., 0], oracle.as_bytes(y, bits))


def test_a_deep_frame_that_overlaps_out():
    memory = RNG.integers(0, 256, 40 * 66 * 3, np.uint8)
    frame = rs.Yuv(memory, "P010", (40, 66)).rot90()
    wanted = rs.convert(frame)
    assert_same(rs.convert(frame, out=memory.reshape(66, 40, 3)), wanted)


@pytest.mark.parametrize(("name", "format"), [("yuyv422", "YUYV"), ("yuv422_yuy2", "YUYV"), ("uyvy422", "UYVY")])
def test_ffmpegs_and_ros_names(name, format):
    data = bytes([120, 90, 60, 180])
    assert colours(rs.Yuv(data, name, (1, 2))) == colours(rs.Yuv(data, format, (1, 2)))


# Rotations


@pytest.mark.parametrize("format", FORMATS)
def test_turned_frames_flush_against_an_unreadable_page(format, isa):
    """The sizes are about those from which strips are turned."""
    for case, size in enumerate([(15, 70), (16, 64), (33, 63), (34, 129), (47, 200)]):
        frame, rgb = guarded_frame(format, size, case % 2)
        for k in (1, 3):
            assert_same(rs.convert(frame.rot90(k)), np.rot90(rgb, k))


@pytest.mark.parametrize("k", [-1, 0, 1, 2, 7, np.int8(3)])
def test_a_turn_is_a_view(k):
    frame, rgb = guarded_frame("NV12", (9, 14), True)
    turned = frame[1:, 3:, ::-1].rot90(k)[2:, :-1]
    assert_same(rs.convert(turned), np.rot90(rgb[1:, 3:, ::-1], k)[2:, :-1])
    assert_same(turned.luma, np.rot90(frame.luma[1:, 3:], k)[2:, :-1])
    assert rs.convert(frame[:, :0].rot90(k)).shape == np.rot90(rgb[:, :0], k).shape


@pytest.mark.parametrize("method", ["opencv-linear", "pillow-bicubic"])
def test_a_turn_comes_before_resizing(method, isa):
    frame, rgb = guarded_frame("NV12", (90, 160), True)
    resize = rs.Resize(70, method, fit="pad")
    assert_same(rs.convert(frame.rot90(), resize=resize), oracle.resized(np.rot90(rgb), resize)[0])


def test_repr():
    assert repr(rs.Yuv(bytes(8), "YUYV", (1, 4)).rot90()) == "<Yuv (4, 1, 3), 4:4:0>"
    assert repr(rs.Yuv(bytes(12), "I010", (2, 2))) == "<Yuv (2, 2, 3), 4:2:0, 10 bits>"


BYTES, WORDS = np.zeros((6, 8), np.uint8), np.zeros((6, 8), np.uint16)


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: rs.Yuv(I420, "I420", (2, 4), pitch=(4, 4)), ValueError, "each of the format's 3 planes"),
        (lambda: rs.Yuv(I420, "I420", (2, 4), pitch=(4, 1, 4)), ValueError, r"pitch\[1\] is 1, but must be at least 2"),
        (lambda: rs.Yuv(I420, "I420", (2, 4), offsets=(0, 8, 15)), ValueError, "needs 17 bytes, but data holds 16"),
        (lambda: rs.Yuv(I420, "I420", (2, 4), offsets=(0, 8, 2**63 - 1)), ValueError, "holds 16"),
        (lambda: rs.Yuv(I420, "I420", (2, 4), offsets=(0, -8, 12)), ValueError, "at least 0"),
        (lambda: rs.Yuv(I420, "NV12", (2, 4), offsets=(0, 0)), ValueError, "from_planes"),
        (lambda: rs.Yuv(I420, "NV12", (2, 4), offsets=8), TypeError, "sequence"),
        (lambda: rs.Yuv(I420, "NV12", (2, 4), offsets=(0, 8), padded_height=2), ValueError, "one of them"),
        (lambda: rs.Yuv(BYTES, "NV12", offsets=(0, 32)), ValueError, "need size"),
        (lambda: rs.Yuv(BYTES, "NV12", (8, 4)), ValueError, r"pass size=\(4, 8\)"),
        (lambda: rs.Yuv(BYTES, "NV12", (6, 4)), ValueError, r"pass size=\(4, 6\)"),
        (lambda: rs.Yuv(WORDS, "P010", (8, 4)), ValueError, r"pass size=\(4, 8\)"),
        (lambda: rs.Yuv(BYTES.reshape(6, 4, 2), "YUYV", (4, 6)), ValueError, r"pass size=\(6, 4\)"),
        (lambda: rs.Yuv(BYTES[:, :6], "NV12", (4, 4), pitch=6), ValueError, "contiguous"),
        (lambda: rs.Yuv(WORDS, "NV12"), TypeError, '"P010".*"I010"'),
        (lambda: rs.Yuv(WORDS, "I420", (4, 8)), TypeError, '"P010".*"I010"'),
        (lambda: rs.Yuv(WORDS, "NV12", (4, 6)), TypeError, '"P010".*"I010"'),
        (lambda: rs.Yuv(WORDS.ravel(), "NV12", (4, 8)), TypeError, '"P010".*"I010"'),
        (lambda: rs.Yuv(BYTES, "P010"), TypeError, "uint16"),
        (lambda: rs.Yuv(WORDS.astype(">u2"), "P010"), TypeError, ">u2"),
        (lambda: rs.Yuv(WORDS.astype(">u2"), "P010", (4, 8)), TypeError, "byte order"),
        (lambda: rs.Yuv(bytes(96), "P010", (4, 8), pitch=8), ValueError, "at least 16"),
        (lambda: rs.Yuv(bytes(96), "yuv422", (4, 8)), ValueError, '"UYVY".*ROS'),
        (lambda: rs.Yuv.from_planes(WORDS, WORDS, WORDS), TypeError, "need bits"),
        (lambda: rs.Yuv.from_planes(WORDS, WORDS, BYTES, bits=10), TypeError, "v has dtype uint8"),
        (lambda: rs.Yuv.from_planes(WORDS, WORDS, WORDS.astype(">u2"), bits=10), TypeError, "v has dtype >u2"),
        (lambda: rs.Yuv.from_planes(WORDS, WORDS, WORDS, bits=17), ValueError, "9 to 16"),
        (lambda: rs.Yuv(BYTES, "NV12").rot90(0.5), TypeError, "k must be an integer"),
        (lambda: rs.Yuv.from_av(BYTES), TypeError, "av.VideoFrame"),
    ],
)
def test_refuses(call, error, text):
    with pytest.raises(error, match=text):
        call()
