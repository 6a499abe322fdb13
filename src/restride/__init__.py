"""Take frames to a model's input in one pass, and the model's output to the answer."""

from ._convert.conversion import convert
from ._convert.converter import Converter
from ._convert.quant import Quant
from ._detect.decoder import BoxDecoder
from ._detect.detections import Detections
from ._engine.engine import get_num_threads, isa, set_num_threads
from ._feature.readers import FeatureReader, FeatureShape, FeatureView
from ._layout.coordinates import Coordinates
from ._layout.layout import Layout
from ._processors.processor import ImageProcessor
from ._reduce.reductions import argmax, find, nms, take
from ._slice.slicing import StridedSliceLayer, copy, strided_slice
from ._tensor.tensor import Tensor
from ._tensor.yuv import Yuv
from ._values.norm import Norm
from ._values.resize import Resize
from ._values.warp import Warp

__version__ = "0.4.0"

__all__: list[str] = [
    "BoxDecoder",
    "Converter",
    "Coordinates",
    "Detections",
    "FeatureReader",
    "FeatureShape",
    "FeatureView",
    "ImageProcessor",
    "Layout",
    "Norm",
    "Quant",
    "Resize",
    "StridedSliceLayer",
    "Tensor",
    "Warp",
    "Yuv",
    "argmax",
    "convert",
    "copy",
    "find",
    "get_num_threads",
    "isa",
    "nms",
    "set_num_threads",
    "strided_slice",
    "take",
]

from . import _released  # noqa: F401  # last, since it uses all of the above
