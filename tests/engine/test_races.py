"""Threads hammer each piece of state that they share. Under a GIL little can go wrong, and a few rounds do."""

import gc
import itertools
import mmap
import string
import sys
import sysconfig
import threading
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import restride as rs
from restride._engine import engine

FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
without_gil = pytest.mark.skipif(not FREE_THREADED, reason="this Python has a GIL")


def hammer(rounds, *steps):
    """Calls each step on a thread of its own, with a number that grows, until all have had so many rounds."""
    rounds = rounds if FREE_THREADED else rounds // 1000
    start, unfinished = threading.Barrier(len(steps)), set(range(len(steps)))

    def repeat(thread):
        start.wait()
        try:
            for i in itertools.count():
                steps[thread](i)
                if i == rounds:
                    unfinished.discard(thread)
                if not unfinished:
                    return
        finally:
            unfinished.clear()

    with ThreadPoolExecutor(len(steps)) as threads:
        list(threads.map(repeat, range(len(steps))))


@without_gil
def test_the_import_leaves_the_gil_off():
    assert not sys._is_gil_enabled()


def test_jobs_and_shortcuts():
    """There are more of both than a cache keeps."""
    x = np.arange(600).astype(np.uint8)
    norms = [rs.Norm(mean, 3) for mean in range(300)]
    wanted = [((x - np.float32(mean)) / np.float32(3)).tobytes() for mean in range(300)]

    def convert(i):
        length, mean = 300 + i * 7 % 300, i * 11 % 300
        assert rs.convert(x[:length], normalize=norms[mean]).tobytes() == wanted[mean][: 4 * length]

    before = rs.isa()
    engine.use_isa(before, eager=True)
    try:
        hammer(30_000, convert, convert, convert)
    finally:
        engine.use_isa(before)


def test_the_jobs_of_a_resize():
    image, resizes = np.full((4, 4, 3), 7, np.uint8), [rs.Resize((3, 4 + n), "linear", fit="pad") for n in range(300)]

    def resize(i):
        planes = rs.convert(image, "HWC->CHW", resize=resizes[i % 300], fill=7, dtype="int16")
        assert planes.tobytes() == np.int16(7).tobytes() * (9 * (4 + i % 300))

    hammer(10_000, resize, resize, resize)


@without_gil
def test_a_thread_has_caches_of_its_own():
    def entries_after(lengths):
        for n in lengths:
            rs.convert(np.zeros(n, np.uint8))
        return engine.cache_sizes()[0][0]

    engine.clear_caches()
    with ThreadPoolExecutor(1) as other:
        assert (entries_after([1, 2]), other.submit(entries_after, [3]).result(), entries_after([])) == (2, 1, 2)


def test_a_thread_that_ends_leaves_no_caches():
    def memory_after(threads):
        for _ in range(threads):
            with ThreadPoolExecutor(1) as other:
                other.submit(rs.convert, WIDE, "HW->WH").result()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    before, after = memory_after(5), memory_after(50)
    tracemalloc.stop()
    assert after - before < 100_000  # the buckets of one thread's caches take 8 KiB


PAIRS = list(itertools.permutations(string.ascii_uppercase, 2))
WIDE = np.float32([[1, 2, 3], [6, 5, 4]])


def name_axes(a, b):
    assert rs.Layout((2, 3), "uint8", a + b).axes == a + b


def name_a_conversion(a, b):
    assert rs.convert(WIDE[:0], f"{a}{b}->{b}{a}").shape == (3, 0)


def name_a_reduction(a, b):
    assert rs.argmax(WIDE, a + b, over=b).tolist() == [2, 0]


@pytest.mark.parametrize("call", [name_axes, name_a_conversion, name_a_reduction])
def test_remembered_patterns(call):
    """Threads look up the latest of one that keeps waking, in their midst, to make up more than are remembered."""
    latest = [PAIRS[0]]

    def make_up(i):
        call(*PAIRS[i % len(PAIRS)])
        if i % 300 == 0:
            latest[0] = PAIRS[i % len(PAIRS)]
            time.sleep(1e-4)

    hammer(200_000, make_up, *[lambda _: call(*latest[0])] * 2)


def test_a_geometry_that_keeps_being_replaced():
    arrays = [np.zeros((0,) * rank) for rank in (1, 2, 3)]

    def convert(i):
        assert rs.convert(arrays[i % 3]).ndim == 1 + i % 3

    hammer(60_000, convert, convert, convert)


def test_a_converters_preparations():
    """There are more shapes than it keeps, so each thread replaces what the others are running."""
    converter = rs.Converter("HW->NHW", resize=rs.Resize(3, "opencv-nearest", fit="pad"), fill=7, dtype="int16")
    image, wanted = np.full((12, 12), 7, np.uint8), np.int16(7).tobytes() * 9

    def convert(i):
        assert converter(image[: 1 + i % 12]).tobytes() == wanted

    def convert_list(i):
        assert converter([image[: 1 + i % 12], image[:, : 1 + i % 5]]).tobytes() == 2 * wanted

    hammer(20_000, convert, convert, convert_list)


def test_per_axis_constants_of_a_view():
    scales = np.arange(1, 1025, dtype=np.float32)
    whole = rs.Tensor(np.ones(1024, np.int8), quant=rs.Quant(scales, axis=0))
    shared = [(whole[::2], scales[::2])]

    def convert(i):
        if i % 2:
            shared[0] = whole[i % 99 :: 2], scales[i % 99 :: 2]
        view, wanted = shared[0]
        assert rs.convert(view).tobytes() == wanted.tobytes()

    hammer(30_000, convert, convert, convert)


class Owner:
    pass


def test_release_against_views():
    """What a view holds is never something that has been freed."""
    memory, layout = np.zeros(8, np.uint8), rs.Layout([8], "uint8")
    address, shared = memory.ctypes.data, [(rs.Tensor(memory), lambda: memory)]

    def renew(_):
        owner = Owner()
        tensor = rs.Tensor.from_address(address, 8, layout, owner=owner)
        shared[0], old = (tensor, weakref.ref(owner)), shared[0][0]
        old.release()

    def view(_):
        tensor, owner = shared[0]
        with suppress(ValueError):
            for _ in range(20):
                held = tensor.raw
                assert owner() is not None
                del held

    hammer(100_000, renew, view, view, lambda _: shared[0][0].release())


@pytest.mark.parametrize(("kind", "arguments"), [(rs.Tensor, ()), (rs.Yuv, ("NV12", (2, 2)))])
def test_release_against_repr(kind, arguments):
    class Interrupted(kind):
        @property
        def shape(self):
            self.release()  # as another thread may, at just this time
            return super().shape

    assert repr(Interrupted(bytes(6), *arguments)) == "<Interrupted, released>"


def as_reader(memory):
    tensor = rs.Tensor(memory, rs.Layout((1, 2, 2), ">u2", "CHW"))
    return tensor, rs.FeatureView(tensor)


def as_frame(memory):
    frame = rs.Yuv(memory, "NV12", (2, 2))
    return frame, frame


def read(reader):
    assert reader.at(0, 1, 1) == 0


def write(view):
    view[0, 1, 1] = 0


def decode(frame):
    assert rs.convert(frame)[0, 0].tolist() == [0, 154, 0]


@pytest.mark.parametrize(("wrap", "use"), [(as_reader, read), (as_reader, write), (as_frame, decode)])
def test_release_against_access(wrap, use):
    """The memory is unmapped as soon as nothing holds it."""
    shared = [wrap(mmap.mmap(-1, 4096))]

    def renew(_):
        shared[0], old = wrap(mmap.mmap(-1, 4096)), shared[0][0]
        old.release()

    def access(_):
        with suppress(ValueError):
            user = shared[0][1]
            for _ in range(20):
                use(user)

    hammer(5_000, renew, access, access, access)


LINE = np.arange(2000, dtype=np.float32)


def slice_by(begin):
    assert rs.strided_slice(LINE, begin, [1002]).tolist() == [1000, 1001]


def pad_by(pair):
    assert len(rs.convert(LINE[:0], "W", pad={"W": pair})) == 2000


def normalize_by(means):
    assert rs.Norm(means).mean == (1000, 1000)


@pytest.mark.parametrize(("call", "length"), [(slice_by, 1), (pad_by, 2), (normalize_by, 2)])
def test_a_list_that_another_thread_changes(call, length):
    numbers = []

    def change(i):
        numbers.clear()
        numbers.extend([int("1000") for _ in range(length)])  # new objects, which the list alone holds
        _reuse = [i + 2000, i + 3000]

    def use(_):
        with suppress(ValueError, IndexError):
            call(numbers)

    hammer(60_000, change, use, use)


def test_a_dict_that_another_thread_changes():
    at = {"W": np.int64([5])}

    def change(_):
        at["W"] = np.int64([5])
        _reuse = np.int64([6])

    def take(_):
        assert rs.take(LINE, "W->K", at).tolist() == [5]

    hammer(60_000, change, take, take)


IMAGE = rs.Tensor(np.zeros((2, 2, 2), np.uint8), "CHW")
ARGUMENTS = {
    rs.Norm: [(1, 2)],
    rs.Quant: [0.5, 2],
    rs.Layout: [(2, 3), "uint8"],
    rs.Resize: [8, "linear"],
    rs.Warp: [np.eye(3), 8, "opencv4-linear"],
    rs.Tensor: [LINE],
    rs.Yuv: [bytes(6), "NV12", (2, 2)],
    rs.FeatureReader: [IMAGE],
}


@pytest.mark.parametrize("kind", ARGUMENTS)
def test_an_object_is_initialised_once(kind):
    shared, built = [kind.__new__(kind)], []

    def build(_):
        blank = shared[0]
        try:
            blank.__init__(*ARGUMENTS[kind])
            built.append(blank)
        except TypeError:
            shared[0] = kind.__new__(kind)

    def contend_for_the_image(_):
        for _ in range(20):
            assert not IMAGE.readonly

    rivals = [contend_for_the_image] * 2 if kind is rs.FeatureReader else []
    hammer(200_000 if rivals else 10_000, build, build, build, *rivals)
    assert len(set(map(id, built))) == len(built) > 0
