"""What a `BoxDecoder` and its call take, and each mistake that they refuse."""

import copy
import pickle
import pickletools
import sys

import numpy as np
import pytest

import restride as rs

LETTERBOX = rs.Resize(64, "opencv-linear", fit="pad")
DYNAMIC = rs.Resize(64, "opencv-linear", fit="pad", multiple=16)
SIZE = 96, 128


def decoder(format="yolov8", resize=LETTERBOX, classes=3, **options):
    return rs.BoxDecoder(format, resize, classes=classes, **options)


def yolo(*channels, batch=1):
    """One anchor of ten has these channels."""
    y = np.zeros((batch, len(channels), 10), np.float32)
    y[:, :, 4] = channels
    return y


Y = yolo(32, 32, 20, 10, 0.1, 0.9, 0)
BOXES = [[44, 38, 84, 58]]


@pytest.mark.parametrize(
    "source",
    [
        SIZE,
        list(SIZE),
        np.array(SIZE),
        tuple(np.int32(SIZE)),
        tuple(map(np.array, SIZE)),
        np.zeros(SIZE),
        np.zeros((*SIZE, 3), np.uint8)[..., ::-1],
        rs.Tensor(np.zeros((1, 3, *SIZE)), "NCHW"),
        rs.Yuv(bytes(96 * 128 * 3 // 2), "NV12", SIZE),
    ],
)
def test_each_kind_of_source(source):
    assert decoder()(Y, source).boxes.tolist() == BOXES
    assert [found.boxes.tolist() for found in decoder()(Y, [source])] == [BOXES]


@pytest.mark.parametrize(
    "outputs", [[Y], (Y,), Y.swapaxes(1, 2), Y.astype(">f8"), Y.astype("float16"), memoryview(Y), rs.Tensor(Y, "NCA")]
)
def test_each_kind_of_output(outputs):
    assert decoder()(outputs, SIZE).boxes.tolist() == BOXES


def test_one_quant_serves_all_outputs():
    quant = rs.Quant(1 / 64, -3)
    outputs = [quant.quantize(x, "int8") for x in ([[[1.0]]], [[[0.5, 0.5, 0.25, 0.25]]])]
    assert decoder("rt-detr", classes=1, dequantize=quant)(outputs, SIZE).boxes.tolist() == [[48, 32, 80, 64]]


def test_an_empty_batch():
    assert decoder()(Y[:0], []) == []
    found = decoder()(Y[:0], SIZE, tiles=[])
    assert (found.boxes.shape, found.source_size) == ((0, 4), SIZE)


def test_a_dynamic_input_has_the_size_that_its_source_gives():
    fractions = yolo(0.5, 0.5, 20 / 64, 10 / 48, 0, 0.9, 0, batch=2)
    found = decoder(resize=DYNAMIC, normalized=True)(fractions, [SIZE, (48, 64)])
    assert np.allclose([found[0].boxes, found[1].boxes * 2], BOXES)


def test_the_call_runs_no_python():
    decode, frame, events = decoder(classes=80), np.zeros((1080, 1920, 3), np.uint8), []
    y = np.zeros((1, 84, 8400), np.float32)
    y[0, :5, 0] = 32, 32, 20, 10, 0.9
    sys.setprofile(lambda frame, event, _: events.append((event, frame.f_code.co_name)))
    found = decode([y], frame)
    sys.setprofile(None)
    assert len(found) == 1
    assert [name for event, name in events if event == "call"] == []


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"format": "yolov9"}, ValueError, "must be one of.*yolov8"),
        ({"format": None}, TypeError, "format"),
        ({"resize": 640}, TypeError, "resize must be a Resize"),
        ({"classes": 0}, ValueError, "classes"),
        ({"classes": ["cat"]}, TypeError, "classes"),
        ({"classes": 2**31}, OverflowError, "classes"),
        ({"above": -1}, ValueError, "above.*probability"),
        ({"above": np.nan}, ValueError, "above"),
        ({"above": None}, TypeError, "above"),
        ({"iou": 45}, ValueError, "iou"),
        ({"top": -1}, ValueError, "top"),
        ({"by_class": "no"}, TypeError, "by_class"),
        ({"keypoints": -1}, ValueError, "keypoints"),
        ({"keypoints": (17, 3)}, TypeError, "keypoints"),
        ({"keypoints": 17, "rotated": True}, ValueError, "rotated boxes have no keypoints"),
        ({"logits": True}, ValueError, "takes no logits.*dfl"),
        ({"anchors": [(1, 2)]}, ValueError, "takes no anchors.*mediapipe"),
        ({"format": "yolox", "normalized": True}, ValueError, "takes no normalized"),
        ({"format": "dfl", "rotated": True}, ValueError, "takes no rotated"),
        ({"format": "detr", "keypoints": 5}, ValueError, "takes no keypoints"),
        ({"format": "mediapipe"}, ValueError, "needs anchors"),
        ({"format": "mediapipe", "anchors": np.ones((9, 4))}, ValueError, r"anchors has shape \(9, 4\)"),
        ({"format": "mediapipe", "anchors": [(1, np.nan)]}, ValueError, "not finite"),
        ({"format": "mediapipe", "anchors": np.full((896, 2), 0.5)}, ValueError, "fractions.*pixels"),
        ({"dequantize": (0.1, 3)}, TypeError, "dequantize must be a Quant"),
    ],
)
def test_a_wrong_argument(options, error, words):
    with pytest.raises(error, match=words):
        decoder(**options)


def zeros(*shapes):
    return [np.zeros(shape, np.float32) for shape in shapes]


@pytest.mark.parametrize(
    ("options", "outputs", "words"),
    [
        ({"classes": 80}, Y, r"\[\(1, 7, 10\)\].*expects \[\(1, 84, 10\)\].*classes=3"),
        ({}, Y[0], "axis of the batch"),
        ({}, [Y[:, :5], Y[0]], "check the format"),
        ({}, Y[None, None], r"expects \[\(1, 7, 10\)\].*spare axis"),
        ({}, Y[..., None], r"expects \[\(1, 7, 10\)\].*spare axis"),
        ({}, Y[:, :, None], r"expects \[\(1, 7, 10\)\].*spare axis"),
        ({}, zeros((1, 9, 10), (2, 8, 8)), "axis of the batch"),
        ({}, [Y, Y, Y], "pass just its outputs"),
        ({}, [], "0 outputs"),
        ({}, [Y] * 25, "25 outputs"),
        ({}, zeros((1, 300, 6)), '"end-to-end"'),
        ({}, zeros((1, 39, 10)), "prototypes"),
        ({}, zeros((1, 39, 10), (1, 16, 8, 8)), r"expects \[\(1, 23, 10\), \(1, 16, 8, 8\)\]"),
        ({}, zeros((1, 39, 10), (1, 32, 0, 8)), "expects"),
        ({"keypoints": 17}, Y, r"keypoints=17.*\(1, 58, 10\)"),
        ({"rotated": True}, Y, r"\(1, 8, 10\)"),
        ({"format": "end-to-end"}, Y, '"yolov8"'),
        ({"format": "yolov5"}, zeros((1, 10, 7)), r"\(1, 10, 8\)"),
        ({"format": "yolox"}, zeros((1, 8400, 8)), r"\(1, 84, 8\).*size of resize"),
        ({"format": "dfl"}, zeros((1, 3, 8, 8), (1, 64, 8, 8)), "in that order"),
        ({"format": "dfl"}, zeros((1, 64, 7, 7), (1, 3, 7, 7)), "size of resize"),
        ({"format": "dfl"}, zeros((1, 64, 8, 8), (1, 3, 8, 8), (1, 64, 4, 4)), "expects"),
        ({"format": "scrfd", "classes": 1}, zeros(*[(n, k) for k in (1, 4, 10) for n in (128, 32, 8)]), "expects"),
        ({"format": "mediapipe", "anchors": [(1, 2)]}, zeros((1, 2, 4), (1, 2, 3)), "check anchors"),
        ({"format": "detr"}, zeros((1, 9, 3), (1, 9, 4)), r"\(1, 9, 4\), \(1, 9, 4\).*classes=2"),
        ({"format": "rt-detr"}, zeros((1, 9, 3), (2, 9, 4)), "expects"),
        ({"dequantize": [None, None]}, Y, "1 outputs, but dequantize has 2"),
        ({}, yolo(32, 32, 20, 10, 0, 0, 250), "score is 250.*logits.*classes=3"),
        ({"format": "dfl"}, [np.zeros((1, 64, 2, 2)), np.full((1, 3, 2, 2), 1.2)], "pass logits=True"),
        ({"format": "end-to-end"}, [np.float32([[[1, 1, 9, 9, 0.9, 2.6]]])], "class is 3.*classes=3"),
        ({"format": "end-to-end"}, [np.float32([[[1, 1, 9, 9, 0.9, -0.6]]])], "class is -1.*classes=3"),
        ({"format": "end-to-end"}, [np.float32([[[1, 1, 9, 9, 0.9, np.nan]]])], "classes=3"),
        ({}, yolo(0.5, 0.5, 0.2, 0.1, 0, 0.9, 0), "pass normalized=True"),
        ({"normalized": True}, Y, "leave normalized out"),
    ],
)
def test_outputs_that_do_not_fit(options, outputs, words):
    with pytest.raises(ValueError, match=words):
        decoder(**options)(outputs, SIZE)


def test_only_what_stays_is_checked():
    assert decoder()(yolo(32, 32, 20, 10, 0, 1.1, 0), SIZE).scores.tolist() == [np.float32(1.1)]
    assert len(decoder()(yolo(0.5, 0.5, 0.2, 0.1, 0, 0.2, 0), SIZE)) == 0
    assert len(decoder("end-to-end")(np.float32([[[1, 1, 9, 9, 0.9, 2], [1, 1, 9, 9, 0.1, -1]]]), SIZE)) == 1


@pytest.mark.parametrize(
    ("outputs", "words"),
    [
        (Y.astype("int8"), "int8.*dequantize"),
        (rs.Tensor(Y.astype("uint16")), "uint16.*dequantize"),
        (Y.astype("complex64"), "complex64"),
        ({"output0": Y}, "list in the model's order"),
        (None, "output"),
    ],
)
def test_outputs_of_a_wrong_type(outputs, words):
    with pytest.raises(TypeError, match=words):
        decoder()(outputs, SIZE)


TWO_TILES = [(0, 0, 64, 64), (32, 0, 96, 64)]


@pytest.mark.parametrize(
    ("resize", "source", "tiles", "words"),
    [
        (LETTERBOX, SIZE, None, "batch of 2, but there is 1 source"),
        (LETTERBOX, [SIZE] * 3, None, "batch of 2, but there are 3 sources"),
        (LETTERBOX, SIZE, TWO_TILES * 2, "batch of 2, but there are 4 tiles"),
        (LETTERBOX, [SIZE] * 2, TWO_TILES, "one source"),
        (LETTERBOX, SIZE, [(9, 0, 8, 9)] * 2, "tiles.*x0 <= x1"),
        (LETTERBOX, (96, 128, 3), None, r"\(height, width\)"),
        (LETTERBOX, np.zeros((3, *SIZE)), None, r"\(3, 96, 128\)"),
        (DYNAMIC, SIZE, TWO_TILES, "multiple"),
        (DYNAMIC, [SIZE, (128, 96)], None, "multiple"),
    ],
)
def test_sources_that_do_not_fit(resize, source, tiles, words):
    with pytest.raises(ValueError, match=words):
        decoder(resize=resize)(Y.repeat(2, 0), source, tiles=tiles)


@pytest.mark.parametrize(
    ("options", "shapes"),
    [({"rotated": True}, [(2, 8, 5)]), ({"keypoints": 1}, [(2, 9, 5)]), ({}, [(2, 8, 5), (2, 1, 4, 4)])],
)
def test_only_plain_boxes_are_merged(options, shapes):
    with pytest.raises(ValueError, match="only plain boxes"):
        decoder(**options)(zeros(*shapes), SIZE, tiles=TWO_TILES)


DECODERS = [
    decoder(),
    decoder(above=1 / 3, iou=np.float32(0.3)),
    decoder(above=0.001, iou=0.45, top=None, by_class=False, normalized=True, rotated=True, dequantize=rs.Quant(0.1)),
    decoder("dfl", DYNAMIC, logits=True, dequantize=[rs.Quant(0.5, 3), None]),
    decoder("mediapipe", keypoints=6, anchors=np.arange(6).reshape(3, 2) / 3),
]


@pytest.mark.parametrize("value", DECODERS, ids=repr)
def test_it_is_a_value(value):
    twins = [copy.deepcopy(value), eval(repr(value), vars(rs)), *(pickle.loads(pickle.dumps(value, p)) for p in (0, 5))]
    assert [(twin, hash(twin)) for twin in twins] == [(value, hash(value))] * 4
    assert DECODERS.count(value) == 1
    with pytest.raises(AttributeError, match="immutable"):
        value.above = 0.5
    with pytest.raises(TypeError, match="immutable"):
        value.__init__("yolox", LETTERBOX, classes=1)


def test_it_keeps_its_own_anchors():
    anchors = np.float32([(32, 32)])
    decode = decoder("mediapipe", classes=1, anchors=anchors)
    anchors[:] = 0
    assert decode.anchors == ((32, 32),)
    assert decode([np.float32([[[0, 0, 20, 10]]]), np.ones((1, 1, 1))], SIZE).boxes.tolist() == BOXES


def test_one_that_was_never_initialised():
    with pytest.raises(ValueError, match="never initialised"):
        rs.BoxDecoder.__new__(rs.BoxDecoder)(Y, SIZE)


def test_pickles_name_only_public_classes():
    opcodes = pickletools.genops(pickle.dumps([DECODERS, decoder()(Y, SIZE)], 3))
    names = {argument for opcode, argument, _ in opcodes if opcode.name == "GLOBAL" and "restride" in argument}
    assert names == {f"restride {name}" for name in ("BoxDecoder", "Detections", "Quant", "Resize")}


METADATA = {"task": "detect", "stride": 32, "imgsz": [480, 640], "names": {0: "cat", 1: "it's"}, "args": {"nms": False}}


@pytest.mark.parametrize("as_stored", [str, lambda value: value], ids=["strings", "parsed"])
@pytest.mark.parametrize(
    ("entries", "options"),
    [
        ({}, {}),
        ({"task": "segment", "end2end": False}, {}),
        ({"task": "pose", "kpt_shape": [17, 3]}, {"keypoints": 17}),
        ({"task": "obb", "end2end": True}, {"format": "end-to-end", "rotated": True}),
        ({"args": {"nms": True}}, {"format": "end-to-end"}),
        ({"args": {"dynamic": True}}, {"resize": rs.Resize((480, 640), "opencv-linear", fit="pad", multiple=32)}),
    ],
)
def test_ultralytics_metadata(entries, options, as_stored):
    metadata = {key: as_stored(value) for key, value in {**METADATA, **entries}.items()}
    options = {"resize": rs.Resize((480, 640), "opencv-linear", fit="pad"), "classes": 2, **options}
    assert rs.BoxDecoder.from_ultralytics(metadata) == decoder(**options)
    assert rs.BoxDecoder.from_ultralytics(metadata, above=0.5, classes=9) == decoder(
        **{**options, "classes": 9}, above=0.5
    )


@pytest.mark.parametrize(
    ("metadata", "error", "words"),
    [
        ({**METADATA, "task": "classify"}, ValueError, "classify"),
        ({**METADATA, "head": "RTDETRDecoder"}, ValueError, "RTDETRDecoder"),
        ({**METADATA, "task": "pose"}, ValueError, "kpt_shape"),
        ({**METADATA, "names": "open('x')"}, ValueError, "names"),
        ({}, ValueError, "task"),
        ("yolo11n.onnx", TypeError, "custom_metadata_map"),
    ],
)
def test_metadata_that_will_not_do(metadata, error, words):
    with pytest.raises(error, match=words):
        rs.BoxDecoder.from_ultralytics(metadata)
