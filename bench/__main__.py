"""python -m bench: runs the benchmarks, and prints Markdown tables. Use a quiet machine."""

import argparse
import platform
from importlib import import_module

import numpy as np

import restride as rs
from restride._timing import processor

from . import timing
from .report import print_notes

# Each part's module has `main(options)`. It is imported only to run, so a part needs only its own libraries.
PARTS = {
    "programs": ("programs.race", "whole programs less their models, against usual and tuned code"),
    "race": ("tensors.race", "slices, transposes and conversions, against the peers and memcpy"),
    "frames": ("frames.race", "camera frames and photographs to a model's input, against the same"),
    "sources": ("frames.sources", "10-bit and rotated frames and Pillow's images, against plain sources"),
    "outputs": ("outputs.race", "a model's output to its answer, against the peers and one plain read"),
    "detections": ("detections.race", "a detector's outputs to detections, against the same; and cliffs and growth"),
    "warps": ("warps.race", "warped crops to a model's input, against the peers and memcpy"),
    "colour": ("colour.race", "frames for an encoder, and gray inputs, against the same"),
    "calls": ("calls", "tiny calls, against NumPy"),
    "changing": ("tensors.changing", "calls whose shapes or constants are new each time, against NumPy"),
    "sweep": ("tensors.sweep", "random slices, transposes and conversions"),
    "resizes": ("frames.sweep", "random resizes, each against the library that its method is named for"),
    "cliffs": ("outputs.sweep", "random calls of find, take and argmax; and how nms grows with its boxes"),
    "warp-sweep": ("warps.sweep", "random warps, against OpenCV"),
    "threads": ("threads", "two threads against one"),
    "scaling": ("scaling", "time and memory, from a tenth to ten times a job's usual size"),
    # It comes last, since it changes how malloc behaves.
    "processors": ("processors.race", "models' own image processors, against transformers and timm"),
}

parser = argparse.ArgumentParser(
    "python -m bench",
    description="\n".join(f"{name:12}{summary}" for name, (_, summary) in PARTS.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("parts", nargs="*", help="by default, all")
parser.add_argument("--only", default="", metavar="TEXT", help="only the jobs with this in their name or kind")
parser.add_argument("--cold", action="store_true", help="empty the caches before each timed call")
parser.add_argument("--quick", action="store_true", help="time one round only: enough to check the results")
parser.add_argument("--chart", metavar="FILE", help="race: draw the result, as .svg or .png")
parser.add_argument("--frames-chart", metavar="FILE", help="frames: the same")
parser.add_argument("--jobs", type=int, default=400, help="random jobs: how many")
parser.add_argument("--seed", type=int, default=0, help="random jobs: the first one's seed")
parser.add_argument("--worst", type=int, default=10, help="random jobs: how many to list")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")
timing.cold, timing.quick = options.cold, options.quick

versions = f"restride {rs.__version__} ({rs.isa()}), Python {platform.python_version()}, NumPy {np.__version__}"
print(f"{versions}, {processor()}, {'cold' if options.cold else 'warm'} caches")
for name in options.parts or PARTS:
    print(f"\n## {name}\n")
    import_module(f"bench.{PARTS[name][0]}").main(options)
    print_notes()
