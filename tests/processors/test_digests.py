"""ImageProcessor against digests of the real libraries' results, which `make processors` records."""

import json

import pytest
from support import DATA, EMULATED
from support.processor_cases import BACKENDS, CASES, REFUSED, digest, picture

import restride as rs
from restride._processors.classes import CLASSES

DIGESTS = json.loads((DATA / "processor_digests.json").read_text())["digests"]


def result(processor, call):
    try:
        return digest(processor([picture(*image) for image in call]))
    except ValueError:
        return REFUSED


def check(name, backends):
    for backend in backends:
        processor = rs.ImageProcessor.from_config(CASES[name].config, backend=backend)
        assert [result(processor, call) for call in CASES[name].calls] == DIGESTS[name][backend].split(), backend


@pytest.mark.parametrize("name", CASES)
def test_the_librarys_bits(name):
    if name.endswith("modes"):
        pytest.importorskip("PIL")
    is_large = name.endswith("defaults")
    check(name, CASES[name].backends[:1] if is_large and EMULATED else CASES[name].backends)


@pytest.mark.parametrize("name", ["CLIP", "DINOv3ViT", "Qwen2VL", "SmolVLM", "timm, border"])
def test_on_every_set_of_kernels(name, isa):
    check(name, CASES[name].backends[:1])


def test_no_class_is_admitted_without_digests_on_each_of_its_back_ends():
    assert len(CLASSES) >= 50
    for name, row in CLASSES.items():
        assert set(DIGESTS[name]) == set(BACKENDS if row.has_pillow_form else BACKENDS[:1]), name
        assert REFUSED not in DIGESTS[f"{name}, defaults"].values(), name


def test_no_case_is_only_refusals():
    assert DIGESTS.keys() == CASES.keys()
    assert [name for name, own in DIGESTS.items() if any(set(text.split()) == {REFUSED} for text in own.values())] == []
