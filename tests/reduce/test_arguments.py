"""Bad input gets a clear error before any write, and ordinary input is taken as people hold it."""

import mmap
import tracemalloc
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pytest
from support.memory import assert_same

import restride as rs

X = np.arange(24, dtype=np.float32).reshape(1, 4, 2, 3)
BYTES = X.astype(np.uint8)
BOXES, SCORES = np.float32([[0, 0, 4, 4], [0, 1, 4, 4]]), np.float32([0.5, 0.9])
LINEAR = rs.Resize(4, "linear")
AT = {"H": [0], "W": [1]}


def find(x=X, axes="NCHW", **options):
    return rs.find(x, axes, **options)


def take(axes="NCHW->KC", x=X, **at):
    return rs.take(x, axes, {**AT, **at})


def argmax(x=X, axes="NCHW", over="C", **options):
    return rs.argmax(x, axes, over=over, **options)


def nms(boxes=BOXES, scores=SCORES, iou=0.5, **options):
    return rs.nms(boxes, scores, iou=iou, **options)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "no letters", lambda: find(axes=None)),
        (ValueError, "names 3 axes", lambda: find(axes="CHW")),
        (ValueError, "no arrow", lambda: find(axes="NCHW->C")),
        (ValueError, "its own axes", lambda: find(rs.Tensor(X, "NHWC"))),
        (TypeError, "must be a string", lambda: find(axes=1)),
        (TypeError, "complex64", lambda: find(X.astype(np.complex64))),
        (TypeError, "not list", lambda: find([1, 2], "C")),
        (ValueError, "names axis 'Q'", lambda: find(max_over="Q")),
        (ValueError, "repeats", lambda: find(max_over="Cc")),
        (TypeError, "axis letters", lambda: find(max_over=1)),
        (TypeError, "axis letters", lambda: find(max_over=(1,))),
        (ValueError, "axis C has no maximum", lambda: find(X[:, :0], max_over="C")),
        (ValueError, "above is NaN", lambda: find(above=np.nan)),
        (TypeError, "one real number", lambda: find(above="0.5")),
        (TypeError, "one real number", lambda: find(above=np.float32([0.1, 0.2]))),
        (TypeError, "one real number", lambda: find(above=np.complex64(1))),
        (ValueError, "cannot be negative", lambda: find(top=-1)),
        (ValueError, "cannot be negative", lambda: find(top=np.int8(-1))),
        (TypeError, "top must be an integer", lambda: find(top=2.0)),
        (TypeError, "top must be an integer", lambda: find(top=True)),
        (TypeError, "describes integers", lambda: find(dequantize=rs.Quant(1))),
        (ValueError, "has 2 scales", lambda: find(BYTES, dequantize=rs.Quant([1, 2], 0, "C"))),
        (ValueError, "only one of them", lambda: find(rs.Tensor(BYTES, quant=rs.Quant(2)), dequantize=rs.Quant(1))),
        (ValueError, "exactly one letter", lambda: take("NCHW")),
        (ValueError, "exactly one letter", lambda: take("NCHW->C")),
        (ValueError, "exactly one letter", lambda: take("NCHW->KLC")),
        (ValueError, "axis C has length 4", lambda: take("NCHW->K")),
        (ValueError, "needs an entry", lambda: take("NCHW->KCHW")),
        (TypeError, "at must be a dict", lambda: rs.take(X, "NCHW->KC", find())),
        (IndexError, r'at\["W"\] has 3', lambda: take(W=[3])),
        (IndexError, r'at\["W"\] has -4', lambda: take(W=[-4])),
        (IndexError, r'at\["N"\] has 1', lambda: take(N=[1])),
        (IndexError, "has 18446744073709551615", lambda: take(W=np.uint64([2**64 - 1]))),
        (IndexError, "has 3", lambda: take(x=X[:, :0], W=[3])),
        (TypeError, "indices are integers", lambda: take(W=[1.0])),
        (TypeError, "indices are integers", lambda: take(W=np.array([True]))),
        (ValueError, "must be a vector", lambda: take(W=1)),
        (ValueError, "has 2 indices", lambda: take(W=[0, 1])),
        (ValueError, "names axis 'Q'", lambda: argmax(over="Q")),
        (ValueError, "one letter", lambda: argmax(over="HW")),
        (TypeError, "axis letter", lambda: argmax(over=1)),
        (ValueError, "has no maximum", lambda: argmax(X[:, :0])),
        (ValueError, "drops axis H", lambda: argmax(axes="NCHW->W")),
        (OverflowError, "cannot hold index 256", lambda: argmax(np.zeros(257), "C", dtype="uint8")),
        (OverflowError, "cannot hold index 128", lambda: argmax(np.zeros(129), "C", dtype="int8")),
        (TypeError, "indices are integers", lambda: argmax(dtype="float32")),
        (TypeError, "indices are integers", lambda: argmax(dtype=bool)),
        (ValueError, '"linear" only', lambda: argmax(resize=rs.Resize(4, "opencv-nearest"))),
        (TypeError, "Resize", lambda: argmax(resize=(4, 4))),
        (ValueError, "named H and W", lambda: argmax(axes="NCAB", resize=LINEAR)),
        (ValueError, "to be resized", lambda: argmax(X[..., :0], resize=LINEAR)),
        (ValueError, "which resize changes", lambda: argmax(BYTES, resize=LINEAR, dequantize=rs.Quant([1, 2], 0, "H"))),
        (ValueError, "only those columns", lambda: nms(np.zeros((2, 6)))),
        (ValueError, r"must have \(K, 4\)", lambda: nms(BOXES[None])),
        (ValueError, "scores has shape", lambda: nms(scores=SCORES[:, None])),
        (ValueError, "scores has shape", lambda: nms([])),
        (ValueError, "classes has shape", lambda: nms(classes=[1])),
        (ValueError, "whole numbers", lambda: nms(classes=SCORES)),
        (ValueError, "whole numbers", lambda: nms(classes=[np.nan, 1], top=0)),
        (TypeError, "classes", lambda: nms(classes=["cat", "dog"])),
        (ValueError, "iou is 45", lambda: nms(iou=45)),
        (ValueError, "iou is -0.1", lambda: nms(iou=-0.1)),
        (ValueError, "iou is nan", lambda: nms(iou=np.nan)),
        (TypeError, "one real number", lambda: nms(iou=None)),
    ],
)
def test_refused(error, message, call):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    ("error", "shape", "options"),
    [
        (OverflowError, (1, 2, 3), {"x": np.zeros((1, 300, 2, 3))}),
        (ValueError, (2, 3), {}),
        (ValueError, (1, 2, 3), {"resize": LINEAR}),
        (TypeError, (1, 2, 3), {"dtype": "int64"}),
    ],
)
def test_a_refused_call_leaves_out_alone(error, shape, options):
    out = np.full(shape, 77, np.uint8)
    with pytest.raises(error):
        argmax(out=out, **options)
    assert (out == 77).all()


@pytest.mark.parametrize(
    ("axes", "hint"), [("NCHW", "NCHW->KC"), ("NAD", "NAD->KD"), ("NKHW", "NKHW->PW"), ("C", "C->K")]
)
def test_take_suggests_a_pattern_that_it_takes(axes, hint):
    x, at = np.zeros([2] * len(axes)), dict.fromkeys(axes, (0, 1, 1))
    with pytest.raises(ValueError, match=f'as in "{hint}"'):
        rs.take(x, axes, at)
    assert len(rs.take(x, hint, at)) == 3


def test_the_last_label_that_a_dtype_holds():
    assert argmax(np.arange(256), "C", dtype="uint8") == 255
    assert argmax(np.arange(128), "C", dtype="int8") == 127


@pytest.mark.parametrize("above", [21, np.float16(21), np.int8(21), np.array(21.0), Fraction(21)])
def test_a_threshold_is_any_number(above):
    assert find(above=above, top=np.uint8(9))[0].tolist() == [23, 22]


def test_huge_numbers():
    assert len(find(above=-(10**400), top=10**30)[0]) == 24
    assert len(find(above=10**400)[0]) == 0


@pytest.mark.parametrize("max_over", ["hw", "WH", "H W", ("H", "w"), ["H", "W"], np.str_("HW")])
def test_letters_in_any_form(max_over):
    values, at = find(axes=np.str_("n c h w"), max_over=max_over)
    assert (values.tolist(), list(at)) == ([5, 11, 17, 23], list("NCHW"))


@pytest.mark.parametrize(
    "index", [[2, 0], (-1, 0), range(2, -1, -2), np.uint8([2, 0]), np.array([2, 0], ">i8"), np.int64([0, 1, 2])[::-2]]
)
def test_indices_in_any_form(index):
    at = MappingProxyType({"w": index, "H": [1, 1], "C": "is not read", "Q": None})
    assert_same(rs.take(X, "nchw->ck", at), X[0, :, 1][:, [2, 0]].copy())


def test_nothing_found_goes_all_the_way():
    scores, at = find(max_over="C", above=99)
    boxes = rs.take(X, "NCHW->KC", at)
    assert boxes.shape == rs.take(X, "NCHW->KC", {"H": [], "W": []}).shape == (0, 4)
    for kept in (nms(boxes, scores, classes=at["C"]), nms([], [], classes=[])):
        assert_same(kept, np.zeros(0, np.int64))


def test_boxes_in_any_form():
    rows = np.hstack([BOXES, SCORES[:, None], [[7], [7]]])
    assert nms(rows[:, :4], rows[:, 4], classes=rows[:, 5], iou=np.float32(0.5)).tolist() == [1]
    assert nms(BOXES.astype(np.longdouble), tuple(SCORES)).tolist() == [1]
    assert nms(classes=range(2)).tolist() == [1, 0]
    scores = rs.Tensor(np.uint8([10, 200]), quant=rs.Quant([1, 0.01], 0, 0))
    assert nms(rs.Tensor(np.uint8(BOXES + 9), quant=rs.Quant(0.5, 9)), scores).tolist() == [0]


def test_the_axes_of_the_labels():
    assert argmax().shape == (1, 2, 3)
    assert argmax(axes="NCHW->WH").shape == (3, 2)
    assert argmax(axes="NCHW->NCHW").shape == (1, 1, 2, 3)
    out = rs.Tensor.zeros(rs.Layout((3, 2), "uint8", "WH"))
    assert argmax(out=out) is out
    assert (np.asarray(out) == 3).all()


def test_labels_may_overwrite_their_source():
    x = np.random.default_rng(0).integers(0, 99, (3, 9000), np.uint8)
    wanted = x.argmax(0)
    assert (argmax(x, "CW", out=x[0, ::-1]) == wanted).all()


@pytest.mark.usefixtures("no_collector")
def test_no_call_holds_its_source():
    memory = mmap.mmap(-1, 64)
    with rs.Tensor(memory, rs.Layout((4, 4), "float32", "AC")) as x:
        results = [rs.find(x), rs.take(x, "->KC", {"A": [1]}), rs.argmax(x, over="C"), nms(x, [1, 2, 3, 4])]
        with pytest.raises(IndexError) as raised:
            rs.take(x, "->KC", {"A": [4]})
    memory.close()
    assert all(kept is not None for kept in (*results, raised.value))


def on_mmap(values):
    """Such an array does not keep its mmap from closing."""
    memory = mmap.mmap(-1, values.nbytes)
    array = np.ndarray(values.shape, values.dtype, memory)
    array[...] = values
    return memory, array


@pytest.mark.parametrize(
    ("values", "call"),
    [
        (X, find),
        (X, argmax),
        (X, lambda x: take(x=x)),
        (np.int64([[[0] * 3] * 2]), lambda out: argmax(out=out)),
        *[(np.ones(1, dtype), lambda index: take(W=index)) for dtype in ("int64", "int32", "uint64")],
        *[(BOXES.astype(dtype), nms) for dtype in (np.float32, np.longdouble)],
        (SCORES, lambda scores: nms(scores=scores)),
        (np.int64([1, 2]), lambda classes: nms(classes=classes)),
    ],
)
def test_an_operand_on_a_closed_mmap(values, call):
    memory, array = on_mmap(values)
    call(array)
    memory.close()
    with pytest.raises(ValueError, match="has been closed"):
        call(array)


def test_an_mmap_cannot_close_during_a_call():
    """Each call reads its last argument after it has opened the one on the mmap."""

    class Closer:
        def __array__(self, *_args, **_options):
            with pytest.raises(BufferError):
                memory.close()
            return np.int64([1, 1])

    memory, index = on_mmap(np.int64([0, 1]))
    assert take(H=index, W=Closer())[:, 0].tolist() == [1, 4]
    memory, boxes = on_mmap(BOXES)
    assert nms(boxes, classes=Closer()).tolist() == [1]


@pytest.mark.parametrize("indices", [np.arange(1000, 201_000), range(1000, 201_000)], ids=["array", "range"])
def test_an_index_error_makes_no_object_for_each_index(indices):
    tracemalloc.start()
    try:
        with pytest.raises(IndexError, match="has 1000"):
            rs.take(SCORES, "A->K", {"A": indices})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 24 * len(indices)  # a list of integers takes 36 bytes for each
