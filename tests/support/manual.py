"""Reads a Markdown page's examples and headings, and runs the examples."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent.parent
RECIPE_PAGES = [ROOT / "docs/recipes.md", ROOT / "docs/output-recipes.md", ROOT / "docs/colour.md"]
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


def recipes():
    """The code of each recipe, by its page and its section."""
    found = {}
    for page in RECIPE_PAGES:
        for block in blocks(page, "python"):
            found[page, block.section] = found.get((page, block.section), "") + block.code
    return found


def run_examples(page, section=None):
    """They start with no variables, and share those that they make. Gives how many there were."""
    examples, variables = blocks(page, "python", section), {}
    for block in examples:
        exec(compile("\n" * block.lines_before + block.code, str(page), "exec"), variables)
    return len(examples)
