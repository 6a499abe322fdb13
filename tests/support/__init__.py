"""What the tests share: guarded memory, the formula in NumPy, and random jobs."""

import json
from pathlib import Path

DATA = Path(__file__).parent.parent / "data"


def recorded(name):
    """The cases of a conformance file."""
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text().splitlines()]
