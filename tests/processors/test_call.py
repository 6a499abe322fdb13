"""The images and dtypes that an ImageProcessor takes, and that it is a value."""

import copy
import pickle
import pickletools
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import EMULATED
from support.memory import assert_same
from support.plans import texts_of
from support.processor_cases import CASES, LANDSCAPE, PORTRAIT, digest, pixels

import restride as rs

FAMILIES = ["CLIP", "Llava, squared", "DINOv3ViT", "Detr", "DPT, padded", "Qwen2VL", "Siglip2", "Gemma3, strips"]
FAMILIES += ["GotOcr2", "LlavaNext", "SmolVLM", "MobileViT", "timm, border"]
IMAGE = pixels(*LANDSCAPE)


def processor_of(name, **overrides):
    return rs.ImageProcessor.from_config(CASES[name].config, **overrides)


@pytest.mark.parametrize("name", FAMILIES)
def test_every_kind_of_source(name):
    processor, frame = processor_of(name), rs.Yuv(pixels(96, 128, 1)[..., 0], "NV12")
    rgb = rs.convert(frame)
    planar, bgr = np.ascontiguousarray(rgb.transpose(2, 0, 1)), np.ascontiguousarray(rgb[..., ::-1])
    sources = [frame, rs.Tensor(rgb, "HWC"), memoryview(rgb), planar.transpose(1, 2, 0), bgr[..., ::-1]]
    assert {digest(processor(source)) for source in sources} == {digest(processor([rgb]))}
    assert digest(processor(tuple(sources))) == digest(processor([rgb] * len(sources)))


@pytest.mark.parametrize("dtype", ["float16", np.float16, "bfloat16"])
@pytest.mark.parametrize("name", FAMILIES)
def test_other_dtypes_are_rounded_from_float32(name, dtype):
    processor = processor_of(name)
    images = [IMAGE] if name.startswith("DPT") else [IMAGE, pixels(*PORTRAIT)]
    wanted = processor(images)
    wanted["pixel_values"] = rs.convert(wanted["pixel_values"], dtype=dtype)
    assert digest(processor(images, dtype=dtype)) == digest(wanted)


@pytest.mark.parametrize("name", FAMILIES)
def test_results_are_ordinary_arrays_of_their_own(name):
    processor = processor_of(name)
    first, second = processor(IMAGE), processor(IMAGE)
    for key, array in first.items():
        assert (type(array), array.flags.c_contiguous, array.flags.writeable) == (np.ndarray, True, True)
        assert not np.shares_memory(array, second[key])


@pytest.mark.parametrize("name", ["CLIP", "ViT", "ConvNext", "Gemma3", "Siglip2", "Qwen2VL", "timm, bilinear"])
def test_threads_share_a_list_of_images_that_are_each_too_small_for_them(name):
    processor, results = processor_of(name), []
    images = [pixels(240 + 3 * k, 320 + 4 * k) for k in range(12)]
    rs.set_num_threads(2)
    jobs = texts_of(lambda: results.extend(processor(given)["pixel_values"] for given in [images, *images]))
    batch, *alone = results
    assert ["threads 2" in job for job in jobs if "filter_" in job] == [True] + [False] * len(images)
    assert_same(batch, np.concatenate(alone))


@pytest.mark.parametrize(
    ("images", "error", "text"),
    [
        ([], ValueError, "empty"),
        ("cat.jpg", TypeError, "Image.open"),
        (None, TypeError, "NoneType"),
        (iter([IMAGE]), TypeError, "list_iterator.*flat list"),
        ([IMAGE, [IMAGE]], TypeError, r"images\[1\].*flat list"),
        ([IMAGE, np.float32(IMAGE)], TypeError, r"images\[1\] has dtype float32"),
        (IMAGE[..., 0], ValueError, r"\(H, W, 3\)"),
        (IMAGE.transpose(2, 0, 1), ValueError, "transpose"),
        (IMAGE[None], ValueError, r"list\(batch\)"),
        (pixels(4, 4, 4), ValueError, "RGBA"),
        (IMAGE[:0], ValueError, "0 x 131"),
        (rs.Tensor(IMAGE, "WHC"), ValueError, "HWC"),
        (rs.Tensor(IMAGE, quant=rs.Quant(2)), ValueError, "quant"),
        (np.broadcast_to(np.uint8(0), (1, 10**5, 3)), ValueError, "41 x 4100000.*pad or crop"),
    ],
)
def test_refused_images(images, error, text):
    with pytest.raises(error, match=text):
        processor_of("CLIP")(images)


@pytest.mark.parametrize(
    ("name", "sizes", "text"),
    [
        ("DPT", [LANDSCAPE, PORTRAIT], r"images\[1\].*cannot be stacked"),
        ("LlavaNext, not padded", [LANDSCAPE, (5, 3)], "cannot be stacked"),
        ("Qwen2VL", [(1, 201)], "200 times"),
        ("Qwen2VL, not resized", [LANDSCAPE], "multiple of 32"),
        ("GLPN", [(5, 30)], "0 x 24"),
    ],
)
def test_sizes_that_the_library_fails_on(name, sizes, text):
    with pytest.raises(ValueError, match=text):
        processor_of(name)([pixels(*size) for size in sizes])


def test_a_strip_that_would_be_empty():
    with pytest.raises(ValueError, match="last of its 4 strips would be empty"):
        processor_of("Gemma3, strips", pan_and_scan_min_crop_size=2)(pixels(2, 9))


def test_the_square_around_a_long_image_is_not_stored():
    processor, image = processor_of("Llava, squared"), pixels(2, 3000)
    tracemalloc.start()
    try:
        assert processor(image)["pixel_values"].shape == (1, 3, 32, 35)
        assert tracemalloc.get_traced_memory()[1] < 3000 * 3000
    finally:
        tracemalloc.stop()


def test_a_pad_size_that_is_too_small():
    with pytest.raises(ValueError, match=r"pad_size is \(40, 40\)"):
        processor_of("Detr", pad_size=40)(IMAGE)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float64", bool])
def test_refused_dtypes(dtype):
    with pytest.raises((TypeError, ValueError), match="dtype"):
        processor_of("CLIP")(IMAGE, dtype=dtype)


def test_every_processor_comes_back_from_its_pickle_and_its_repr():
    for name, case in list(CASES.items())[:: 10 if EMULATED else 1]:
        processor = processor_of(name, backend=case.backends[-1])
        for same in (pickle.loads(pickle.dumps(processor)), eval(repr(processor), vars(rs))):
            assert (same, hash(same)) == (processor, hash(processor)), name
        if not name.endswith(("defaults", "4096", "not resized")):
            assert digest(same(IMAGE)) == digest(processor(IMAGE)), name


def test_pickles_name_only_public_names():
    names = [
        name for code, name, _ in pickletools.genops(pickle.dumps(processor_of("CLIP"), 2)) if code.name == "GLOBAL"
    ]
    assert [name for name in names if "restride" in name] == ["restride ImageProcessor"]


def test_only_what_counts_tells_processors_apart():
    clip = processor_of("CLIP")
    assert clip == processor_of("CLIP", do_convert_rgb=False, pad_size=9, processor_class="CLIPProcessor")
    assert len({clip, processor_of("CLIP", backend="pil"), processor_of("CLIP", size=42), processor_of("Bit")}) == 4
    assert "'CLIPImageProcessor'" in repr(clip)
    assert "'shortest_edge': 41" in str(clip)
    assert "pad_size" not in repr(clip)


def test_it_is_immutable():
    clip = processor_of("CLIP")
    for name in ("backend", "config", "size"):
        with pytest.raises(AttributeError):
            setattr(clip, name, None)
    clip.config["size"]["shortest_edge"] = 1
    assert clip.config["size"] == {"shortest_edge": 41}
    assert copy.deepcopy(clip) == clip


def test_threads_may_share_it():
    processor, images = processor_of("SmolVLM"), [pixels(40 + k, 90 - k) for k in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(map(digest, pool.map(processor, images))) == [digest(processor(image)) for image in images]
