"""Finds a model's configuration files, and tells which library wrote them. It only ever reads local JSON."""

from __future__ import annotations

import json
import os
import reprlib
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Union

Config = Union[str, "os.PathLike[str]", Mapping[str, Any]]
Library = Literal["transformers", "timm", "open_clip"]

# A config.json that describes 22,000 classes has about 3 MB. A far larger file is a model's weights, named by mistake.
MOST_FILE_BYTES = 32 << 20


class Document(NamedTuple):
    """A JSON object, and the name that errors give it."""

    origin: str
    values: Mapping[str, Any]

    def error(self, key: str, problem: str) -> ValueError:
        return ValueError(f"{self.origin}: {key} is {shown(self.values.get(key))}, {problem}")

    def section(self, key: str) -> Document:
        """The object under a key, which is empty if the key is missing or null."""
        values = self.values.get(key)
        if values is not None and not isinstance(values, Mapping):
            raise self.error(key, "but must be an object")
        return Document(f"{self.origin}, in {key}", values or {})

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if value is not None and not isinstance(value, str):
            raise self.error(key, "but must be a string")
        return value


NO_DOCUMENT = Document("", {})


class Files(NamedTuple):
    library: Library
    main: Document  # the image processor's settings; or the whole of timm's or open_clip's file
    model: Document = NO_DOCUMENT  # transformers' config.json
    outer: Document = NO_DOCUMENT  # and its processor_config.json


def shown(value: object) -> str:
    """A value for a message, cut short if it is long."""
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 80  # enough for any class's name
    is_huge = isinstance(value, int) and value.bit_length() > 128  # Python refuses to print the longest
    return "a huge number" if is_huge else shortener.repr(value)


def read_document(path: str) -> Document:
    if os.path.getsize(path) > MOST_FILE_BYTES:
        raise ValueError(f"{path} has over {MOST_FILE_BYTES >> 20} MB, so it is not a configuration in JSON")
    with open(path, "rb") as file:
        try:
            values = json.loads(file.read())  # given bytes, it detects the encoding and a byte-order mark
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(values, dict):
        raise ValueError(f"{path} holds {shown(values)}, but must hold a JSON object")
    return Document(path, values)


def is_timm(document: Document) -> bool:
    """timm's oldest files have the settings at the top, beside the architecture, as a model's `pretrained_cfg` does."""
    return "pretrained_cfg" in document.values or {"architecture", "input_size"} <= document.values.keys()


def identify(document: Document) -> Files:
    if is_timm(document):
        return Files("timm", document)
    if "preprocess_cfg" in document.values or "model_cfg" in document.values:
        return Files("open_clip", document)
    if "image_processor" in document.values:
        return Files("transformers", document.section("image_processor"), outer=document)
    return Files("transformers", document)


def read_folder(folder: str) -> Files:
    def read(name: str) -> Document:
        path = os.path.join(folder, name)
        return read_document(path) if os.path.isfile(path) else NO_DOCUMENT

    model, outer, clip = read("config.json"), read("processor_config.json"), read("open_clip_config.json")
    found: dict[str, Files] = {}
    if outer.values.get("image_processor") is not None:
        found["processor_config.json"] = Files("transformers", outer.section("image_processor"), model, outer)
    elif (own := read("preprocessor_config.json")) is not NO_DOCUMENT:
        found["preprocessor_config.json"] = Files("transformers", own, model, outer)
    if is_timm(model):
        found["config.json"] = Files("timm", model)
    if clip is not NO_DOCUMENT:
        found["open_clip_config.json"] = Files("open_clip", clip)
    if not found:
        raise FileNotFoundError(
            f"{folder} has no preprocessor_config.json, no processor_config.json with an image_processor, "
            "no config.json of timm's, and no open_clip_config.json"
        )
    if len(found) > 1:
        choices = " and ".join(f"{name} for {files.library}" for name, files in found.items())
        raise ValueError(f"{folder} has {choices}; pass the path of the file whose library you want to match")
    return found.popitem()[1]


def find_files(config: Config) -> Files:
    if isinstance(config, Mapping):
        return identify(Document("config", config))
    if not isinstance(config, (str, os.PathLike)):
        raise TypeError(f"config must be the path of a folder or a JSON file, or a dict, not {type(config).__name__}")
    path = os.fsdecode(config)
    if os.path.isdir(path):
        return read_folder(path)
    if not os.path.isfile(path):
        raise FileNotFoundError(
            f"there is no file or folder {path!r}, and nothing is downloaded; for a model on the Hugging Face Hub, "
            'pass huggingface_hub.snapshot_download(name, allow_patterns="*.json")'
        )
    return identify(read_document(path))
