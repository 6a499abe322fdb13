"""What `Norm`, `Quant`, `Resize` and `Warp` hold, checked once and ready for the kernels."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.number cimport PyIndex_Check
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.math cimport fabs, rint
from libc.stdint cimport INT32_MAX, INT32_MIN, INT64_MAX, UINT32_MAX, int32_t, uint32_t
from libc.string cimport memcmp, memcpy

from .._layout.layouts cimport (
    check_unmasked, dtype_of, find_axis, hold, hold_rows, integer, integers, is_plain_integer, new_instance, read_flag,
    refuse_change, refuse_uninitialised, rs_float_bits, rs_fpmode, rs_fpmode_enter, rs_fpmode_leave, rs_widen, shape_of,
    widened,
)

import reprlib
from numbers import Real

import numpy as np

cnp.import_array()

include "constants.pxi"
include "arguments.pxi"
include "boxes.pxi"
include "placing.pxi"
include "warp.pxi"


cdef Constants built(object value, Constants part):
    if part is None:
        refuse_uninitialised(value)
    return part


@cython.no_gc
cdef class Norm:
    """Norm(mean=0, std=1, divide=1)
--

"""

    def __init__(self, mean=0, std=1, divide=1):
        cdef Constants means = read_floats(mean, "mean", FINITE), stds = read_floats(std, "std", NOT_ZERO)
        cdef Constants divisor = read_floats(divide, "divide", NOT_ZERO)
        if divisor.length != 1:
            raise ValueError(f"divide is {reprlib.repr(divide)}, but must be one number; std may be per-channel")
        cdef bint lengths_match = means.length == stds.length or means.length == 1 or stds.length == 1
        if not (means.length and stds.length and lengths_match):
            raise ValueError(
                f"mean has {means.length} values and std {stds.length}, but each needs one for each channel"
            )
        with cython.critical_section(self):
            if self.means is not None:
                refuse_change(self)
            self.stds, self.divisor, self.means = stds, divisor.as_number(), means

    @property
    def mean(self):
        """A float, or a tuple with one for each channel."""
        return built(self, self.means).plain()

    @property
    def std(self):
        """A float, or a tuple with one for each channel."""
        return built(self, self.stds).plain()

    @property
    def divide(self):
        """The float that values are divided by first."""
        return built(self, self.divisor).plain()


cdef object read_axis(object axis):
    if not isinstance(axis, str):
        return None if axis is None else integer(axis, "axis")
    if len(axis) != 1 or not (axis.isascii() and axis.isalpha()):
        raise ValueError(f'axis is {axis!r}, but must be an integer or one letter, such as "C"')
    return str.upper(axis)


@cython.no_gc
cdef class Quant:
    """Quant(scale, zero_point=0, axis=None, rounding='even')
--

"""

    def __init__(self, scale, zero_point=0, axis=None, rounding="even"):
        cdef Constants scales = read_floats(scale, "scale", POSITIVE), points = read_zero_points(zero_point)
        if not isinstance(rounding, str) or rounding not in ("even", "away"):
            raise ValueError(f'rounding is {rounding!r}, but must be "even" or "away"')
        axis = read_axis(axis)
        if axis is None and scales.length == points.length == 1:
            scales, points = scales.as_number(), points.as_number()
        if not (scales.sequence or points.sequence):
            axis = None
        elif axis is None:
            raise ValueError("scale or zero_point is a sequence, so axis must say which axis it runs along")
        elif scales.length and points.length == 1 and scales.sequence:
            points = points.taken(0, 0, scales.length, True)
        elif points.length and scales.length == 1:
            scales = scales.taken(0, 0, points.length, True)
        # Two empty sequences describe an axis that a slice has emptied.
        elif scales.length != points.length:
            raise ValueError(
                f"scale has {scales.length} values and zero_point {points.length}, but both need one for each index"
            )
        with cython.critical_section(self):
            if self.scales is not None:
                refuse_change(self)
            self.points, self.along, self.away, self.scales = points, axis, rounding == "away", scales

    @property
    def scale(self):
        """A float, or a tuple with one for each index of `axis`."""
        return built(self, self.scales).plain()

    @property
    def zero_point(self):
        """An int, or a tuple with one for each index of `axis`."""
        return built(self, self.points).plain()

    @property
    def axis(self):
        """The index or letter that sequences run along; None if there is one scale for all."""
        return self.along

    @property
    def rounding(self):
        """Where ties go: to "even", or "away" from zero."""
        return "away" if self.away else "even"

    cdef int check_dtype(self, const Element* element, str name) except -1:
        """Checks that it is an integer that holds every zero point."""
        cdef Constants points = self.points
        cdef bint signed = element.kind == c"i"
        if not signed and element.kind != c"u":
            raise TypeError(f"{name} describes integers, but the dtype is {dtype_of(element)}")
        cdef int64_t high = INT64_MAX >> max(63 - 8 * element.size + signed, 0), low = -high - 1 if signed else 0
        for i in range(points.length if points.lowest < low or points.highest > high else 0):
            if not low <= points.integers[i * points.step] <= high:
                place, dtype = f" at index {i}" if points.sequence else "", dtype_of(element)
                limits = f"{low} to {np.iinfo(dtype).max}"
                raise ValueError(f"{name} has zero point {points.number(i)}{place}, but {dtype} holds {limits}")
        return 0

    cdef int check_fit(self, const View* view, const char* letters, str name) except -2:
        """Checks that this can describe such a tensor. Gives the position of its axis, or -1 if it has none."""
        cdef Constants points = self.points
        self.check_dtype(&view.element, name)
        if self.along is None:
            return -1
        cdef int axis = find_axis(self.along, letters, view.ndim, name)
        if points.length == 1 != view.shape[axis]:
            return -1  # one value serves every index
        if points.length != view.shape[axis]:
            raise ValueError(
                f"{name} has {points.length} scales, "
                f"but axis {self.along} of shape {shape_of(view)} has length {view.shape[axis]}"
            )
        return axis

    cdef int check_divides(self, str name) except -1:
        """No scale is negative, so only 0 has no bit set."""
        cdef Constants scales = self.scales
        for i in range(min(scales.length, 1) if scales.uniform else scales.length):
            if not rs_float_bits(scales.values[i * scales.step]):
                raise ValueError(f"{name} has scale[{i}] = 0, which can dequantize, but nothing can be divided by it")
        return 0

    cdef Quant taken(self, int64_t start, int64_t step, int64_t count, object axis):
        """Some of the per-axis values, now along `axis`; with None, the one value is per-tensor."""
        if start == 0 and step == 1 and count == self.scales.length and axis == self.along:
            return self
        cdef Constants scales = self.scales.taken(start, step, count, axis is not None)
        cdef Constants points = self.points.taken(start, step, count, axis is not None)
        return derived_quant(self, scales, points, axis)

    cdef Quant dense(self):
        """An equal one whose constants a job can read. Hold it until the job is done."""
        cdef Constants scales = self.scales.dense(), points = self.points.dense()
        if scales is self.scales and points is self.points:
            return self
        return derived_quant(self, scales, points, self.along)

    cdef bint same_values(self, Quant other) noexcept:
        return self is other or (
            self.scales.length == other.scales.length
            and self.scales.first_difference(other.scales) < 0 and self.points.first_difference(other.points) < 0
        )

    cdef bint equals(self, Quant other) except -1:
        return self.away == other.away and self.along == other.along and self.same_values(other)

    cdef str difference(self, Quant other):
        """For a message that shows only the first values of both: where they differ."""
        cdef Constants ours, theirs
        cdef int64_t i
        if self.scales.sequence and self.scales.length == other.scales.length:
            for name, ours, theirs in (("scale", self.scales, other.scales), ("zero_point", self.points, other.points)):
                i = ours.first_difference(theirs)
                if i >= 0:
                    return f" ({name}[{i}] is {ours.number(i):.9g} and {theirs.number(i):.9g})"
        return ""


cdef Quant derived_quant(Quant original, Constants scales, Constants points, object axis):
    """One of the same class and rounding, made without running a subclass's code."""
    cdef Quant quant = new_instance(Quant, type(original))
    quant.scales, quant.points, quant.along, quant.away = scales, points, axis, original.away
    return quant


cdef Norm as_norm(object step, str name):
    if step is not None:
        if not isinstance(step, Norm):
            raise TypeError(f"{name} must be a Norm or None, not {type(step).__name__}")
        built(step, (<Norm>step).means)
    return <Norm>step


cdef Quant as_quant(object step, str name):
    if step is not None:
        if not isinstance(step, Quant):
            raise TypeError(f"{name} must be a Quant or None, not {type(step).__name__}")
        built(step, (<Quant>step).scales)
    return <Quant>step


cdef int find_quant_axis(
    Quant passed, Quant own, const View* view, const char* letters, str name, str role
) except -2:
    """The position of the axis of one side's Quant, or -1. One that is passed must be its Tensor's own."""
    cdef int own_axis = -1 if own is None or own.along is None else own.along
    if passed is None:
        return own_axis
    cdef int axis = passed.check_fit(view, letters, name)
    if own is not None and not (axis == own_axis and passed.away == own.away and passed.same_values(own)):
        raise ValueError(
            f"{name} is {passed}, but {role} is a Tensor with {own}{passed.difference(own)}; pass only one of them"
        )
    return axis
