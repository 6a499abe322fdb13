"""ImageProcessor on real models' files. `make processors` compares every class with its library."""

import subprocess
import sys

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import snapshot_download
from PIL import Image
from skimage import data
from support.manual import ROOT
from support.memory import assert_same
from support.processor_cases import picture
from transformers import AutoImageProcessor, AutoModel, CLIPImageProcessor

import restride as rs
from examples import export_classifier

PHOTOGRAPHS = [Image.fromarray(photograph) for photograph in (data.chelsea(), np.rot90(data.coffee()))]


def processor_of(name, **options):
    return rs.ImageProcessor.from_config(snapshot_download(name, allow_patterns="*.json"), **options)


@torch.inference_mode()
def test_timms_resnet_gives_equal_logits():
    model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    wanted = model(torch.stack([transform(photograph) for photograph in PHOTOGRAPHS]))
    got = model(torch.from_numpy(processor_of("timm/resnet18.a1_in1k")(PHOTOGRAPHS)["pixel_values"]))
    assert torch.equal(got, wanted)
    assert got[0].argmax() in range(281, 286)  # ImageNet's cats


@torch.inference_mode()
def test_dinov2_gives_equal_features():
    name = "facebook/dinov2-small"
    model = AutoModel.from_pretrained(name).eval()
    wanted = model(**AutoImageProcessor.from_pretrained(name)(PHOTOGRAPHS, return_tensors="pt"))
    got = model(**{key: torch.from_numpy(value) for key, value in processor_of(name)(PHOTOGRAPHS).items()})
    assert torch.equal(got.last_hidden_state, wanted.last_hidden_state)


@pytest.mark.parametrize("backend", ["torchvision", "pil"])
@pytest.mark.parametrize("name", ["google/vit-base-patch16-224", "microsoft/resnet-50", "facebook/detr-resnet-50"])
def test_older_files(name, backend):
    wanted = AutoImageProcessor.from_pretrained(name, backend=backend)(PHOTOGRAPHS, return_tensors="pt")
    got = processor_of(name, backend=backend)(PHOTOGRAPHS)
    assert got.keys() == wanted.keys()
    for key in got:
        assert_same(got[key], wanted[key].numpy())


CLIP = {"image_processor_type": "CLIPImageProcessor"}


@pytest.mark.parametrize(
    "mode", ["1", "L", "L+", "LA", "P", "P+", "PA", "RGB+", "RGBA", "RGBX", "CMYK", "YCbCr", "HSV"]
)
def test_modes_become_rgb_as_transformers_makes_them(mode):
    image = picture(97, 131, mode)
    wanted = CLIPImageProcessor()(image, return_tensors="np")["pixel_values"]
    assert_same(rs.ImageProcessor.from_config(CLIP)(image)["pixel_values"], wanted)


@pytest.mark.parametrize("mode", ["RGBA", "RGBa", "LA", "La"])
@pytest.mark.parametrize("config", [{"image_processor_type": "ViTImageProcessor"}, {"pretrained_cfg": {}}])
def test_what_is_transparent_is_white_even_where_the_library_fails(config, mode):
    processor = rs.ImageProcessor.from_config(config)
    wanted = processor(Image.new("RGB", (40, 30), "white"))["pixel_values"]
    assert_same(processor(Image.new(mode, (40, 30), 0))["pixel_values"], wanted)


def test_an_image_that_lies_in_several_blocks_of_pillows_memory():
    image, processor = picture(97, 131, "RGBA").resize((2400, 1800), Image.NEAREST), rs.ImageProcessor.from_config(CLIP)
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    assert_same(processor(image)["pixel_values"], processor(np.asarray(on_white))["pixel_values"])


@pytest.mark.parametrize("mode", ["I;16", "I", "F"])
def test_deeper_modes_are_refused(mode):
    with pytest.raises(ValueError, match=f"mode {mode}, whose values Pillow would clip"):
        rs.ImageProcessor.from_config(CLIP)(Image.new(mode, (40, 30)))


def test_the_advice_for_sixteen_bits():
    image, processor = Image.new("I;16", (40, 30), 0x8000), rs.ImageProcessor.from_config(CLIP)
    advised = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    assert_same(processor(advised)["pixel_values"], processor(np.full((30, 40, 3), 128, np.uint8))["pixel_values"])


@pytest.mark.filterwarnings("ignore")  # torch's exporter has several
def test_the_example_names_a_photograph_without_torch(tmp_path):
    export_classifier.main(str(tmp_path))
    Image.fromarray(data.coffee()).save(tmp_path / "coffee.png")
    without = "import runpy, sys; sys.modules.update(torch=None, transformers=None)"
    program = f"{without}; runpy.run_path('examples/name_photograph.py', run_name='__main__')"
    command = [sys.executable, "-c", program, tmp_path, tmp_path / "coffee.png"]
    lines = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    assert len(lines) == 5
    assert lines[0].endswith("espresso")
