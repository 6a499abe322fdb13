"""Buffers that touch unreadable guard pages, with noise in every gap."""

import mmap

import numpy as np

import restride as rs

from .system import protect

PAGE = mmap.PAGESIZE
NOISE = np.random.default_rng(0).integers(0, 256, 1 << 16, np.uint8)


class Arena:
    """Memory between two pages that fault when touched."""

    def __init__(self, size=48 << 20):
        whole = np.frombuffer(mmap.mmap(-1, size + 2 * PAGE), np.uint8)
        protect(whole.ctypes.data)
        protect(whole.ctypes.data + PAGE + size)
        self.bytes = whole[PAGE:-PAGE]

    def take(self, nbytes, at_end):
        """`nbytes` that touch one guard page, and the same with a margin on the other side."""
        assert nbytes + 128 <= len(self.bytes)
        around = self.bytes[len(self.bytes) - nbytes - 128 :] if at_end else self.bytes[: nbytes + 128]
        around[:] = np.resize(NOISE, len(around)) if len(around) > len(NOISE) else NOISE[: len(around)]
        return (around[128:] if at_end else around[:nbytes]), around


def with_unreadable(array, unreadable):
    """A copy of a page-aligned array, in which every page that holds only `unreadable` elements faults."""
    copy = np.frombuffer(mmap.mmap(-1, array.nbytes), array.dtype).reshape(array.shape)
    copy[...] = array
    pages = np.flatnonzero(np.broadcast_to(unreadable, array.shape).reshape(-1, PAGE // array.itemsize).all(1))
    assert len(pages)
    for page in pages.tolist():
        protect(copy.ctypes.data + page * PAGE)
    return copy


SOURCES, RESULTS = Arena(), Arena()


def block_of(layout):
    """The blocked axis and the block's size, read from the letters alone."""
    axes = layout.axes or ""
    letters = axes.rstrip("0123456789abcdefghijklmnopqrstuvwxyz")
    return (letters.index(axes[-1].upper()), int(axes[len(letters) : -1])) if letters != axes else (None, 1)


def block_views(memory, layout):
    """NumPy views of all the elements, each with the index that it stands for."""
    axis, block = block_of(layout)
    if 0 in layout.shape:
        return
    for position in range(1 if axis is None else min(block, layout.shape[axis])):
        index = tuple(slice(position, None, block) if i == axis else slice(None) for i in range(len(layout.shape)))
        shape = [len(range(n)[s]) for n, s in zip(layout.shape, index)]
        offset = layout.offset + position * layout.dtype.itemsize
        yield (*index, ...), np.ndarray(shape, layout.dtype, memory, offset, layout.strides)


def read(memory, layout):
    values = np.empty(layout.shape, layout.dtype)
    for index, view in block_views(memory, layout):
        values[index] = view
    return values


def write(memory, layout, values):
    for index, view in block_views(memory, layout):
        view[...] = values[index]


def strided(shape, dtype, strides, axes=None):
    """A layout whose span is exactly the bytes that its elements reach."""
    loose = rs.Layout(shape, dtype, axes, strides=strides, offset=1 << 40)
    axis, block = block_of(loose)
    counts = [-(-n // block) if i == axis else n for i, n in enumerate(shape)]
    back = 0 if 0 in shape else sum((n - 1) * -min(step, 0) for n, step in zip(counts, strides))
    return rs.Layout(shape, dtype, axes, strides=strides, offset=back)


def like(array):
    return strided(array.shape, array.dtype, array.strides)


class Guarded:
    """A tensor in an arena. `check` compares its elements, and every byte around them."""

    def __init__(self, arena, layout, at_end, values=None):
        self.layout, self.at_end = layout, at_end
        self.memory, self.around = arena.take(layout.span, at_end)
        if values is not None:
            write(self.memory, layout, values)
        self.before = self.around.copy()
        self.tensor = rs.Tensor(self.memory, layout)

    def values(self):
        return read(self.memory, self.layout)

    def check(self, expected, any_nan=False):
        got = self.values()
        assert_same(got, expected, any_nan)
        wanted = self.before.copy()
        write(wanted[128:] if self.at_end else wanted, self.layout, got)
        assert np.array_equal(self.around, wanted), "a byte that is no element has changed"


def assert_same(got, expected, any_nan=True):
    """Equal dtypes, shapes and bits."""
    got, expected = np.asarray(got), np.asarray(expected)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    if got.tobytes() == expected.tobytes():
        return
    got, expected = got.flatten(), expected.flatten()
    differs = (got.view(np.uint8) != expected.view(np.uint8)).reshape(len(got), -1).any(axis=1)
    if any_nan and got.dtype.kind == "f":
        differs &= ~(np.isnan(got) & np.isnan(expected))
    where = np.flatnonzero(differs)
    assert not len(where), f"{len(where)} differ, at {where[:5]}: {got[where[:5]]}, not {expected[where[:5]]}"
