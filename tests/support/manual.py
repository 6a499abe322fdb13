"""Reads a Markdown page's examples and headings, and runs the examples."""

import re
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

ROOT = Path(__file__).parent.parent.parent
RECIPES = ROOT / "docs/recipes.md"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    section: str  # the anchor of the "##" heading above it
    lines_before: int
    code: str


def anchors(text, level="#+"):
    """What GitHub calls each heading in a link."""
    headings = re.findall(rf"^{level} (.*)", FENCE.sub("", text), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def blocks(page, language, section=None):
    """The code in one language, of the whole page or of one section."""
    text, found = page.read_text("utf-8"), []
    for fence in FENCE.finditer(text):
        above = ["", *anchors(text[: fence.start()], "##")][-1]
        if fence[1] == language and section in (None, above):
            found.append(Block(above, text.count("\n", 0, fence.start(2)), fence[2]))
    return found


def run_blocks(page, examples):
    """They start with no variables, and share those that they make. Gives those variables."""
    assert examples
    variables = {}
    for block in examples:
        exec(compile("\n" * block.lines_before + block.code, str(page), "exec"), variables)
    return SimpleNamespace(**variables)


def run_examples(page, section=None):
    return run_blocks(page, blocks(page, "python", section))
