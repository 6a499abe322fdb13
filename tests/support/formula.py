"""The manual's formula, in NumPy. It avoids the casts that differ from CPU to CPU."""

import numpy as np


def along(values, axis, letters, ndim):
    values = np.asarray(values, np.float32)
    if not values.ndim:
        return values
    axis = letters.index(axis) if isinstance(axis, str) else axis % ndim
    return values.reshape([-1 if i == axis else 1 for i in range(ndim)])


def rounded(v, away):
    wide = v.astype(np.float64)
    return (np.trunc(wide + np.copysign(0.5, wide)) if away else np.rint(wide)).astype(np.float32)


def expected(x, dtype, letters="", dequantize=None, denormalize=None, normalize=None, quantize=None):
    """`x` is already in the result's order, which `letters` and the Quants' axes refer to."""
    dtype = np.dtype(dtype)

    def constant(values, axis="C"):
        return along(values, axis, letters, x.ndim)

    def meaning(quant):
        return quant and (quant.scale, quant.zero_point, quant.axis)

    if not (denormalize or normalize):
        if x.dtype == dtype and meaning(dequantize) == meaning(quantize):
            return x.copy()
        if x.dtype.kind != "f" and dtype.kind != "f" and not (dequantize or quantize):
            return np.clip(x.astype(np.int64), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
    with np.errstate(all="ignore"):
        v, zero_point = x.astype(np.float32), np.float32(0)
        if q := dequantize:
            v = (v - constant(q.zero_point, q.axis)) * constant(q.scale, q.axis)
        if n := denormalize:
            v = (v * constant(n.std) + constant(n.mean)) * constant(n.divide)
        if n := normalize:
            v = (v / constant(n.divide) - constant(n.mean)) / constant(n.std)
        if q := quantize:
            zero_point = constant(q.zero_point, q.axis)
            v = rounded(v / constant(q.scale, q.axis), q.rounding == "away") + zero_point
        if dtype.kind == "f":
            return np.asarray(v.astype(dtype))
        whole = np.rint(np.where(np.isnan(v), zero_point, v).astype(np.float64))
        return np.asarray(np.clip(whole, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype))


def leaves_few_values(src_dtype, dtype, **steps):
    """Whether `convert` must refuse these steps, since they leave under 8 of a byte's values in every channel."""
    src_dtype = np.dtype(src_dtype)
    if src_dtype.name not in ("uint8", "int8") or np.dtype(dtype).kind not in "iu":
        return False
    if steps.keys() == {"dequantize", "quantize"}:
        return False
    lengths = {}
    for step in steps.values():
        axis, values = (step.axis, [step.scale]) if hasattr(step, "axis") else ("C", [step.mean, step.std])
        lengths.update((axis, len(constants)) for constants in values if np.ndim(constants))
    letters, limits = "".join(lengths) + "V", np.iinfo(src_dtype)
    x = np.broadcast_to(np.arange(limits.min, limits.max + 1).astype(src_dtype), (*lengths.values(), 256))
    results = expected(x, dtype, letters, **steps)
    return bool(((results[..., 1:] != results[..., :-1]).sum(axis=-1) + 1 < 8).all())
