"""Builds the extensions. Nothing here asks what CPU the host has, so it cross-compiles as it is.

RESTRIDE_BOUNDSCHECK=1 turns on Cython's bounds checks and the core's assertions, and RESTRIDE_CFLAGS
adds compiler and linker flags after all others. Only the files that have changed are compiled again.
"""

import gc
import os
import re
import shlex
import sys
import sysconfig
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

if sys.platform == "win32":
    sys.exit(
        "restride cannot be built on Windows itself: MSVC lacks the GNU vectors and the assembly that its core uses.\n"
        "Install a wheel, with `pip install --only-binary restride restride`. To make one from this source, run\n"
        "`make wheel-windows` on Linux or in WSL, and install what that leaves in wheelhouse/. See docs/platforms.md."
    )

PACKAGE = Path("src/restride")
CORE = PACKAGE / "core"
JOBS = min(os.cpu_count() or 1, 4)
CHECKED = os.environ.get("RESTRIDE_BOUNDSCHECK") == "1"
EXTRA = shlex.split(os.environ.get("RESTRIDE_CFLAGS", ""))

# A fused multiply-add rounds once where the formula rounds twice, so the compiler may make none.
FLAGS = [
    "-std=gnu11",
    "-g0",
    "-Wno-all",  # Python's own -Wall adds a tenth to the time of generated code; `make lint` checks the core
    "-UNDEBUG" if CHECKED else "-DNDEBUG",
    "-fwrapv",
    "-ffp-contract=off",
    "-fno-fast-math",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-fvisibility=hidden",
    # A wide load of fields that were just stored one by one waits for every earlier store to finish.
    "-fno-tree-slp-vectorize",
]
# These hold the loops. The other modules mostly call Python, and -O2 would add a sixth to the time of the build.
OPTIMIZATION = {"engine": "-O3", "slicing": "-O2"}
LIBRARIES = [] if sysconfig.get_platform().startswith("win") else ["m", "pthread"]
STRIP = [] if EXTRA or sys.platform == "darwin" else ["-s"]


def extension(source: Path) -> Extension:
    # Only one extension links the core, so that there is one thread pool.
    engine = source.stem == "engine"
    return Extension(
        ".".join(source.with_suffix("").parts[1:]),
        [str(path) for path in (source, *(sorted(CORE.rglob("*.c")) if engine else ()))],
        include_dirs=[str(PACKAGE), numpy.get_include()],
        define_macros=[
            ("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION"),
            ("NPY_TARGET_VERSION", "NPY_1_21_API_VERSION"),
        ],
        libraries=LIBRARIES if engine else [],
        extra_compile_args=[OPTIMIZATION.get(source.stem, "-O1"), *FLAGS, *EXTRA],
        extra_link_args=[*STRIP, *EXTRA],
    )


class IncrementalBuild(build_ext):
    """Compiles each C file on its own, in parallel, and only if it, a header or its command has changed.

    setuptools would compile all of an extension's files again, one after another.
    """

    def build_extensions(self) -> None:
        sources = [(source, module) for module in self.extensions for source in module.sources]
        # The longest start first: each instruction set's kernels, and then what Cython has generated.
        sources.sort(key=lambda pair: (Path(pair[0]).parent.name != "isa", CORE in Path(pair[0]).parents))
        with ThreadPoolExecutor(JOBS) as pool:
            list(pool.map(lambda pair: self.compile_if_stale(*pair), sources))
        for module in self.extensions:
            module.extra_objects = self.compiler.object_filenames(module.sources, output_dir=self.build_temp)
            module.depends, module.sources = module.extra_objects, []
            self.remove_if_linked_otherwise(module)
        super().build_extensions()

    def remove_if_linked_otherwise(self, module: Extension) -> None:
        """setuptools links only if an object is newer than the module, and so would miss a deleted source."""
        stamp = Path(self.build_temp, f"{module.name}.command")
        command = repr((self.compiler.linker_so, module.extra_objects, module.libraries, module.extra_link_args))
        if not stamp.exists() or stamp.read_text() != command:
            Path(self.get_ext_fullpath(module.name)).unlink(missing_ok=True)
            stamp.write_text(command)

    def compile_if_stale(self, source: str, module: Extension) -> None:
        target = Path(self.compiler.object_filenames([source], output_dir=self.build_temp)[0])
        rule, stamp = target.with_suffix(".d"), target.with_suffix(".command")
        command = repr(
            (self.compiler.compiler_so, module.include_dirs, module.define_macros, module.extra_compile_args)
        )
        if not self.force and stamp.exists() and stamp.read_text() == command and is_newer(target, rule):
            return
        stamp.unlink(missing_ok=True)
        self.compiler.compile(
            [source],
            self.build_temp,
            module.define_macros,
            module.include_dirs,
            extra_postargs=[*module.extra_compile_args, "-MMD", "-MF", str(rule)],
        )
        stamp.write_text(command)


def is_newer(target: Path, rule: Path) -> bool:
    """Whether `target` is newer than every file in the Makefile rule that the compiler wrote for it."""
    try:
        inputs = re.findall(r"(?:\\ |[^\s\\])+", rule.read_text().partition(": ")[2])
        return all(Path(name.replace("\\ ", " ")).stat().st_mtime < target.stat().st_mtime for name in inputs)
    except FileNotFoundError:
        return False


DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": CHECKED,
    "cdivision": True,
    "infer_types": True,  # or a loop counter that is multiplied becomes a Python object
    "auto_pickle": False,
    "freethreading_compatible": True,
    "emit_code_comments": False,
    # Plain built-in functions are the cheapest to call; this format still gives them signatures.
    "binding": False,
    "embedsignature": True,
    "embedsignature.format": "clinic",
}

# Cython makes millions of objects that live long. Python would spend a third of its time here looking through them.
gc.disable()

setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(PACKAGE.rglob("*.pyx"))],
        # Cython does not notice a change of directives, so each set of them has a folder.
        build_dir=f"build/cython-{zlib.crc32(repr(DIRECTIVES).encode()):08x}",
        compiler_directives=DIRECTIVES,
    ),
    cmdclass={"build_ext": IncrementalBuild},
)
