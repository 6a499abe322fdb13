"""`Converter`, and lists of sources. support/jobs.py also runs a share of all random jobs through a Converter."""

import copy
import gc
import mmap
import pickle
import tracemalloc
import weakref

import numpy as np
import pytest
from support import EMULATED, SANITIZED
from support.memory import assert_same
from support.plans import texts_of

import restride as rs

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 256, (12, 16, 3), np.uint8)
LETTERBOX, UNIT = rs.Resize(8, "opencv-linear", fit="pad"), rs.Norm(divide=255)
YOLO = {"resize": LETTERBOX, "fill": 114, "normalize": UNIT}


def outcome(call):
    try:
        result = call()
    except (TypeError, ValueError) as error:
        return type(error), str(error)
    return result.shape, result.dtype, np.asarray(result).tobytes()


def test_whatever_differs_from_the_last_call_is_noticed():
    """Each call follows each other one. Most differ in one thing alone."""
    quantized = [rs.Tensor(IMAGE, "HWC", quant=rs.Quant(scale)) for scale in (1, 2)]
    blocked = [rs.Tensor(IMAGE.ravel().repeat(4), rs.Layout((12, 12, 3), "uint8", f"HWC{n}c")) for n in (2, 4)]
    frames = [rs.Yuv(IMAGE.ravel(), format, (12, 16)) for format in ("NV12", "YUYV")]
    flat = np.broadcast_to(IMAGE[0, 0, 0], IMAGE.shape)  # has the shape and strides that a Yuv stands in with
    sources = [IMAGE, ~IMAGE, IMAGE[::-1], IMAGE[1:], IMAGE.view(np.int8), IMAGE.astype("<u2"), IMAGE.astype(">u2")]
    sources += [rs.Tensor(IMAGE, "HWC"), rs.Tensor(IMAGE, "WHC"), *quantized, *blocked, *frames, flat, [IMAGE]]
    calls = [(src, {}) for src in sources]
    calls += [(IMAGE, {"boxes": boxes}) for boxes in ([0, 0, 4, 4], [1, 2, 9, 5], [[0, 0, 4, 4]] * 2)]
    shift = [[1, 0, 1], [0, 1, 0]]
    warps = [(shift, 4, "opencv4-linear"), (shift, 5, "opencv4-linear"), ([shift], 4, "opencv4-cubic")]
    calls += [(IMAGE, {"warp": rs.Warp(*warp)}) for warp in warps]
    planes = np.zeros((1, 3, 8, 8), np.float32)
    outs = [planes, planes[..., ::-1], planes.view(np.int32), rs.Tensor(planes, "NCHW"), rs.Tensor(planes, "NCWH")]
    outs += [rs.Tensor(planes.view(np.int32), quant=rs.Quant(scale)) for scale in (1, 0.5)]
    calls += [(IMAGE, {"out": out}) for out in outs]
    for options in ({}, {"resize": rs.Resize(8, "linear", fit="pad"), "fill": 3}):
        wanted = [outcome(lambda s=s, k=k, o=options: rs.convert(s, "HWC->NCHW", **o, **k)) for s, k in calls]
        for first, first_keywords in calls:
            for (src, keywords), expected in zip(calls, wanted):
                converter = rs.Converter("HWC->NCHW", **options)
                outcome(lambda c=converter, s=first, k=first_keywords: c(s, **k))
                assert outcome(lambda c=converter, s=src, k=keywords: c(s, **k)) == expected


def test_a_source_may_overlap_out_in_a_later_call():
    converter, square = rs.Converter("HW->WH"), RNG.integers(0, 256, (40, 40), np.uint8)
    wanted = converter(square, out=np.empty_like(square))
    assert_same(converter(square, out=square), wanted)
    assert_same(converter(wanted, out=np.empty_like(square)), wanted.T)


@pytest.mark.parametrize(
    "options",
    [
        {"axes": 3},
        {"axes": "HWC->CHW->HWC"},
        {"axes": "HHC"},
        {"dtype": "nonsense"},
        {"dtype": "U3"},
        {"dtype": "complex64", "normalize": UNIT},
        {"normalize": 255},
        {"quantize": UNIT},
        {"quantize": rs.Quant(1), "dtype": "float32"},
        {"quantize": rs.Quant(1, 200), "dtype": "int8"},
        {"quantize": rs.Quant([1, 0, 1], axis=2), "dtype": "int8", "normalize": UNIT},
        {"quantize": rs.Quant([1, 0, 1], axis=2), "dtype": "int8", "dequantize": rs.Quant(1)},
        {"axes": "HWC", "dequantize": rs.Quant([1, 2, 3], axis="D")},
        {"axes": "HWD", "normalize": rs.Norm([1, 2, 3])},
        {"above": float("nan")},
        {"above": 0, "dtype": "uint8"},
        {"above": 0, "quantize": rs.Quant(1)},
        {"pad": [1, 1]},
        {"pad": {0: (1, 1)}},
        {"axes": "HWC", "pad": {"H": (-1, 1)}},
        {"axes": "HWC->CHW", "pad": {"D": (1, 1)}},
        {"axes": "HWC->HWD", "fill": "grey"},
        {"axes": "HWD->DHW", "fill": (1, 2, 3)},
        {"resize": 640},
        {"axes": "ABC", "resize": LETTERBOX},
    ],
    ids=str,
)
def test_a_wrong_option_is_refused_at_once(options):
    with pytest.raises((TypeError, ValueError)) as built:
        rs.Converter(**options)
    if options.get("fill") != "grey":  # whose error from convert names a dtype
        assert outcome(lambda: rs.convert(IMAGE, **options)) == (built.type, str(built.value))


def test_integers_with_a_scale_of_zero_may_be_moved():
    quant = rs.Quant([1, 0, 1], axis="C")
    weights, options = rs.Tensor(IMAGE, "HWC", quant=quant), {"quantize": quant, "dtype": "uint8"}
    assert_same(rs.Converter("HWC->CHW", **options)(weights), IMAGE.transpose(2, 0, 1))
    assert_same(rs.convert([IMAGE], "HWC->NHWC", dequantize=quant, **options), IMAGE[None])
    with pytest.raises(ValueError, match="nothing can be divided"):
        rs.Converter("HWC", **options)(IMAGE)


@pytest.mark.parametrize("name", ["out", "boxes", "warp"])
def test_what_belongs_to_a_call_is_no_option(name):
    with pytest.raises(TypeError, match=name):
        rs.Converter(**{name: None})


def test_it_is_a_value_that_copies_its_pad_and_fill():
    pad, fill = {"h": [1, 2]}, np.uint8([1, 2, 3])
    converter = rs.Converter("HWC", dtype=np.float16, pad=pad, fill=fill, resize=LETTERBOX, normalize=UNIT)
    wanted = converter(IMAGE)
    pad["h"][0], fill[0], converter.pad["H"] = 9, 9, (9, 9)
    assert (converter.pad, converter.fill, converter.dtype, converter.above) == ({"H": (1, 2)}, (1, 2, 3), "f2", None)
    assert_same(converter(IMAGE[:, :]), wanted)
    for same in (copy.deepcopy(converter), eval(repr(converter), vars(rs)), pickle.loads(pickle.dumps(converter, 2))):
        assert (same, hash(same)) == (converter, hash(converter))
        assert_same(same(IMAGE), wanted)
    assert b"restride._" not in pickle.dumps(converter)
    with pytest.raises(AttributeError, match="immutable"):
        converter.fill = 0
    with pytest.raises(TypeError, match="immutable"):
        converter.__init__()


def test_a_fill_of_numpys_numbers_is_held_as_pythons():
    for fill, plain in [(np.uint8(0), 0), (np.float32(-0.0), -0.0), (tuple(np.uint8([0, 1, 2])), (0, 1, 2))]:
        assert rs.Converter(fill=fill) == rs.Converter(fill=plain)
        assert b"numpy" not in pickle.dumps(rs.Converter(fill=fill))


@pytest.mark.parametrize("number", [0.1234567890123, 2.0**24 + 1, 1e300])
def test_its_repr_has_every_digit(number):
    assert repr(rs.Converter(above=number, fill=number)) == f"Converter(above={number}, fill={number})"


def test_converters_are_equal_if_their_results_are():
    fills = [None, 0, -0.0, 1, (1, 2), float("nan")]
    converters = [rs.Converter(fill=fill) for fill in fills]
    assert [converters.index(rs.Converter(fill=fill)) for fill in (0.0, 1.0, [1, 2], np.nan)] == [1, 3, 4, 5]
    assert len(set(converters)) == len(fills)


@pytest.mark.usefixtures("no_collector")
def test_it_keeps_no_operand():
    converter, memory = rs.Converter("HWC->NCHW", **YOLO), mmap.mmap(-1, 4096)
    src, out = np.frombuffer(memory, np.uint8, 300).reshape(10, 10, 3), np.empty((1, 3, 8, 8), np.float32)
    references = weakref.ref(src), weakref.ref(out)
    converter(src, out=out)
    converter([rs.Tensor(src)], out=out)
    converter(rs.Yuv(memory, "NV12", (8, 8)), out=out)
    del src, out
    assert [reference() for reference in references] == [None, None]
    memory.close()


def test_each_keeps_its_own_fill():
    converters = [rs.Converter("HWC", pad={"H": (1, 0)}, fill=(k, k + 1, k + 2)) for k in range(20)]
    for k, converter in 2 * [*enumerate(converters)]:
        assert converter(IMAGE)[0, 0].tolist() == [k, k + 1, k + 2]


def test_its_memory_is_bounded():
    converter, image = rs.Converter("HW", resize=rs.Resize(1, "opencv-nearest")), np.zeros((400, 250), np.uint8)

    def memory_after(heights):
        for height in heights:
            for width in range(1, 251):
                converter(image[:height, :width])
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    before, after = memory_after([1]), memory_after(range(1, 9 if EMULATED or SANITIZED else 401))
    tracemalloc.stop()
    assert after - before < 20_000


# Lists


def test_each_image_is_what_its_source_gives_alone():
    sources = [IMAGE, IMAGE[:8, :5, ::-1], rs.Yuv(IMAGE.ravel(), "I420", (9, 30)), rs.Tensor(IMAGE, quant=rs.Quant(2))]
    wanted = np.concatenate([rs.convert(src, "HWC->NCHW", **YOLO) for src in sources])
    assert_same(rs.convert(sources, "HWC->NCHW", **YOLO), wanted)
    assert_same(rs.Converter("HWC->NCHW", **YOLO)(tuple(sources)), wanted)
    assert rs.convert([np.arange(3), np.arange(3, 6)], "A->AN").tolist() == [[0, 3], [1, 4], [2, 5]]


def test_a_list_may_have_more_sizes_than_a_converter_keeps():
    sources = [IMAGE[: 1 + k % 12, : 1 + k % 13] for k in range(40)]
    wanted = np.concatenate([rs.convert(src, "HWC->NCHW", **YOLO) for src in sources])
    assert_same(rs.convert(sources, "HWC->NCHW", **YOLO), wanted)


def test_sources_may_lie_in_out():
    batch = RNG.integers(0, 256, (3, 30, 30), np.uint8)
    wanted = batch[::-1].copy()
    assert_same(rs.convert(list(batch[::-1]), "HW->NHW", out=batch), wanted)


@pytest.mark.parametrize("resize", [rs.Resize(224, "pillow-bicubic"), None])
def test_a_list_is_one_run_on_the_threads(resize):
    photos = [np.zeros((300, 400, 3), np.uint8)] * 16
    rs.set_num_threads(2)
    (text,) = texts_of(lambda: rs.convert(photos, "HWC->NCHW", resize=resize, normalize=UNIT))
    assert text.endswith("threads 2\n")


@pytest.mark.parametrize(
    ("sources", "options", "error", "message"),
    [
        ([], {}, ValueError, "empty list"),
        ([1, 2], {}, TypeError, r"np.array\(src\)"),
        ([[1, 2]], {}, TypeError, r"np.array\(src\)"),
        ([IMAGE, np.float32(1)], {}, TypeError, "not float32"),
        ([IMAGE, "photo.jpg"], {}, TypeError, r"src\[1\]: .*not str"),
        ([IMAGE, IMAGE, IMAGE[1:]], {}, ValueError, r"src\[2\]: .*shape"),
        ([IMAGE, IMAGE[..., 0]], {}, ValueError, r"src\[1\]: .*names 3 axes"),
        ([IMAGE], {"boxes": [0, 0, 1, 1]}, ValueError, "src is a list"),
        ([IMAGE], {"warp": rs.Warp(np.eye(3), 2, "opencv4-linear")}, ValueError, "src is a list"),
        ([IMAGE], {"axes": "HWC"}, ValueError, 'add N, as in "HWC->NHWC"'),
        ([IMAGE[None]], {"axes": "NHWC"}, ValueError, "the list itself is N"),
    ],
)
def test_bad_lists_write_nothing(sources, options, error, message):
    out = np.full((len(sources), 12, 16, 3), 7, np.uint8)
    for target in (None, out):
        with pytest.raises(error, match=message):
            rs.convert(sources, **{"axes": "HWC->NHWC", **options}, out=target)
    assert (out == 7).all()


def test_sources_must_give_one_dtype():
    with pytest.raises(ValueError, match=r"src\[1\]: it gives int8 .* src\[0\] gives uint8"):
        rs.convert([IMAGE, IMAGE.view(np.int8)], "HWC->NHWC")
