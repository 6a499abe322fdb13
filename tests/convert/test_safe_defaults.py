"""Calls that look right, and could give a wrong result in silence. Each is refused, or gives the right value."""

import mmap

import numpy as np
import pytest
from support.memory import assert_same

import restride as rs

RAMP = np.arange(256, dtype=np.uint8).reshape(16, 16, 1).repeat(3, axis=2)
UNIT, IMAGENET = rs.Norm(divide=255), rs.Norm((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), 255)
INT8_INPUT = rs.Quant(1 / 255, -128)
LETTERBOX = rs.Resize(640, "opencv-linear", fit="pad")


# Steps that leave almost nothing of a picture


@pytest.mark.parametrize("src", [RAMP, RAMP.view(np.int8), rs.Yuv(RAMP.ravel(), "NV12", (16, 16))])
@pytest.mark.parametrize("resize", [None, rs.Resize(16, "linear")])
@pytest.mark.parametrize(
    ("steps", "dtype", "advice"),
    [
        ({"normalize": UNIT}, "uint8", "float32 result"),
        ({"normalize": IMAGENET}, "uint8", "float32 result"),
        ({"normalize": IMAGENET}, "int32", "quantize="),
        ({"dequantize": rs.Quant(1 / 255)}, "uint8", "float32 result"),
        ({"denormalize": UNIT}, "uint8", "dequantize="),
        ({"quantize": INT8_INPUT}, "int8", r"Norm\(divide=255\)"),
        ({"normalize": UNIT, "quantize": rs.Quant(1)}, "int8", "check its divide"),
    ],
)
def test_steps_that_leave_few_values_are_refused(src, resize, steps, dtype, advice):
    out = np.full(RAMP.shape, 7, dtype)
    with pytest.raises(ValueError, match=f"fewer than 8 .*{advice}"):
        rs.convert(src, "HWC", **steps, resize=resize, out=out)
    assert (out == 7).all()


def test_their_advice_gives_the_models_input():
    assert_same(rs.convert(RAMP, normalize=UNIT, dtype="float32"), RAMP / np.float32(255))
    out = rs.Tensor(np.empty(RAMP.shape, np.int8), quant=INT8_INPUT)
    with pytest.raises(ValueError, match="add the model's normalize="):
        rs.convert(RAMP, out=out)
    assert_same(rs.convert(RAMP, normalize=UNIT, out=out).numpy(), (RAMP ^ 128).view(np.int8))


def test_their_advice_gives_a_models_output_as_a_picture():
    assert_same(rs.convert(RAMP, dequantize=rs.Quant(1 / 255), denormalize=UNIT, dtype="uint8"), RAMP)
    assert rs.convert(np.uint8([0, 1]).view(bool), denormalize=UNIT, dtype="uint8").tolist() == [0, 255]


def test_eight_values_in_one_channel_are_enough():
    assert len(np.unique(rs.convert(RAMP, normalize=rs.Norm(divide=39), dtype="uint8"))) == 8
    with pytest.raises(ValueError, match="fewer than 8"):
        rs.convert(RAMP, normalize=rs.Norm(divide=39.3), dtype="uint8")
    assert_same(rs.convert(RAMP, "HWC", normalize=rs.Norm(std=(255, 255, 1)), dtype="uint8")[..., 2], RAMP[..., 2])


def test_requantizing_and_a_quants_own_methods_may_leave_few():
    coarse = rs.Quant(128)
    assert np.unique(rs.convert(RAMP, dequantize=rs.Quant(1), quantize=coarse, dtype="uint8")).tolist() == [0, 1, 2]
    assert np.unique(coarse.quantize(RAMP, "uint8")).tolist() == [0, 1, 2]


# A threshold for real values


@pytest.mark.parametrize("resize", [None, rs.Resize((1, 3), "linear")])
def test_a_probability_is_not_compared_with_stored_int8(resize):
    scores = np.int8([[-128, 2, 120]])
    with pytest.raises(ValueError, match=r"above is 0\.9, .* dequantize="):
        rs.convert(scores, "HW", resize=resize, above=0.9)
    assert rs.convert(scores, "HW", resize=resize, above=0.9, dequantize=INT8_INPUT).tolist() == [[0, 0, 1]]
    assert rs.convert(scores, "HW", resize=resize, above=0.9, dequantize=rs.Quant(1)).tolist() == [[0, 1, 1]]
    assert rs.convert(np.uint8([[0, 1, 1]]), "HW", resize=resize, above=0.5).tolist() == [[0, 1, 1]]


# What lies outside a quantized source


@pytest.mark.parametrize("zero_point", [128, (128, 3, 255)])
@pytest.mark.parametrize(
    "crop",
    [
        {"boxes": [-2, 0, 2, 4]},
        {"boxes": [-2, 0, 2, 4], "resize": rs.Resize(4, "linear")},
        {"warp": rs.Warp([[1, 0, 2], [0, 1, 0]], 4, "opencv4-linear")},
    ],
)
def test_outside_a_quantized_source_is_its_zero_point(crop, zero_point):
    src = rs.Tensor(RAMP, "HWC", quant=rs.Quant(0.1, zero_point, "C"))
    wanted = np.pad(rs.convert(src)[None, :4, :2], [(0, 0), (0, 0), (2, 0), (1, 2)])
    assert_same(rs.convert(src, "->NHWC", **crop, pad={"C": (1, 2)}), wanted)


# Coordinates


@pytest.mark.parametrize("shape", [(5, 6), (5, 34), (6,), (5, 3), (5, 17, 3), ()])
def test_only_points_and_boxes_map_back(shape):
    with pytest.raises(ValueError, match=r"rows\[:, :4\]"):
        LETTERBOX.to_source(np.ones(shape), (1080, 1920))


class Picture:
    """Has what a Pillow image has."""

    size, width, height = (1920, 1080), 1920, 1080


@pytest.mark.parametrize(
    "source",
    [
        (1080, 1920),
        np.array([1080, 1920]),
        Picture(),
        *(np.broadcast_to(0, (1080, 1920, *channels)) for channels in [(), (1,), (3,), (4,)]),
        rs.Yuv(bytes(1620 * 1920), "NV12", (1920, 1080)).rot90(),
        rs.Tensor(np.broadcast_to(0, (1, 1920, 7, 1080)), "NWCH"),
        rs.Tensor(np.broadcast_to(0, (1080, 1920, 3))),
    ],
    ids=lambda source: type(source).__name__,
)
def test_the_source_itself_gives_its_size(source):
    assert LETTERBOX.place(source) == (0, 140, 640, 500)
    assert LETTERBOX.to_source([[0, 140, 320, 320]], source).tolist() == [[0, 0, 960, 540]]
    assert rs.Resize(640, "linear", fit="pad", multiple=32).result_size(source) == (384, 640)


def test_a_source_whose_sides_cannot_be_told_is_refused():
    planes = np.zeros((3, 108, 192))
    for source in (planes, planes[None], rs.Tensor(planes, "ABC")):
        with pytest.raises(ValueError, match="axes"):
            LETTERBOX.place(source)
    assert LETTERBOX.place(rs.Tensor(planes, "CHW")) == (0, 140, 640, 500)


def test_a_batch_of_sizes_is_not_taken_for_a_tiny_picture():
    sizes = np.array([[1080, 1920]])  # as DETR's post-processing takes them
    with pytest.raises(ValueError, match="pass one row"):
        LETTERBOX.place(sizes)
    assert LETTERBOX.place(sizes[0]) == (0, 140, 640, 500)


def test_boxes_from_0_to_1_are_not_rounded_to_one_pixel():
    boxes, resize = np.float32([(0.25, 0.5, 0.75, 1.0625), (0, 0, 1, 1)]), rs.Resize(4, "opencv-nearest")
    with pytest.raises(ValueError, match=r"multiply them by \(width, height"):
        rs.convert(RAMP, "HWC->NHWC", boxes=boxes, resize=resize)
    assert_same(rs.convert(RAMP, "HWC->NHWC", boxes=boxes * 16, resize=resize)[1], RAMP[::4, ::4])
    for taken in ([(0, 0, 1, 1)], [(0.3, 0, 0.7, 0)], [boxes[0], (0, 0, 4, 4)]):
        assert len(rs.convert(RAMP, "HWC->NHWC", boxes=taken, resize=resize)) == len(taken)


def test_corners_in_another_order_than_their_targets_are_refused():
    square, by_rows = [(0, 0), (9, 0), (9, 9), (0, 9)], [(10, 10), (50, 12), (11, 40), (52, 44)]
    around = [by_rows[k] for k in (0, 1, 3, 2)]
    with pytest.raises(ValueError, match=r"points\[1\] .* different orders"):
        rs.Warp.from_points([around, by_rows], square, 9, "opencv4-linear", kind="perspective")
    for corners in (around, around[::-1]):  # a mirror image has no horizon
        warp = rs.Warp.from_points(corners, square, 9, "opencv4-linear", kind="perspective")
        np.testing.assert_allclose(warp.to_source(square), corners, atol=1e-4)


@pytest.mark.parametrize("options", [{"normalize": IMAGENET}, {"out": np.empty((3, 1, 1), np.uint8)}])
def test_errors_about_a_fourth_channel_say_how_to_drop_it(options):
    bgra = np.uint8([[[30, 20, 10, 255]]])
    with pytest.raises(ValueError, match=r"bgra\[..., 2::-1\]"):
        rs.convert(bgra, "HWC->CHW", **options)
    wanted = rs.convert(np.uint8([[[10, 20, 30]]]), "HWC->CHW", normalize=options.get("normalize"))
    assert_same(rs.convert(bgra[..., 2::-1], "HWC->CHW", **options), wanted)


@pytest.mark.parametrize("options", [{"gray": "pillow"}, {"warp": rs.Warp(np.eye(3), 16, "opencv4-linear")}])
@pytest.mark.parametrize(
    ("src", "step", "divide"), [(RAMP / np.float32(255), "denormalize", 255), (RAMP * np.uint16(257), "normalize", 257)]
)
def test_errors_that_ask_for_bytes_name_the_scale(src, step, divide, options):
    with pytest.raises(TypeError, match=rf" {step}=Norm\(divide={divide}\)"):
        rs.convert(src, "HWC", **options)
    scaled = rs.convert(src, dtype="uint8", **{step: rs.Norm(divide=divide)})
    assert_same(rs.convert(scaled, "HWC", **options), rs.convert(RAMP, "HWC", **options))


def test_errors_about_methods_name_the_right_one():
    with pytest.raises(TypeError, match=r"method is missing.*trained with"):
        rs.Resize(32)
    with pytest.raises(ValueError, match=r'is for a Warp.*as "opencv-linear"'):
        rs.Resize(32, "opencv4-linear")
    with pytest.raises(ValueError, match=r'"opencv4-linear".*"opencv-linear" is only for a Resize'):
        rs.Warp(np.eye(3), 32, "opencv-linear")


# Memory that is gone


@pytest.mark.parametrize(
    "call",
    [
        lambda x: rs.convert(RAMP, "HWC->NHWC", boxes=x, resize=LETTERBOX),
        lambda x: rs.convert(RAMP, "HWC", pad={"H": (1, 1)}, fill=x[:3]),
        lambda x: rs.convert(RAMP, "HWC", pad={"H": x[:2]}),
        lambda x: rs.convert([x], "A->NA"),
        lambda x: rs.Converter(fill=x),
        lambda x: rs.strided_slice(RAMP, x[:1], [1]),
        lambda x: rs.convert(RAMP, "HWC->NHWC", boxes=[x]),
        lambda x: rs.nms([x], [1], iou=0.5),
        lambda x: rs.find(RAMP, "HWC", above=x[0, ...]),
        lambda x: rs.find(RAMP, "HWC", top=x[0, ...]),
        lambda x: rs.Resize(x[0, ...], "linear"),
        lambda x: rs.Norm(x),
        lambda x: rs.Norm([x[0, ...]]),
        lambda x: rs.Quant(1).quantize([x], "int8"),
        lambda x: rs.Warp([[x[:3], x[:3]]], 4, "opencv4-linear"),
        lambda x: rs.convert(RAMP, "HWC", pad={"H": (1, 1)}, fill=[x[0, ...]]),
        lambda x: rs.BoxDecoder("mediapipe", LETTERBOX, classes=1, anchors=[x[:2]]),
        lambda x: rs.Quant(1, x, 0),
        lambda x: rs.Quant(1).quantize(x, "int8"),
        lambda x: rs.Resize(x[:2], "linear"),
        lambda x: rs.Warp(np.broadcast_to(x[:3], (2, 3)), 4, "opencv4-linear"),
        lambda x: rs.Warp.from_points(x.reshape(2, 2), np.eye(2), 4, "opencv4-linear", kind="similarity"),
        lambda x: rs.Warp(np.eye(3), 4, "opencv4-linear").to_source(x[:2]),
        lambda x: LETTERBOX.to_source(x, 9),
        lambda x: LETTERBOX.to_source([[0, 0]], boxes=x),
    ],
)
def test_any_argument_in_a_closed_mmap_is_refused(call):
    memory = mmap.mmap(-1, 4096)
    array = np.ndarray(4, np.int64, memory)
    try:
        memory.close()
    except BufferError:
        pytest.skip("this NumPy keeps the mmap open")
    with pytest.raises(ValueError, match="closed"):
        call(array)
