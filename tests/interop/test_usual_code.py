"""Common jobs, each beside the OpenCV, NumPy or torch code that it replaces."""

import platform

import cv2
import numpy as np
import pytest
import torch

import restride as rs

ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="OpenCV's other builds give other bytes")


@ON_X86
def test_a_letterbox_and_the_boxes_back():
    bgr = np.random.default_rng(0).integers(0, 256, (1080, 1920, 3), np.uint8)  # from cv2.VideoCapture

    letterbox = rs.Resize(640, "opencv-linear", fit="pad")
    x = rs.convert(bgr[..., ::-1], "HWC->NCHW", resize=letterbox, fill=114, normalize=rs.Norm(divide=255))

    found = np.float32([[100, 200, 150, 260, 0.9, 17], [600, 130, 640, 300, 0.8, 2]])  # box, score, class
    boxes = letterbox.to_source(found[:, :4], bgr)

    # The usual code. This frame shrinks by 3, which leaves 140 rows above and below.
    canvas = np.full((640, 640, 3), 114, np.uint8)
    canvas[140:500] = cv2.resize(bgr, (640, 360))
    assert np.array_equal(x[0], canvas[..., ::-1].transpose(2, 0, 1) / np.float32(255))
    assert np.allclose(boxes, ((found[:, :4] - [0, 140, 0, 140]) * 3).clip(0, [1920, 1080, 1920, 1080]))
    tight = rs.Resize(640, "opencv-linear", fit="pad", multiple=32)

    assert np.array_equal(rs.convert(bgr, "HWC", resize=tight, fill=114), canvas[128:512])  # 384 x 640
    x0, y0, x1, y1 = letterbox.place(bgr)
    picture = rs.Resize((y1 - y0, x1 - x0), "opencv-linear")
    later = 255 - bgr
    rs.convert(later[..., ::-1], "HWC->NCHW", resize=picture, normalize=rs.Norm(divide=255), out=x[..., y0:y1, x0:x1])

    canvas[140:500] = cv2.resize(later, (640, 360))
    assert np.array_equal(x[0], canvas[..., ::-1].transpose(2, 0, 1) / np.float32(255))


@ON_X86
def test_several_cameras_in_one_batch():
    rng = np.random.default_rng(0)
    nv12, yuyv, bgr = (rng.integers(0, 256, shape, np.uint8) for shape in [(1620, 1920), (480, 640, 2), (600, 800, 3)])
    frames = [rs.Yuv(nv12, "NV12"), rs.Yuv(yuyv, "YUYV"), bgr[..., ::-1]]

    letterbox = rs.Resize(640, "opencv-linear", fit="pad")
    batch = rs.convert(frames, "HWC->NCHW", resize=letterbox, fill=114, normalize=rs.Norm(divide=255))

    # The usual code.
    codes = cv2.COLOR_YUV2RGB_NV12, cv2.COLOR_YUV2RGB_YUY2, cv2.COLOR_BGR2RGB
    for pixels, code, rows, out in zip((nv12, yuyv, bgr), codes, (360, 480, 480), batch):
        border = (640 - rows) // 2
        small = cv2.resize(cv2.cvtColor(pixels, code), (640, rows))
        canvas = np.pad(small, [(border, border), (0, 0), (0, 0)], constant_values=114)
        assert np.array_equal(out, canvas.transpose(2, 0, 1) / np.float32(255))


def test_a_padded_xrgb_frame():
    pitch = 704 * 4
    buffer = np.random.default_rng(0).bytes(480 * pitch)  # from the camera: blue, green, red, unused

    xrgb8888 = rs.Layout((480, 640, 3), "uint8", "HWC", strides={"H": pitch, "W": 4})
    rgb = rs.convert(rs.Tensor(buffer, xrgb8888)[..., ::-1])

    # The usual code.
    assert np.array_equal(rgb, np.frombuffer(buffer, np.uint8).reshape(480, 704, 4)[:, :640, [2, 1, 0]])


def test_the_top_bytes_of_packed_raw10():
    height, width, pitch = 480, 640, 832  # a row has 640 * 5 / 4 = 800 bytes, and 32 of padding
    packed = np.random.default_rng(0).integers(0, 256, (height, pitch), np.uint8)  # from the sensor

    raw10 = rs.Layout((height, width), "uint8", "HW4w", strides={"H": pitch, "W": 5})
    image = rs.convert(rs.Tensor(packed, raw10))

    # The usual code.
    assert np.array_equal(image, np.delete(packed[:, :800], np.s_[4::5], axis=1))


def test_gray_to_three_channels():
    grey = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8)

    planes = rs.convert(np.broadcast_to(grey[..., None], (48, 64, 3)), "HWC->NCHW", dtype="float16")

    # The usual code.
    assert np.array_equal(planes[0], np.stack([grey] * 3).astype(np.float16))


def test_yolo_in_float32_and_int8():
    rng = np.random.default_rng(0)
    y = np.float32(np.concatenate([rng.uniform(50, 400, (2, 4, 8400)), rng.beta(0.01, 10, (2, 80, 8400))], axis=1))
    letterbox = rs.Resize(640, "opencv-linear", fit="pad")
    frames = [(1080, 1920)] * 2  # or the pictures themselves

    detections = rs.BoxDecoder("yolov8", letterbox, classes=80)(y, frames)

    # The usual code.
    def usual(y):
        scores, classes = y[4:].max(axis=0), y[4:].argmax(axis=0)
        starts, sizes = (y[:2] - y[2:4] / 2).T, y[2:4].T
        keep = cv2.dnn.NMSBoxesBatched(np.hstack([starts, sizes]), scores, classes, 0.25, 0.7)[:300]
        boxes = (np.hstack([starts, starts + sizes])[keep] - [0, 140, 0, 140]) * 3
        return np.column_stack([boxes.clip(0, [1920, 1080, 1920, 1080]), scores[keep], classes[keep]])

    for found, output in zip(detections, y):
        assert np.allclose(np.column_stack([found.boxes, found.scores, found.classes]), usual(output), atol=1e-3)
    quant = rs.Quant(1 / 255, -128)  # rs.Quant.from_litert(interpreter.get_output_details()[0])
    units = np.float32([640] * 4 + [1] * 80)[:, None]
    y = quant.quantize(y / units, "int8")  # from the model

    detections = rs.BoxDecoder("yolov8", letterbox, classes=80, normalized=True, dequantize=quant)(y, frames)

    # The usual code.
    real = (y.astype(np.float32) + 128) * np.float32(1 / 255) * units
    for found, output in zip(detections, real):
        assert np.allclose(np.column_stack([found.boxes, found.scores, found.classes]), usual(output), atol=1e-3)


def test_an_accelerators_blocked_heads():
    rng = np.random.default_rng(0)
    stride, cells = 32, 20  # the coarsest grid; list the heads of strides 8 and 16 in the same way
    raw_classes = np.int8(rng.beta(0.01, 10, (1, 5, cells, cells, 16)) * 255 - 128)  # from the accelerator
    raw_bins = rng.integers(-128, 128, (1, 4, cells, cells, 16), np.int8)
    classes = rs.Tensor(raw_classes, rs.Layout((1, 80, cells, cells), "int8", "NCHW16c"), quant=rs.Quant(1 / 255, -128))
    bins = rs.Tensor(raw_bins, rs.Layout((1, 64, cells, cells), "int8", "NCHW16c"), quant=rs.Quant(0.08, -38))

    decode = rs.BoxDecoder(
        "dfl", rs.Resize(640, "opencv-linear"), classes=80, iou=1
    )  # which suppresses nothing, for the check
    found = decode([bins, classes], (640, 640))

    # The usual code: every cell is unblocked, dequantized and decoded.
    scores = (raw_classes[0].transpose(1, 2, 0, 3).reshape(-1, 80).astype(np.float32) + 128) / 255
    weights = np.exp((raw_bins[0].transpose(1, 2, 0, 3).reshape(-1, 4, 16).astype(np.float32) + 38) * 0.08)
    distances = weights @ np.arange(16) / weights.sum(axis=2)  # left, up, right and down, in cells
    rows, columns = np.divmod(np.arange(cells * cells), cells)
    boxes = (np.stack([columns, rows, columns, rows], axis=1) + 0.5 + distances * [-1, -1, 1, 1]) * stride
    best = np.argsort(-scores.max(axis=1), kind="stable")[: np.sum(scores.max(axis=1) > 0.25)]
    assert np.allclose(found.boxes, boxes[best].clip(0, 640), atol=1e-3)
    assert np.array_equal(found.classes, scores.argmax(axis=1)[best])


def test_the_top_five():
    logits = np.random.default_rng(0).standard_normal((1, 1000), np.float32)  # from the model

    best, at = rs.find(logits, "NC", top=5)
    classes, probabilities = at["C"], np.exp(best - best[0]) / np.exp(logits - best[0]).sum()

    # The usual code.
    softmax = np.exp(logits[0]) / np.exp(logits[0]).sum()
    assert np.array_equal(classes, np.argsort(-softmax)[:5])
    assert np.allclose(probabilities, softmax[classes])


def test_masks_inside_their_boxes():
    rng = np.random.default_rng(0)
    prototypes = rng.standard_normal((1, 32, 160, 160), np.float32)  # from the model, as is y
    y = np.zeros((1, 4 + 80 + 32, 8400), np.float32)
    y[0, :5, :2] = np.transpose([(140.4, 310.5, 80.2, 179.3, 0.9), (577.6, 43.3, 154.8, 94.7, 0.8)])
    y[0, 84:] = rng.standard_normal((32, 8400))

    found = rs.BoxDecoder("yolov8", rs.Resize(640, "opencv-linear", fit="pad"), classes=80)([y, prototypes], (640, 640))

    # The usual code, but where the rounding of floats decides.
    mixes = torch.from_numpy(np.tensordot(y[0, 84:, :2].T, prototypes[0], 1))
    whole = torch.nn.functional.interpolate(mixes[None], (640, 640), mode="bilinear")[0].numpy()
    for mask, mix, (x0, y0, x1, y1) in zip(found.masks, whole, np.ceil(found.boxes).astype(int)):
        assert np.all((mask == (mix[y0:y1, x0:x1] > 0)) | (abs(mix[y0:y1, x0:x1]) < 1e-3))


def test_a_mosaic():
    rng = np.random.default_rng(0)
    cameras = [
        rs.Yuv(rng.bytes(1080 * 2880), "NV12", (1080, 1920), matrix="bt709"),
        rs.Yuv(rng.bytes(480 * 1280), "YUYV", (480, 640)),
        rs.Yuv(rng.bytes(720 * 1920), "I420", (720, 1280), full_range=True).rot90(),
        rng.integers(0, 256, (600, 800, 3), np.uint8)[..., ::-1],  # BGR, from cv2.VideoCapture
    ]
    mosaic = rs.Yuv(bytearray(1080 * 2880), "NV12", (1080, 1920), matrix="bt709")
    cells = [mosaic[top : top + 540, left : left + 960] for top in (0, 540) for left in (0, 960)]
    to_cell = rs.Converter("HWC", resize=rs.Resize((540, 960), "opencv-linear", fit="pad"))

    for camera, cell in zip(cameras, cells):
        to_cell(camera, out=cell)

    # It equals the RGB mosaic, encoded whole.
    images = [to_cell(camera) for camera in cameras]
    rgb = np.vstack([np.hstack(images[:2]), np.hstack(images[2:])])
    whole = rs.convert(rgb, out=rs.Yuv(bytearray(1080 * 2880), "NV12", (1080, 1920), matrix="bt709"))
    assert all(map(np.array_equal, mosaic.planes, whole.planes))


@ON_X86
def test_a_gray_line_of_text():
    bgr = np.random.default_rng(0).integers(0, 256, (29, 197, 3), np.uint8)
    resize = rs.Resize((48, 320), "opencv-linear")
    x = rs.convert(bgr[..., ::-1], "HWC->NCHW", gray="opencv", resize=resize, normalize=rs.Norm(127.5, 127.5))

    gray = cv2.resize(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), (320, 48))
    assert np.array_equal(x[0, 0], (np.float32(gray) - 127.5) / 127.5)
