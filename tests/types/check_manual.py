"""Fails if mypy refuses a use of restride in the manual's examples. `make lint` runs it."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from manual import ROOT, blocks
from mypy import api

import restride as rs

# The examples use libraries that are not installed here, and they reuse their variables.
OPTIONS = [
    "--config-file=",
    f"--cache-dir={ROOT}/build/mypy-manual",
    "--ignore-missing-imports",
    "--allow-redefinition",
]
# Other errors do not count. NumPy's stubs refuse np.float32([1, 2]), for example.
ABOUT_RESTRIDE = re.compile(rf'error: (Module .*|.*"({"|".join(rs.__all__)})["\[ ])')


def as_module(page):
    """Each example stays on its lines, so that a message says where it is."""
    lines = []
    for block in blocks(page, "python"):
        lines += [""] * (block.lines_before - len(lines)) + block.code.splitlines()
    return "\n".join(lines)


with TemporaryDirectory() as folder:
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        name = "_".join(page.relative_to(ROOT).with_suffix("").parts).replace("-", "_")
        Path(folder, f"{name}.py").write_text(as_module(page), "utf-8")
    report, errors, status = api.run([*OPTIONS, folder])
if status > 1:  # mypy could not finish
    sys.exit(report + errors)
sys.exit("\n".join(filter(ABOUT_RESTRIDE.search, report.splitlines())) or None)
