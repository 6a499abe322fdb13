"""Benchmarks. Every result is checked before it is timed, and every figure is a ratio within one run."""

import os

os.environ["RESTRIDE_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"
