"""Slice, transpose, normalize and quantize padded, strided and blocked tensors in one pass."""

from ._constants import Norm
from ._convert import convert
from ._coordinates import Coordinates
from ._engine import get_num_threads, isa, set_num_threads
from ._layer import StridedSliceLayer
from ._layout import Layout
from ._move import copy
from ._quant import Quant
from ._readers import FeatureReader, FeatureShape, FeatureView
from ._slice import strided_slice
from ._tensor import Tensor

__version__ = "0.1.0"

__all__ = [
    "Coordinates",
    "FeatureReader",
    "FeatureShape",
    "FeatureView",
    "Layout",
    "Norm",
    "Quant",
    "StridedSliceLayer",
    "Tensor",
    "convert",
    "copy",
    "get_num_threads",
    "isa",
    "set_num_threads",
    "strided_slice",
]
