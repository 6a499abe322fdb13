"""Runs the examples of a Markdown page."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def run_examples(page):
    """They share their variables. Gives how many there were."""
    text, variables = page.read_text(), {}
    blocks = list(re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    for block in blocks:
        exec(compile("\n" * text.count("\n", 0, block.start(1)) + block[1], str(page), "exec"), variables)
    return len(blocks)
