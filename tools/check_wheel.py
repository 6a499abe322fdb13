"""Checks what a released wheel may hold: python tools/check_wheel.py WHEEL..."""

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

MOST_BYTES = 1_700_000
DATA = ("restride/py.typed", "restride/__init__.pxd")


def faults(wheel: Path) -> Iterator[str]:
    if "linux" in wheel.name and "musllinux" not in wheel.name and "manylinux_2_17" not in wheel.name:
        yield "needs a newer glibc than 2.17"
    if wheel.stat().st_size > MOST_BYTES:
        yield f"has more than {MOST_BYTES} bytes"
    with zipfile.ZipFile(wheel) as archive:
        yield from (f"lacks {name}" for name in DATA if name not in archive.namelist())
        for name in archive.namelist():
            wanted = name in DATA or (name.startswith("restride/") and name.endswith((".py", ".pyi", ".so", ".pyd")))
            if not (wanted or ".dist-info/" in name or name.endswith("/")):
                yield f"holds {name}"
            if name.endswith((".so", ".pyd")) and b".debug_info" in archive.read(name):
                yield f"has debug information in {name}"


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        if found := list(faults(path)):
            sys.exit(f"{path.name} {', '.join(found)}")
        print(f"{path.name}: {path.stat().st_size} bytes")
