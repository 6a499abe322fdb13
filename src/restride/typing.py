"""The strings that restride's options take, as types for annotations.

A type checker refuses a misspelt method, and also a plain `str`. So use these to annotate a value that you pass on:

    def letterbox(method: restride.typing.ResizeMethod) -> restride.Resize: ...
"""

from typing import Literal

__all__ = [
    "Anchor",
    "Backend",
    "Border",
    "BoxFormat",
    "Fit",
    "Gray",
    "Isa",
    "Matrix",
    "ResizeMethod",
    "Rounding",
    "WarpKind",
    "WarpMethod",
    "YuvFormat",
]

# fmt: off
ResizeMethod = Literal[
    "opencv-linear", "opencv-area", "opencv-nearest",
    "pillow-bilinear", "pillow-bicubic", "pillow-lanczos", "pillow-box", "pillow-nearest",
    "pillow12-bilinear", "pillow12-bicubic", "pillow12-lanczos", "pillow12-box",
    "torch-bilinear", "torch-bicubic", "torch-lanczos",
    "linear", "fast-linear",
]
"""The `method` of a `Resize`."""

YuvFormat = Literal[
    "NV12", "NV21", "I420", "YV12", "YUYV", "UYVY", "P010", "P012", "P016", "I010",
    "nv12", "nv21", "i420", "yv12", "yuyv", "uyvy", "p010", "p012", "p016", "i010",
    "YU12", "YUY2", "YUYV422", "YUV422_YUY2", "UYVY422", "P010LE", "P012LE", "P016LE", "YUV420P10LE",
    "yu12", "yuy2", "yuyv422", "yuv422_yuy2", "uyvy422", "p010le", "p012le", "p016le", "yuv420p10le",
]
"""The `format` of a `Yuv`, by any of its names, in capitals or in lower case."""
# fmt: on

Fit = Literal["stretch", "pad", "crop"]
"""The `fit` of a `Resize`, unless it is a box."""

Anchor = Literal["center", "center-even", "top-left"]
"""The `anchor` of a `Resize`."""

WarpMethod = Literal["opencv4-linear", "opencv4-cubic"]
"""The `method` of a `Warp`."""

WarpKind = Literal["similarity", "affine", "perspective"]
"""The `kind` of `Warp.from_points`."""

Border = Literal["fill", "edge"]
"""The `border` of a `Warp`."""

Matrix = Literal["bt601", "bt709", "bt2020"]
"""The `matrix` of a `Yuv`."""

Gray = Literal["opencv", "pillow", "luma"]
"""The `gray` of `convert` and of a `Converter`."""

Rounding = Literal["even", "away"]
"""The `rounding` of a `Quant`."""

BoxFormat = Literal["yolov8", "yolov5", "yolox", "end-to-end", "dfl", "scrfd", "mediapipe", "rt-detr", "detr"]
"""The `format` of a `BoxDecoder`."""

Backend = Literal["torchvision", "pil", "pil12"]
"""The `backend` of an `ImageProcessor`."""

Isa = Literal["avx512", "avx2", "neon", "neon-nodot", "scalar"]
"""What `isa` returns."""
