"""Huge sizes, half-built objects and hostile arguments give a result or an exception."""

import contextlib
import gc
import random
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from support import EMULATED, WINE
from support.memory import assert_same
from support.system import sparse_memory

import restride as rs

CLEAR_ERRORS = (TypeError, ValueError, IndexError, OverflowError, BufferError, MemoryError)
clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache


def test_offsets_beyond_4_gib():
    layout = rs.Layout((3, 100), "float32", "HW", strides={"H": 2**31 + 4}, offset=2**32)
    values = np.arange(300, dtype=np.uint16).reshape(3, 100)
    with sparse_memory(layout.span) as memory, rs.Tensor(memory, layout) as tensor:
        rs.convert(values, out=tensor)
        assert memory[-4:] == np.float32(299).tobytes()
        assert tensor[2, 99] == 299
        assert_same(rs.strided_slice(tensor, [2], [0], [-1]), np.float32(values[:0:-1]))
        assert_same(rs.convert(tensor, "->WH", dtype="uint16"), values.T)


def test_indices_near_the_64_bit_limit():
    n = 2**63 - 1
    endless = rs.Tensor(b"\7", rs.Layout((n,), "uint8", strides=(0,)))
    assert endless[n - 1] == endless[-n] == 7
    assert rs.strided_slice(endless, [0], [n], [2**62]).shape == (2,)
    assert rs.strided_slice(endless, [-1], [-(2**63)], [-(2**63)]).shape == (1,)
    far = rs.Tensor(bytes(range(100)), rs.Layout((1, 100), "uint8", strides=(2**62, 1)))
    assert rs.convert(far[::-3], dtype="int8").tolist() == [list(range(100))]


@pytest.mark.parametrize("n", [2**50, 2**62, 2**63 - 1])
def test_a_result_too_large_to_allocate(n):
    endless = rs.Tensor(b"\0", rs.Layout((n,), "uint8", "W", strides=(0,)))
    for call in (
        lambda: rs.copy(endless),
        lambda: rs.convert(endless, dtype="float32"),
        lambda: rs.convert(b"\0", "W", pad={"W": (0, n - 1)}),
        lambda: rs.convert(b"\0", "C", pad={"C": (0, n - 1)}, normalize=rs.Norm([1], [2])),
        lambda: rs.Tensor.zeros(rs.Layout((n,), "uint8")),
    ):
        with pytest.raises(MemoryError):
            call()


def test_a_resize_whose_rows_are_too_many_to_hold():
    src, resize = np.full((9, 9, 1024), 7, np.uint8), rs.Resize(1, "pillow-box")
    vast = [0, 0, 1 << 18, 1 << 20]  # whose one pixel needs all of its 2**48 bytes, more than any system promises
    out = np.zeros((1, 3, 1, 1024), np.uint8)
    with pytest.raises(MemoryError, match="rows and weights"):
        rs.convert(src, "HWC->NHWC", resize=resize, boxes=[vast], pad={"H": (1, 1)}, fill=9, out=out)
    assert not out.any()
    assert (rs.convert(src, "HWC", resize=resize) == 7).all()


@pytest.mark.parametrize("call", [rs.copy, rs.convert, lambda x, out: rs.strided_slice(x, [], [], out=out)])
def test_a_wrong_out_is_refused_before_an_overlapping_source_is_copied(call):
    out = np.zeros(4, np.uint8)
    with pytest.raises(ValueError, match="out has shape"):
        call(np.broadcast_to(out[:1], (2**60,)), out=out)


CLASSES = [rs.Coordinates, rs.Layout, rs.Quant, rs.Norm, rs.Resize, rs.Tensor, rs.Yuv, rs.FeatureReader, rs.FeatureView]


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize(
    "use",
    [
        lambda x: x[0, 0, 0],
        lambda x: x.shape,
        lambda x: rs.copy(x),
        lambda x: rs.FeatureReader(x),
        lambda x: rs.Tensor(bytes(8), x),
        lambda x: rs.Tensor(bytes(8), quant=x),
        lambda x: rs.Tensor(bytes(8))[x],
        lambda x: rs.convert(bytes(8), normalize=x),
        lambda x: rs.convert(bytes(8), dequantize=x),
        lambda x: rs.convert(bytes(8), out=x),
        lambda x: rs.convert(np.ones((2, 2), np.uint8), "HW", resize=x),
        lambda x: rs.convert(x),
    ],
)
def test_half_built_objects(kind, use):
    # Coordinates is plain Python, whose unset attribute is an AttributeError; so is a name that a class lacks.
    with pytest.raises((TypeError, ValueError, AttributeError)) as refusal:
        use(kind.__new__(kind))
    assert refusal.type is not AttributeError or kind is rs.Coordinates or "'shape'" in str(refusal.value)


def test_a_second_init_of_a_resize_is_refused_before_its_arguments():
    with pytest.raises(TypeError, match="immutable"):
        rs.Resize(3, "linear").__init__(0, "linear")


def test_an_init_that_starts_within_another_is_not_undone():
    resize = rs.Resize.__new__(rs.Resize)

    class Meddler:
        def __index__(self):
            resize.__init__(8, "linear")
            return 5

    with pytest.raises(TypeError, match="immutable"):
        resize.__init__(3, "opencv-area", fit="crop", edge=Meddler())
    assert resize == rs.Resize(8, "linear")


def test_a_second_init_is_refused():
    tensor = rs.Tensor(np.ones((2, 2, 2)), "CHW")
    reader = rs.FeatureReader(tensor)
    for built in (tensor, reader):
        with pytest.raises(TypeError, match="already"):
            built.__init__(rs.Tensor(np.zeros((1, 1, 1)), "CHW"))
    assert reader.at(1, 1, 1) == 1


def test_a_subclass_cannot_lie_about_its_size():
    class Liar(rs.Layout):
        span = nbytes = 1

    class Wide(rs.Tensor):
        shape = (10**6,)

    with pytest.raises(ValueError, match="spans 1000"):
        rs.Tensor(bytes(1), Liar((1000,), "uint8"))
    assert rs.convert(Wide(b"\1\2")).tolist() == [1, 2]


@pytest.mark.parametrize(("kind", "arguments"), [(rs.Tensor, ()), (rs.Yuv, ("NV12", (2, 2)))])
def test_repr_says_released_only_and_always_after_a_release(kind, arguments):
    class Fixed(kind):
        shape = layout = "fixed"

    class Failing(kind):
        shape = layout = property(lambda self: int("its own error"))

    fixed = Fixed(bytes(6), *arguments)
    assert repr(fixed).startswith("<Fixed fixed")
    fixed.release()
    assert repr(fixed) == "<Fixed, released>"
    with pytest.raises(ValueError, match="its own error"):
        repr(Failing(bytes(6), *arguments))


def test_repr_of_a_released_tensor_leaves_its_quant_alone():
    class Unprintable(rs.Quant):
        __str__ = None

    tensor = rs.Tensor(bytes(6), quant=Unprintable(0.5, 3))
    tensor.release()
    assert repr(tensor) == "<Tensor, released>"


def test_an_index_that_releases_the_tensor():
    class Releasing:
        def __index__(self):
            tensor.release()
            return 0

    tensor = rs.Tensor(np.ones((200, 200, 200)), "CHW")
    with pytest.raises(ValueError, match="released"):
        rs.FeatureReader(tensor).at(0, 0, Releasing())
    tensor = rs.Tensor(np.ones((200, 200, 200)))
    assert tensor[0, 0, Releasing()] == 1


def test_a_list_that_empties_itself_while_it_is_read():
    class Emptying:
        def __index__(self):
            begin.clear()
            return 0

    begin = [Emptying(), 0, 0]
    with pytest.raises(ValueError, match="one length"):
        rs.strided_slice(np.ones((2, 2, 2)), begin, [1, 1, 1])


def test_begin_changes_during_run():
    x, y, begin = np.arange(200_000, dtype=np.int32), np.empty(100_000, np.int32), np.zeros(1, np.int64)
    layer, done = rs.StridedSliceLayer(), threading.Event()
    layer.configure(x, begin, [len(y)], [1], y, offset=True)

    def meddle():
        while not done.wait(1e-5):
            begin[0] = random.choice([0, 5, 100_000, 199_999, 2**62])

    thread, slices_are_whole = threading.Thread(target=meddle), []
    thread.start()
    try:
        # A begin near the end leaves too few elements, and is refused. Enough runs must get through.
        for _ in range(1_000_000):
            with contextlib.suppress(ValueError):
                layer.run()
                slices_are_whole.append(np.array_equal(y, x[y[0] :][: len(y)]))
            if len(slices_are_whole) == 100:
                break
    finally:
        done.set()
        thread.join()
    assert slices_are_whole == [True] * 100


def test_a_million_calls_leak_nothing():
    x, out, norm = np.zeros((8, 8, 3), np.uint8), np.zeros((3, 8, 8), np.float32), rs.Norm(1, 2)
    tensor, begin = rs.Tensor(x, "HWC", quant=rs.Quant(1)), [1000]
    reader, resize = rs.FeatureView(tensor), rs.Resize(4, "pillow-box")
    cheap = [
        lambda: rs.strided_slice(x, begin, [0], [-1]),
        lambda: rs.convert(x, "HWC->CHW", normalize=norm, out=out),
        lambda: rs.copy(tensor, out=x),
        lambda: reader.at(0, 0, 0),
        lambda: memoryview(tensor[1:]),
        lambda: rs.convert(rs.Yuv(x.ravel(), "NV12", (8, 8))[1:], "->NCHW", boxes=[(0, 0, 9, 9)], resize=resize),
    ]
    failing = [
        lambda: rs.strided_slice(x, begin, [0], [0]),
        lambda: rs.convert(x, normalize=norm, out=out),
        lambda: rs.copy(x, out=out),
        lambda: reader.at(9, 0, 0),
        lambda: np.frombuffer(tensor[::2], np.uint8),
    ]

    def state(rounds):
        for _ in range(rounds):
            for call in cheap * 16:
                call()
            for call in failing:
                with contextlib.suppress(*CLEAR_ERRORS):
                    call()
        gc.collect()
        clear_caches()
        watched = (x, out, norm, tensor, begin, begin[0], x.dtype, out.dtype, None)
        return tracemalloc.get_traced_memory()[0], np.array([sys.getrefcount(item) for item in watched])

    tracemalloc.start()
    (memory, counts), (memory_after, counts_after) = state(10), state(500 if EMULATED or WINE else 10_000)
    tracemalloc.stop()
    assert memory_after - memory < 20_000
    assert abs(counts_after - counts).max() < 100
