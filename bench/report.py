"""Tables, and the progress line."""

from __future__ import annotations

import platform
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")


def processor() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"^(?:model name|Model)\s*: (.*)", info.read_text() if info.exists() else "", re.MULTILINE)
    return name[1] if name else platform.machine()


def progress(items: Sequence[Item]) -> Iterator[Item]:
    """Counts on one line of a terminal, or in dots elsewhere."""
    for i, item in enumerate(items):
        print(f"\r{i + 1} of {len(items)}" if sys.stderr.isatty() else ".", end="", file=sys.stderr, flush=True)
        yield item
    print("\r\033[K" if sys.stderr.isatty() else "\n", end="", file=sys.stderr)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Markdown that also reads as plain text. All columns but the first are numbers."""
    widths = [max(3, *(len(row[i]) for row in (header, *rows))) for i in range(len(header))]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for row in (header, rule, *rows):
        print("|", " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]), "|")
    print()


def microseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1e6:.{2 if seconds < 1e-6 else 1 if seconds < 1e-4 else 0}f}"
