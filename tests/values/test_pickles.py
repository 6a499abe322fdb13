"""Values travel. data/pickles holds what each release stored, and is only ever added to."""

import copy
import pickle
import pickletools
from types import MethodDescriptorType

import numpy as np
import pytest
from support import DATA

import restride as rs

VALUES = [
    rs.Coordinates([1, -2, 2**31 - 1]),
    rs.Layout((), "complex64"),
    rs.Layout((2, 3, 3), "uint8", "HWC", strides=(64, 4, -1), offset=2),
    rs.Layout((1, 19, 5, 7), "float16", "NCHW8c", align={"C": 256}),
    rs.Layout.acl([5], "float32", (1, 2, 3, 4)),
    rs.Quant(0.0186, -14),
    rs.Quant([0.1, 2], [3, 4], "C", "away"),
    rs.Quant([0.1, 2], axis=-1),
    rs.Norm(),
    rs.Norm((0.485, 0.456, 0.406), 0.25, 255),
]


RESIZES = [
    rs.Resize(640, "opencv-linear", fit="pad"),
    rs.Resize((224, 200), "pillow-bicubic", fit="crop", edge=256, anchor="center-even"),
    rs.Resize((48, 320), "linear", fit=(-1, 0, 200, 48)),
]

WARPS = [
    rs.Warp([[0.5, 0.1, -24], [-0.1, 0.5, 1 / 3]], 112, "opencv4-linear"),
    rs.Warp([np.eye(3), [[1, 0, 0], [0, 2, 0], [1e-3, 0, 1]]], (48, 320), "opencv4-cubic", border="edge"),
]
NO_WARPS = [rs.Warp([], 4, "opencv4-linear")]
LETTERBOXES = [rs.Resize(640, "opencv-linear", fit="pad", multiple=32, upscale=False)]
EVERY_KIND = VALUES + RESIZES + LETTERBOXES + WARPS + NO_WARPS

# Arguments that 0.1.0 refused.
WIDER_CONSTANTS = [
    rs.Norm(np.float32([1, 2, 3]).reshape(3, 1, 1), [0.5]),
    rs.Quant([0.5, 0], [3.0, 4.0], "c"),
]


LETTERBOX = rs.Resize(64, "fast-linear", fit="pad")
WHOLE_CALLS = [
    rs.Converter("HWC->NCHW", resize=LETTERBOX, fill=(1, 2, 3), normalize=rs.Norm(divide=255), pad={"H": (1, 2)}),
    rs.Converter("HWC", gray="pillow", dtype="int8", quantize=rs.Quant(2, -3), resize=rs.Resize(8, "torch-lanczos")),
    rs.Converter(dequantize=rs.Quant(0.5), denormalize=rs.Norm(1, 2), above=0.5),
    rs.BoxDecoder("yolov8", LETTERBOX, classes=2, above=0.5, iou=0.4, top=7, by_class=False, rotated=True),
    rs.BoxDecoder("dfl", LETTERBOX, classes=3, logits=True, dequantize=[rs.Quant(0.5, 1), None]),
    rs.BoxDecoder("mediapipe", LETTERBOX, classes=1, keypoints=6, anchors=[[4, 4], [12.5, 4]]),
    rs.ImageProcessor.from_config({"image_processor_type": "CLIPImageProcessor", "crop_size": 32}, backend="pil12"),
    rs.ImageProcessor.from_config({"image_processor_type": "Qwen2VLImageProcessor"}, max_pixels=10_000),
    rs.ImageProcessor.from_config({"pretrained_cfg": {"input_size": [3, 32, 32], "crop_pct": 0.9}}),
]


def public_callables():
    classes = {name: getattr(rs, name) for name in rs.__all__ if not name.islower()}
    methods = [
        f"{name}.{method}"
        for name, kind in classes.items()
        for method in dir(kind)
        if not method.startswith("_") and callable(getattr(kind, method))
    ]
    return rs.__all__ + methods


def test_stored_resizes_open():
    assert pickle.loads((DATA / "pickles" / "resize.pickle").read_bytes()) == RESIZES


@pytest.mark.parametrize("name", ["0.1.0-protocol2", "0.1.0-protocol5"])
def test_stored_pickles_open(name):
    assert pickle.loads((DATA / "pickles" / f"{name}.pickle").read_bytes()) == VALUES


@pytest.mark.parametrize("name", ["0.2.0-protocol2", "0.2.0-protocol5"])
def test_stored_pickles_with_resizes_open(name):
    assert pickle.loads((DATA / "pickles" / f"{name}.pickle").read_bytes()) == VALUES + RESIZES + WIDER_CONSTANTS


@pytest.mark.parametrize("name", ["0.3.0-protocol2", "0.3.0-protocol5"])
def test_stored_pickles_with_warps_open(name):
    assert pickle.loads((DATA / "pickles" / f"{name}.pickle").read_bytes()) == EVERY_KIND + WIDER_CONSTANTS


@pytest.mark.parametrize("name", ["0.4.0-protocol2", "0.4.0-protocol5"])
def test_stored_pickles_with_converters_decoders_and_processors_open(name):
    stored = pickle.loads((DATA / "pickles" / f"{name}.pickle").read_bytes())
    assert stored == EVERY_KIND + WIDER_CONSTANTS + WHOLE_CALLS


@pytest.mark.skipif(np.__version__ < "2", reason="it holds pickles of NumPy 2's arrays")
def test_stored_detections_open():
    found = pickle.loads((DATA / "pickles" / "0.4.0-detections.pickle").read_bytes())
    assert (found.boxes.tolist(), found.scores.tolist(), found.classes.tolist()) == ([[1, 2, 3, 5]], [0.5], [7])
    assert (found.keypoints.tolist(), found.keypoint_scores.tolist(), found.corners) == ([[[2, 3]]], [[0.25]], None)
    assert np.argwhere(found.full_masks()).tolist() == [[0, 2, 1], [0, 3, 2]]


@pytest.mark.parametrize("value", EVERY_KIND, ids=repr)
def test_round_trips(value):
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert pickle.loads(pickle.dumps(value, protocol)) == value
    assert copy.deepcopy(value) == eval(repr(value), vars(rs)) == value
    assert EVERY_KIND.count(value) == 1


def test_pickles_name_only_public_constructors():
    opcodes = pickletools.genops(pickle.dumps(EVERY_KIND, 3))
    names = {argument for opcode, argument, _ in opcodes if opcode.name == "GLOBAL"}
    classes = ("Coordinates", "Layout", "Norm", "Quant", "Resize", "Warp")
    assert names == {"functools partial", *(f"restride {name}" for name in classes)}


def test_stored_functions_methods_and_classes_open():
    named, others = pickle.loads((DATA / "pickles" / "0.1.0-callables.pickle").read_bytes())
    assert len(named) == 27
    assert named == {name: eval(name, vars(rs)) for name in named}
    assert others["partial"](np.uint8([[[2, 4]]])).tolist() == [[[1]], [[2]]]
    assert others["method"](3) == 1.5
    assert isinstance(others["error"], IndexError)
    assert isinstance(others["layer"], rs.StridedSliceLayer)


def test_stored_callables_of_the_second_release_open():
    named, bound, error = pickle.loads((DATA / "pickles" / "0.2.0-callables.pickle").read_bytes())
    assert len(named) == 102
    assert named == {name: eval(name, vars(rs)) for name in named}
    assert bound["byte_offset"]((1, 2)) == 10
    assert (bound["quantize"](2, "int8"), bound["dequantize"](5)) == (5, 2)
    assert bound["place"]((2, 4)) == (0, 2, 8, 6)
    assert bound["to_source"]([8, 6], (2, 4)).tolist() == [4, 2]
    assert bound["set"].__self__ == rs.Coordinates([1])
    assert bound["configure"].__func__ is rs.StridedSliceLayer.configure
    assert bound["run"].__func__ is rs.StridedSliceLayer.run
    with pytest.raises(type(error)):
        rs.Layout((2, 3), "int16").byte_offset((0,))


def test_stored_callables_of_the_third_release_open():
    named, bound = pickle.loads((DATA / "pickles" / "0.3.0-callables.pickle").read_bytes())
    assert {"find", "Warp.from_points", "Yuv.from_av", "Yuv.rot90"} < set(named)
    assert named == {name: eval(name, vars(rs)) for name in named}
    assert bound["result_size"]((1080, 1920)) == (384, 640)
    assert bound["to_source"]([3, 4]).tolist() == [1, 4]


def test_stored_callables_of_the_fourth_release_open():
    named = pickle.loads((DATA / "pickles" / "0.4.0-callables.pickle").read_bytes())
    assert {"BoxDecoder.from_ultralytics", "ImageProcessor.from_config", "Resize.place", "Tensor"} < set(named)
    assert named == {name: eval(name, vars(rs)) for name in named}


@pytest.mark.parametrize("name", public_callables())
def test_classes_and_methods_pickle_by_their_public_names(name):
    """Python names the class that defines an unbound compiled method, so `_released.py` must keep those few names."""
    public = eval(name, vars(rs))
    stored = pickle.dumps(public, 4)
    assert pickle.loads(stored) == public
    assert b"restride._" not in stored or isinstance(public, MethodDescriptorType)


def test_functions_pickle_by_their_public_names():
    for name in filter(str.islower, rs.__all__):
        assert pickle.dumps(getattr(rs, name), 0).startswith(f"crestride\n{name}\n".encode())
