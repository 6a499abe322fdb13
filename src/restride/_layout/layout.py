"""Where each element of a tensor lies in a buffer."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, SupportsIndex

from .._subclasses import Subclassable
from .._tracebacks import forgets_arguments
from . import layouts
from .layouts import checked_dtype, dtype_name, integers, parse_axes

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

Integers = Iterable[SupportsIndex]


class Layout(Subclassable, layouts.Layout):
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
    __slots__ = ()

    @classmethod
    @forgets_arguments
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

    def _identity(self) -> tuple[Any, ...]:
        return self.shape, dtype_name(self.dtype), self.axes, self.strides, self.offset, self.nbytes

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Layout) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        constructor = partial(type(self), strides=self.strides, offset=self.offset, nbytes=self.nbytes)
        return constructor, (self.shape, dtype_name(self.dtype), self.axes)

    def __repr__(self) -> str:
        text = "{}, {!r}, {!r}, strides={}, offset={}, nbytes={}".format(*self._identity())
        return f"{type(self).__name__}({text})"
