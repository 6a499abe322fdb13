"""From the ways in which vendors describe a buffer to strides and sizes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, SupportsIndex, Union

from ._axes import Axes, find_axis, parse_axes
from ._checks import integer, integers
from ._dtype import checked_dtype
from ._offsets import OffsetMap

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

Integers = Iterable[SupportsIndex]
ByAxis = Union[Mapping[str, SupportsIndex], Mapping[int, SupportsIndex]]


def _for_each_axis(values: Integers, name: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    numbers = integers(values, name)
    if len(numbers) != len(shape):
        raise ValueError(f"{name} is {numbers}, but needs one entry for each axis of shape {shape}")
    return numbers


def _by_axis(values: ByAxis, name: str, axes: Axes, ndim: int, least: int | None = None) -> dict[int, int]:
    if not isinstance(values, Mapping):
        raise TypeError(f'{name} must be a dict such as {{"H": 64}}, not {type(values).__name__}')
    found = {find_axis(k, axes.letters, ndim, name): integer(v, f"{name}[{k!r}]", least) for k, v in values.items()}
    if len(found) < len(values):
        raise ValueError(f"{name} is {values}, which names an axis twice")
    return found


def _fill_strides(extents: list[int], inner: int, given: dict[int, int], align: dict[int, int]) -> tuple[int, ...]:
    """Each stride that is not given covers the `inner` bytes of the axes inside it."""
    strides = []
    for axis in reversed(range(len(extents))):
        multiple = align.get(axis, 1)
        stride = integer(given.get(axis, inner + -inner % multiple), f"the stride of axis {axis}")
        if stride % multiple:
            raise ValueError(f"strides gives axis {axis} {stride} bytes, but align wants a multiple of {multiple}")
        strides.append(stride)
        inner = max(inner, abs(stride) * extents[axis]) if extents[axis] else 0
    return tuple(reversed(strides))


class Layout(OffsetMap):
    """Where each element of a tensor lies in a buffer.

    shape:        the length of each axis, outermost first.
    axes:         a capital for each axis. In "NCHW16c", 16 channels lie together innermost.
    strides:      bytes, for each axis or as a dict of some; the others are dense around those.
    align:        bytes: {"H": 64} rounds that axis's stride up to a multiple of 64.
    padded_shape: elements: strides are dense over this larger shape.
    offset:       bytes to the first element.
    nbytes:       what to allocate, all padding included.

    >>> frame = Layout((2, 5, 3), "uint8", "HWC", align={"H": 16})
    >>> frame.strides, frame.byte_offset((1, 2, 0)), frame.span, frame.nbytes
    ((16, 3, 1), 22, 31, 32)
    """

    __module__ = "restride"
    __slots__ = ("_axes", "_nbytes")

    def __init__(
        self,
        shape: Integers,
        dtype: DTypeLike,
        axes: str | None = None,
        *,
        strides: Integers | ByAxis | None = None,
        align: ByAxis | None = None,
        padded_shape: Integers | None = None,
        offset: SupportsIndex = 0,
        nbytes: SupportsIndex | None = None,
    ) -> None:
        lengths, element, names = integers(shape, "shape", least=0), checked_dtype(dtype), parse_axes(axes)
        if axes is not None and len(names.letters) != len(lengths):
            hint = "; shape follows the capitals, and counts elements, not blocks" if names.block else ""
            raise ValueError(f'axes "{axes}" names {len(names.letters)} axes, but shape is {lengths}{hint}')
        extents = list(lengths if padded_shape is None else _for_each_axis(padded_shape, "padded_shape", lengths))
        if any(padded < length for padded, length in zip(extents, lengths)):
            raise ValueError(f"padded_shape is {tuple(extents)}, but must be at least shape {lengths} on every axis")
        if names.block:
            extents[names.block_axis] = -(-extents[names.block_axis] // names.block)

        if isinstance(strides, Mapping):
            given = _by_axis(strides, "strides", names, len(lengths))
        else:
            given = {} if strides is None else dict(enumerate(_for_each_axis(strides, "strides", lengths)))
        multiples = {} if align is None else _by_axis(align, "align", names, len(lengths), least=1)
        innermost = integer(element.itemsize * (names.block or 1), "the size of a block")
        steps = _fill_strides(extents, innermost, given, multiples)
        start = integer(offset, "offset", least=0)

        # Everything is checked before self is touched, so that a refused layout cannot be used.
        geometry = (lengths, element, steps, start, names.block_axis, names.block)
        span = OffsetMap(*geometry).span
        if nbytes is None:
            nbytes = max(span, start + max((n * step for n, step in zip(extents, steps)), default=0))
        size = integer(nbytes, "nbytes")
        if size < span:
            raise ValueError(f"nbytes is {size}, but the elements span {span} bytes")
        super().__init__(*geometry)
        self._axes, self._nbytes = str(names) or None, size

    @classmethod
    def acl(cls, dims: Integers, dtype: DTypeLike, padding: Integers = (0, 0, 0, 0), axes: str | None = None) -> Layout:
        """The layout of an ARM Compute Library tensor. Its `nbytes` is ACL's `total_size`.

        `dims` run innermost first, as in ACL, and `shape` is their reverse. `padding` is top, right,
        bottom and left, in elements. `axes` may name more axes than `dims`; those have length 1.

        >>> layout = Layout.acl([5, 3], "float32", padding=(1, 2, 1, 2), axes="CHW")
        >>> layout.shape, layout.offset, layout.nbytes
        ((1, 3, 5), 44, 180)
        """
        lengths, border = integers(dims, "dims", least=0), integers(padding, "padding", least=0)
        names, size = parse_axes(axes), checked_dtype(dtype).itemsize
        if len(border) != 4:
            raise ValueError(f"padding is {border}, but must be (top, right, bottom, left)")
        if names.block:
            raise ValueError(f'axes is "{axes}", but an ACL tensor has no blocked axis')
        lengths += (1,) * (len(names.letters) - len(lengths))
        top, right, bottom, left = border
        # Even a tensor of one row is a plane, with a border above and below.
        width, height = (*lengths, 1, 1)[:2]
        steps = [size]
        for extent in (left + width + right, top + height + bottom, *lengths[2:]):
            steps.append(steps[-1] * extent)
        strides, offset = steps[: len(lengths)][::-1], top * steps[1] + left * size
        return cls(lengths[::-1], dtype, axes, strides=strides, offset=offset, nbytes=steps[-1])

    @property
    def axes(self) -> str | None:
        """The axis letters, with the suffix of a blocked axis; None if there are none."""
        return self._axes

    @property
    def nbytes(self) -> int:
        """The bytes to allocate, all padding included."""
        return self._nbytes

    def _identity(self) -> tuple[Any, ...]:
        return self.shape, self.dtype.name, self.axes, self.strides, self.offset, self.nbytes

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Layout) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        constructor = partial(type(self), strides=self.strides, offset=self.offset, nbytes=self.nbytes)
        return constructor, (self.shape, self.dtype.name, self.axes)

    def __repr__(self) -> str:
        text = "{}, {!r}, {!r}, strides={}, offset={}, nbytes={}".format(*self._identity())
        return f"{type(self).__name__}({text})"
