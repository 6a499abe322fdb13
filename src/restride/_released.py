"""Keeps pickles of functions, methods and classes loading: they name the module and class that defined them."""

from __future__ import annotations

import sys
from types import FunctionType, ModuleType

import restride as rs

from ._tensor.tensor import Holder

# The modules and names that a release had, and what stands for each. This table is only ever added to.
_HOMES: dict[str, dict[str, object]] = {
    # 0.1.0
    "_convert": {"convert": rs.convert},
    "_coordinates": {"Coordinates": rs.Coordinates},
    "_engine": {"get_num_threads": rs.get_num_threads, "isa": rs.isa, "set_num_threads": rs.set_num_threads},
    "_feature": {"Reader": rs.FeatureReader, "Writer": rs.FeatureView},
    "_layer": {"StridedSliceLayer": rs.StridedSliceLayer},
    "_move": {"copy": rs.copy},
    "_offsets": {"OffsetMap": rs.Layout},
    "_quant": {"Quant": rs.Quant},
    "_slice": {"strided_slice": rs.strided_slice},
    "_tensor": {"Tensor": rs.Tensor},
    # 0.2.0
    "_feature.access": dict.fromkeys(("Reader", "FeatureReader"), rs.FeatureReader)
    | dict.fromkeys(("Writer", "FeatureView"), rs.FeatureView),
    "_layout.strides": {"OffsetMap": rs.Layout},
    "_tensor.buffer": {"Holder": Holder},
    "_tensor.yuv": {"Planes": rs.Yuv},
    "_values.packed": {"PackedNorm": rs.Norm, "PackedQuant": rs.Quant}
    | {name: getattr(rs, name) for name in ("Norm", "Quant", "Resize", "Warp")},
    "_values.placing": {"PackedResize": rs.Resize},
    "_values.quant": {"Quant": rs.Quant},
    # 0.3.0. Its new names in _feature.access and _values.packed are listed above.
    "_layout.offsets": {"Layout": rs.Layout},
}

for _home, _members in _HOMES.items():
    _module = sys.modules.setdefault(f"restride.{_home}", ModuleType(f"restride.{_home}"))
    vars(_module).update(_members)

# New pickles of the functions (the lower-case names), and of the methods written in Python, name the package itself.
for _name in filter(str.islower, rs.__all__):
    getattr(rs, _name).__module__ = "restride"
for _class in (rs.BoxDecoder, rs.Converter, rs.Coordinates, rs.Detections, rs.Layout, rs.Quant, rs.Resize, rs.Warp):
    for _method in vars(_class).values():
        if isinstance(_method, FunctionType):
            _method.__module__ = "restride"
