"""The shape of a conversion: which axis of the source each axis of the result is, and its border."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ._axes import Axes, find_axis, parse_axes, parse_pattern
from ._checks import integer
from ._parts import Side

Pad = tuple[tuple[str, int, int], ...]
Box = tuple[range, ...]


class Geometry(NamedTuple):
    src_letters: str
    letters: str
    shape: tuple[int, ...]
    sources: tuple[int | None, ...]  # for each axis of the result, the source's; None if it is added
    interior: Box  # where the source goes

    def border(self) -> Iterator[Box]:
        """Boxes that together are the result less the interior."""
        whole = tuple(map(range, self.shape))
        for axis, inside in enumerate(self.interior):
            for side in (range(inside.start), range(inside.stop, self.shape[axis])):
                if side:
                    yield (*self.interior[:axis], side, *whole[axis + 1 :])


def _letters(named: Axes, side: Side | None, name: str, pattern: str | None) -> str:
    """One side's letters: those in the pattern, which must agree with a Tensor's own."""
    own = parse_axes(side.axes if side else None)
    if named.letters and own.letters and named not in (own, Axes(own.letters)):
        hint = "" if "->" in str(pattern) else f'; to name the result\'s, write "->{named}"'
        raise ValueError(f'"{pattern}" gives {name} the axes "{named}", but it is a Tensor with axes "{own}"{hint}')
    if named.block and not own.block:
        raise ValueError(f'"{pattern}" has a blocked axis, so {name} must be a Tensor whose Layout has axes "{named}"')
    if side and named.letters and len(named.letters) != len(side.shape):
        hint = "; describe raw memory with Tensor(buffer, Layout(...))" if len(side.shape) == 1 else ""
        raise ValueError(f'"{pattern}" names {len(named.letters)} axes, but {name} has shape {side.shape}{hint}')
    return named.letters or own.letters


def find_geometry(pattern: str | None, src: Side, out: Side | None, pad: Pad) -> Geometry:
    src_axes, out_axes = parse_pattern(pattern)
    src_letters, letters = _letters(src_axes, src, "src", pattern), _letters(out_axes, out, "out", pattern)
    if letters and not src_letters and src.shape:
        # Only out's own letters may stand for the source's: an arrow that did nothing would mislead.
        if out_axes.letters or len(letters) != len(src.shape):
            raise ValueError(
                f'the result has axes "{letters}", but src, of shape {src.shape}, has no letters; '
                f'name them too, as in "HWC->{letters}"'
            )
        src_letters = letters
    letters = letters or src_letters

    for letter, length in zip(src_letters, src.shape):
        if letter not in letters and length != 1:
            raise ValueError(
                f'"{src_letters}->{letters}" drops axis {letter}, which must have length 1, '
                f"but src has shape {src.shape}"
            )
    sources: tuple[int | None, ...] = tuple(range(len(src.shape)))
    if letters:
        sources = tuple(src_letters.index(letter) if letter in src_letters else None for letter in letters)

    shape = [1 if axis is None else src.shape[axis] for axis in sources]
    interior = list(map(range, shape))
    for letter, before, after in pad:
        axis = find_axis(letter, letters, len(shape), "pad")
        interior[axis] = range(before, before + shape[axis])
        shape[axis] = integer(before + shape[axis] + after, f"the padded length of axis {letter}")
    if out and out.shape != tuple(shape):
        how = f'"{src_letters}->{letters}" of {src.shape}'
        if not ((src_axes.letters or src.axes) and (out_axes.letters or out.axes)):
            how = 'to reorder axes, name both sides, as in "HWC->CHW"'
        raise ValueError(f"out has shape {out.shape}, but the result has shape {tuple(shape)} ({how})")
    return Geometry(src_letters, letters, tuple(shape), sources, tuple(interior))
