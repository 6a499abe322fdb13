"""Quantization parameters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from .._tracebacks import forgets_arguments
from .._values import values
from .._values.value import Value
from .conversion import QuantMethods


class Quant(Value, values.Quant, QuantMethods):
    """Affine quantization: real = (q - zero_point) * scale.

    Sequences are per-axis, along `axis`: an index or a letter of the tensor that is described.
    `scale` is rounded to float32. `rounding` sends ties to "even", as ONNX does, or "away" from
    zero, as LiteRT's reference kernels do.

    >>> Quant(0.1, -3).quantize([0.26, 0.99, 99], "int8")
    array([  0,   7, 127], dtype=int8)
    """

    __module__ = "restride"
    __slots__ = ()
    _defaults: ClassVar[dict[str, object]] = {"scale": None, "zero_point": 0, "axis": None, "rounding": "even"}

    def __reduce__(self) -> tuple[Any, ...]:
        """One index of a per-axis tensor may have a scale of 0, which only a sequence can say."""
        return type(self), ((0.0,) if self.scale == 0 else self.scale, self.zero_point, self.axis, self.rounding)

    @classmethod
    @forgets_arguments
    def from_litert(cls, details: Mapping[str, Any]) -> Quant | None:
        """Reads one entry of LiteRT's `get_input_details()` or `get_output_details()`.

        Gives None for a tensor that is not quantized, which `convert` takes as no step.
        """
        if not isinstance(details, Mapping):
            raise TypeError(f"details must be one entry, such as get_input_details()[0], not {type(details).__name__}")
        # The older "quantization" entry is (0.0, 0) for per-axis tensors, as if they were floats.
        parameters = details.get("quantization_parameters")
        if parameters is None:
            raise ValueError(f'details has no "quantization_parameters"; its keys are {list(details)}')
        scales, zero_points = np.ravel(parameters["scales"]), np.ravel(parameters["zero_points"])
        if not scales.any() or np.dtype(details.get("dtype", np.int8)).kind == "f":
            return None
        zero_point = zero_points if zero_points.size > 1 else zero_points[0] if zero_points.size else 0
        if scales.size == 1:
            return cls(scales[0], zero_point)
        return cls(scales, zero_point, axis=parameters["quantized_dimension"])
