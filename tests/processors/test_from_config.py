"""How ImageProcessor.from_config finds a class and its settings in a model's files, and what it refuses."""

import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from support import EMULATED
from support.processor_cases import CASES

import restride as rs

from_config = rs.ImageProcessor.from_config


def named(name, **settings):
    return {"image_processor_type": f"{name}ImageProcessor", **settings}


@pytest.fixture
def folder(tmp_path):
    """Writes files, named without their ".json", and gives their folder."""

    def write(**files):
        for name, content in files.items():
            data = content if isinstance(content, bytes) else json.dumps(content).encode()
            (tmp_path / f"{name}.json").write_bytes(data)
        return tmp_path

    return write


def test_a_folder_a_file_and_a_dict_are_alike(folder):
    config = named("CLIP", size=40, crop_size=32)
    path = folder(preprocessor_config=config)
    forms = [path, str(path), path / "preprocessor_config.json", config, {"image_processor": config}]
    assert {from_config(form) for form in forms} == {from_config(named("CLIP"), size=40, crop_size=32)}
    assert config == named("CLIP", size=40, crop_size=32)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_was_edited_by_hand(folder, encoding):
    config = named("ViT", size=40, processor_class="Prozessor für Bilder")
    text = json.dumps(config, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert from_config(folder(preprocessor_config=text.encode(encoding))) == from_config(config)


@pytest.mark.parametrize(
    ("own", "model", "name"),
    [
        ({}, {"model_type": "dinov2"}, "Bit"),
        ({}, {"model_type": "vit", "image_processor_type": "BlipImageProcessor"}, "Blip"),
        ({"feature_extractor_type": "DeiTFeatureExtractor"}, {"model_type": "vit"}, "DeiT"),
        ({**named("Pvt"), "feature_extractor_type": "DeiTFeatureExtractor"}, {"model_type": "own"}, "Pvt"),
        ({"image_processor_type": "PvtImageProcessorFast", "auto_map": {"AutoProcessor": "own.Own"}}, {}, "Pvt"),
    ],
)
def test_where_the_class_is_named(folder, own, model, name):
    assert from_config(folder(preprocessor_config=own, config=model)) == from_config(named(name))


def test_processor_config_wins_over_preprocessor_config(folder):
    path = folder(preprocessor_config=named("ViT", size=8), processor_config={"image_processor": named("ViT", size=9)})
    assert from_config(path).config["size"] == {"height": 9, "width": 9}


def test_overrides_win_over_the_outer_processor_and_that_over_the_file(folder):
    path = folder(
        preprocessor_config=named("Siglip2", max_num_patches=100),
        processor_config={"processor_class": "Siglip2Processor"},
    )
    sources = [(path / "preprocessor_config.json", None), (path, None), (path, 1024)]
    counts = [from_config(source, max_num_patches=count).config["max_num_patches"] for source, count in sources]
    assert counts == [100, 256, 1024]


def test_an_override_wins_under_either_name():
    by_size, by_pixels = named("Qwen2VL", size={"shortest_edge": 4, "longest_edge": 9}), named("Qwen2VL", max_pixels=9)
    assert from_config(by_size, max_pixels=1e6).config["size"] == {"shortest_edge": 4, "longest_edge": 10**6}
    assert from_config(by_pixels, size={"min_pixels": 5, "max_pixels": 7}).config["size"]["longest_edge"] == 7


def test_pixtrals_patch_comes_from_the_outer_processor(folder):
    config = named("Pixtral", patch_size=14, processor_class="PixtralProcessor")
    with pytest.raises(ValueError, match=r"processor_config\.json.*pass patch_size="):
        from_config(folder(preprocessor_config=config))
    path = folder(processor_config={"patch_size": 14, "spatial_merge_size": 2})
    assert from_config(path).config["patch_size"] == [28, 28]
    assert from_config(path) == from_config(config, patch_size=28)


def test_a_null_takes_the_default_and_an_unknown_one_is_dropped():
    nulls = dict.fromkeys(["size", "crop_size", "resample", "image_mean", "pad_size", "do_pad", "device", "novelty"])
    assert from_config(named("CLIP", **nulls)) == from_config(named("CLIP"))


def test_an_override_of_none_leaves_a_setting_alone_and_drops_an_unknown_key():
    config = named("Blip", size=40, size_divisor=32)
    with pytest.raises(ValueError, match=r"size_divisor is 32.*pass size_divisor=None"):
        from_config(config)
    assert from_config(config, size_divisor=None, size=None, do_normalize=None) == from_config(named("Blip", size=40))


def test_values_as_programs_hold_them():
    held = {"size": np.int64(40), "image_mean": np.float64([0.25] * 3), "image_std": [2], "do_resize": np.True_}
    assert from_config(named("ViT"), **held) == from_config(named("ViT", size=40, image_mean=0.25, image_std=2))


def test_timm_and_open_clip_take_overrides(folder):
    timm = folder(config={"architecture": "resnet18", "pretrained_cfg": {"test_input_size": [3, 288, 288]}})
    assert from_config(timm).config["pretrained_cfg"]["input_size"] == [3, 224, 224]
    assert from_config(timm, input_size=(3, 288, 288)).config["pretrained_cfg"]["input_size"] == [3, 288, 288]
    clip = {"model_cfg": {"vision_cfg": {"image_size": 256}}}
    assert [from_config(clip, size=size).config["preprocess_cfg"]["size"] for size in (None, 9)] == [[256] * 2, [9] * 2]
    assert [from_config(config).backend for config in (timm, clip, named("ViT"))] == ["pil", "pil", "torchvision"]


def test_a_folder_of_two_libraries_is_refused_and_either_file_is_taken(folder):
    path = folder(preprocessor_config=named("CLIP"), open_clip_config={"preprocess_cfg": {"size": 224}})
    with pytest.raises(ValueError, match=r"preprocessor_config\.json for transformers and open_clip_config\.json"):
        from_config(path)
    assert from_config(path / "open_clip_config.json") != from_config(path / "preprocessor_config.json")


@pytest.mark.parametrize("name", ["google/vit-base-patch16-224", "https://example.invalid/config.json", ""])
def test_nothing_is_fetched(name):
    with pytest.raises(FileNotFoundError, match="snapshot_download"):
        from_config(name)


def test_a_folder_without_a_processor(folder):
    with pytest.raises(FileNotFoundError, match=r"no preprocessor_config\.json"):
        from_config(folder(config={"model_type": "vit"}))


@pytest.mark.parametrize(
    "content", [b"", b"{'size': 224}", b"\x89PNG\xff\xfe", b"[1]", b"null", b"[" * 100_000], ids=len
)
def test_a_file_that_is_not_a_json_object(folder, content):
    with pytest.raises(ValueError, match=r"preprocessor_config\.json (is not valid JSON|holds)"):
        from_config(folder(preprocessor_config=content))


def test_weights_are_not_read(tmp_path):
    with open(tmp_path / "model.safetensors", "wb") as file:
        file.truncate(40 << 20)
    with pytest.raises(ValueError, match=r"model\.safetensors has over 32 MB"):
        from_config(tmp_path / "model.safetensors")


OWN_CODE = {"AutoImageProcessor": "own.OwnImageProcessor"}


@pytest.mark.parametrize(
    ("config", "key"),
    [
        (named("Donut"), "image_processor_type is 'DonutImageProcessor'"),
        ({"image_processor_type": "ViTFeatureExtractor"}, "ViTFeatureExtractor"),
        ({"image_processor_type": "ViT"}, "image_processor_type"),
        ({"image_processor_type": ["ViTImageProcessor"]}, "image_processor_type"),
        ({"size": 224}, "no image_processor_type"),
        (named("ViT", auto_map=OWN_CODE), "auto_map"),
        (named("ViT", auto_map=1), "auto_map"),
        (named("ViT", num_channels=1), "num_channels"),
        (named("ViT", data_format="channels_last"), "data_format"),
        (named("ViT", do_center_crop=True), "crop_size"),
        (named("ViT", do_normalize="false"), "do_normalize"),
        (named("ViT", do_convert_rgb=1), "do_convert_rgb"),
        *[(named("ViT", resample=value), "resample") for value in (0, 4, 5, 6, "bicubic", True)],
        *[(named("ViT", size=value), "size") for value in (0, -1, 2.5, "224", [], [1, 2, 3], {"height": 4}, 10**400)],
        (named("ViT", size={"height": 2**20 + 1, "width": 1}), "size.*1048576"),
        (named("ViT", size=2**20), "size.*268435456"),
        *[(named("ViT", image_std=value), "image_std") for value in (0, [1, 1], [1, 1, float("nan")], 1e39, {})],
        *[(named("ViT", rescale_factor=value), "rescale_factor") for value in (0, -1, float("inf"), "1/255")],
        (named("ViT", rescale_factor=1e-37, image_std=1e30), "rescale_factor"),
        (named("ConvNext", size={"height": 288, "width": 288}), "size.*shortest_edge"),
        (named("ConvNext", size=224, crop_pct=1e-9), "crop_pct"),
        (named("ConvNext", size=224, crop_pct=1000), "crop_pct"),
        (named("Yolos", do_center_crop=True, crop_size=518), "do_center_crop"),
        (named("Beit", do_pad=True), "do_pad"),
        (named("Detr", pad_size=10**5), "pad_size"),
        (named("Detr", max_size=500), "max_size"),
        (named("DPT", size=16001, do_pad=True, size_divisor=16000), "size_divisor.*32000 x 32000"),
        (named("Glmga", patch_size=4000, patch_expand_factor=64), "patch_expand_factor"),
        (named("DINOv3ViT", do_rescale=False), "do_rescale"),
        (named("LayoutLMv3"), "apply_ocr=False"),
        (named("Llava", do_pad=True, image_mean=127.5), "image_mean"),
        (named("LlavaNext"), "image_grid_pinpoints"),
        (named("LlavaNext", size=336), "crop_size"),
        (named("LlavaOnevision", image_grid_pinpoints=[384, 384]), "image_grid_pinpoints"),
        (named("GotOcr2", crop_to_patches=True, max_patches=10**9), "max_patches"),
        (named("GotOcr2", crop_to_patches=True, min_patches=13), "min_patches"),
        (named("Gemma3", do_resize=False), "do_resize"),
        (named("Gemma4", max_soft_tokens=100), "max_soft_tokens"),
        (named("Qwen2VL", min_pixels=10**11), "min_pixels"),
        (named("Qwen2VL", patch_size=10**5), "patch_size"),
        (named("Qwen2VL", size=448), "size"),
        (named("Siglip2", max_num_patches=10**9), "max_num_patches"),
        (named("SmolVLM", max_image_size={"longest_edge": 10**5}), "max_image_size"),
        ({"image_processor": 1}, "image_processor"),
        ({"pretrained_cfg": None}, "pretrained_cfg is None"),
        ({"input_size": [3, 224, 224], "crop_pct": 0.9}, 'go under "pretrained_cfg"'),
        ({"pretrained_cfg": {"input_size": [1, 28, 28]}}, "input_size"),
        ({"pretrained_cfg": {"interpolation": "hamming"}}, "interpolation"),
        ({"pretrained_cfg": {"crop_mode": "rrc"}}, "crop_mode"),
        ({"pretrained_cfg": {"crop_border_pixels": 4}}, "crop_border_pixels"),
        ({"pretrained_cfg": {}, "model_args": {"in_chans": 1}}, "in_chans"),
        ({"preprocess_cfg": {}}, "size is missing"),
        ({"preprocess_cfg": {"size": 8, "mode": "L"}}, "mode"),
        ({"model_cfg": {"vision_cfg": {"image_size": "large"}}}, "image_size"),
        ({"model_cfg": {"genlip_cfg": {}}}, "genlip_cfg"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_key_and_allocates_little(folder, config, key):
    path = folder(settings=config) / "settings.json"
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=rf"settings\.json.*{key}"):
            from_config(path)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("model", "text"),
    [
        ({"model_type": "donut-swin"}, "model_type is 'donut-swin'"),
        ({"model_type": "vit", "auto_map": OWN_CODE}, "auto_map"),
    ],
)
def test_refusals_of_the_models_own_file(folder, model, text):
    with pytest.raises(ValueError, match=rf"[/\\]config\.json: {text}"):
        from_config(folder(preprocessor_config={}, config=model))


@pytest.mark.parametrize(
    ("config", "options", "error", "text"),
    [
        (named("ViT"), {"backend": "pillow"}, ValueError, '"pil12"'),
        (named("Sam2"), {"backend": "pil"}, ValueError, "Sam2ImageProcessor only for 'torchvision'"),
        ({"pretrained_cfg": {}}, {"backend": "torchvision"}, ValueError, "timm resizes with Pillow"),
        (named("Glmga", patch_expand_factor=2), {"backend": "pil"}, ValueError, "patch_expand_factor"),
        (named("Gemma4", resample=None), {"backend": "pil"}, ValueError, "resample is None"),
        (named("Qwen2VL"), {"max_pixel": 5}, ValueError, "overrides.*max_pixel is 5.*knows$"),
        ({"pretrained_cfg": {}}, {"size": 5}, ValueError, "overrides.*size is 5"),
        (3, {}, TypeError, "config must be"),
    ],
)
def test_refusals_of_arguments(config, options, error, text):
    with pytest.raises(error, match=text):
        from_config(config, **options)


@pytest.mark.parametrize("junk", ["junk", [[]], {"junk": 1}, -1, float("nan")], ids=repr)
def test_junk_in_any_setting_is_refused_by_name(junk):
    for case in [case for name, case in CASES.items() if "," not in name][:: 10 if EMULATED else 1]:
        config = from_config(case.config).config
        for key in config.keys() - {"image_mean"} if junk == -1 else config:
            with pytest.raises(ValueError, match=key):
                from_config(config | {key: junk})


def test_it_is_imported_only_when_it_is_used_and_needs_only_numpy():
    program = """
import sys, restride as rs
assert [name for name in sys.modules if "_processors." in name] == ["restride._processors.processor"]
assert "__getattr__" not in vars(rs), "it would keep Python from caching the package's names"
rs.ImageProcessor.from_config({"image_processor_type": "ViTImageProcessor"})(rs.Yuv(bytes(24), "NV12", (4, 4)))
assert not {"PIL", "torch", "transformers", "typing_extensions"} & set(sys.modules)
assert not hasattr(rs, "ImageProcessors")
"""
    subprocess.run([sys.executable, "-c", program], check=True)
