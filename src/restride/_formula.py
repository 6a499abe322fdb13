"""The values of a conversion: its dtype, and its steps as the operations that the kernels run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ._constants import Norm, QuantConstants
from ._engine import VALUE_TYPES
from ._geometry import Geometry
from ._parts import Side


class Steps(NamedTuple):
    dequantize: QuantConstants | None
    denormalize: Norm | None
    normalize: Norm | None
    quantize: QuantConstants | None


class Operation(NamedTuple):
    name: str
    axis: int | None  # of the result, that the constants run along
    constants: np.ndarray[Any, Any]  # float32: a row for each constant, a column for each index


class Formula(NamedTuple):
    dtype: np.dtype[Any]
    operations: list[Operation] | None  # None if the bits move unchanged
    quantize: QuantConstants | None  # with its axis as a position in the result


def _one_quant(passed: QuantConstants | None, name: str, side: Side, letters: str, role: str) -> QuantConstants | None:
    """The Quant of one side: the one passed, or its Tensor's."""
    if passed is None:
        return side.quant
    bound = passed._bound(side.shape, letters, side.dtype, name)
    if side.quant is not None and bound != side.quant:
        raise ValueError(f"{name} is {passed}, but {role} is a Tensor with {side.quant}; pass only one of them")
    return bound


def _result_dtype(dtype: np.dtype[Any] | None, src: Side, out: Side | None, steps: Steps) -> np.dtype[Any]:
    if out and dtype is not None and dtype != out.dtype:
        raise TypeError(f"dtype is {dtype}, but out has dtype {out.dtype}; they must agree")
    if out or dtype is not None:
        return out.dtype if out else np.dtype(dtype)
    if steps.quantize:
        raise TypeError('quantize needs an integer dtype for the result: pass dtype="int8", for one, or an out')
    return np.dtype(np.float32) if any(steps) or src.quant else src.dtype


def _check_value_types(src: np.dtype[Any], dst: np.dtype[Any]) -> None:
    written = [name for name in VALUE_TYPES if name != "float64"]
    if src.name not in VALUE_TYPES:
        raise TypeError(f"src has dtype {src}, but value steps and changes of dtype read only {', '.join(VALUE_TYPES)}")
    if dst.name not in written:
        raise TypeError(
            f"the result has dtype {dst}, but value steps and changes of dtype write only {', '.join(written)}"
        )
    if (src.name, dst.name) == ("float64", "int32"):
        raise TypeError(
            "src has dtype float64, which would lose digits in float32 on its way to int32; use NumPy's rint"
        )


class _Compiler:
    """Turns steps into operations, leaving out those that change no bit of the result."""

    def __init__(self, geometry: Geometry, dtype: np.dtype[Any], filled: bool) -> None:
        self.geometry, self.dtype, self.filled = geometry, dtype, filled

    def result_axis(self, src_axis: object) -> int | None:
        sources = self.geometry.sources
        return sources.index(src_axis) if isinstance(src_axis, int) and src_axis in sources else None

    def arithmetic(self, name: str, values: Any, axis: int | None, step: str) -> Iterator[Operation]:
        """`values` is a scalar, or has one value for each of the source's indices along `axis`."""
        constants = np.array(values, np.float32, ndmin=2)
        if name == "subtract":
            name, constants = "add", -constants
        if axis is not None and isinstance(values, tuple):
            inside, length = self.geometry.interior[axis], self.geometry.shape[axis]
            if len(inside) < length and self.filled:
                letter = self.geometry.letters[axis]
                raise ValueError(f"fill must pass through {step}, which has no values for the border of axis {letter}")
            if values:
                constants = np.pad(constants, ((0, 0), (inside.start, length - inside.stop)), "edge")
        # Adding +0 turns -0 into +0, which only a float result shows.
        idle = (
            (constants == 0) & (np.signbit(constants) | (self.dtype.kind != "f")) if name == "add" else constants == 1
        )
        if not idle.all():
            yield _operation(name, axis, constants)

    def dequantize(self, quant: QuantConstants) -> Iterator[Operation]:
        axis = self.result_axis(quant.axis)
        yield from self.arithmetic("subtract", quant.zero_point, axis, "dequantize")
        yield from self.arithmetic("multiply", quant.scale, axis, "dequantize")

    def norm(self, norm: Norm, step: str, *order: tuple[str, str]) -> Iterator[Operation]:
        letters = self.geometry.letters
        axis = letters.index("C") if "C" in letters else None
        channels = 1 if axis is None else len(self.geometry.interior[axis])
        for name, field in order:
            values = getattr(norm, field)
            if isinstance(values, tuple) and "C" not in letters + self.geometry.src_letters:
                raise ValueError(
                    f'{step} has a {field} for each channel, but no axis is named C: pass axes, such as "HWC"'
                )
            if isinstance(values, tuple) and len(values) != channels:
                raise ValueError(f"{step} has {len(values)} values of {field}, but axis C has length {channels}")
            yield from self.arithmetic(name, values, axis, step)

    def compile(self, steps: Steps) -> Iterator[Operation]:
        if steps.dequantize:
            yield from self.dequantize(steps.dequantize)
        if steps.denormalize:
            yield from self.norm(
                steps.denormalize, "denormalize", ("multiply", "std"), ("add", "mean"), ("multiply", "divide")
            )
        if steps.normalize:
            yield from self.norm(
                steps.normalize, "normalize", ("divide", "divide"), ("subtract", "mean"), ("divide", "std")
            )
        if quant := steps.quantize:
            constants = np.array([quant.scale, quant.zero_point], np.float32).reshape(2, -1)
            yield _operation("quantize", quant.axis if isinstance(quant.axis, int) else None, constants)


def _operation(name: str, axis: int | None, constants: np.ndarray[Any, Any]) -> Operation:
    """Constants that are the same at every index need no axis, which lets loops merge."""
    bits = constants.view(np.uint32)
    return Operation(name, None, constants[:, :1]) if (bits == bits[:, :1]).all() else Operation(name, axis, constants)


def find_formula(
    steps: Steps, dtype: np.dtype[Any] | None, src: Side, out: Side | None, geometry: Geometry, filled: bool
) -> Formula:
    dtype = _result_dtype(dtype, src, out, steps)
    result = out or Side(geometry.shape, dtype, ())
    dequantize = _one_quant(steps.dequantize, "dequantize", src, geometry.src_letters, "src")
    quantize = _one_quant(steps.quantize, "quantize", result, geometry.letters, "out")
    compiler = _Compiler(geometry, dtype, filled)

    if not (steps.denormalize or steps.normalize):
        if src.quant and not quantize and dtype.kind != "f":
            raise ValueError(
                f"src is a Tensor with {src.quant}, and the result is plain {dtype}: to move the stored integers, "
                "pass quantize=src.quant too; for real values, ask for a float dtype"
            )
        if src.dtype == dtype and _same_meaning(dequantize, quantize, compiler):
            return Formula(dtype, None, quantize)
    _check_value_types(src.dtype, dtype)
    steps = steps._replace(dequantize=dequantize, quantize=quantize)
    operations = list(compiler.compile(steps))
    if any(steps) and not operations and src.dtype == dtype == np.int32:
        # Steps that do nothing still pass through float32, and a plain cast would not.
        operations = [Operation("multiply", None, np.ones((1, 1), np.float32))]
    return Formula(dtype, operations, quantize)


def _same_meaning(source: QuantConstants | None, result: QuantConstants | None, compiler: _Compiler) -> bool:
    """Whether an integer stands for the same value on both sides, wherever its axis has gone."""
    if source is None or result is None:
        return source is result
    same_values = (source.scale, source.zero_point) == (result.scale, result.zero_point)
    return same_values and compiler.result_axis(source.axis) == result.axis
