"""Runs random jobs against NumPy for as long as asked: python tests/fuzz.py [seconds] [first seed]."""

import faulthandler
import itertools
import random
import sys
import time

from support import colours, detections, outputs, warps

from restride._engine import engine

CHECKS = {**warps.CHECKS, **colours.CHECKS, **outputs.CHECKS, **detections.CHECKS}


def main(seconds=60, first=1_000_000):
    faulthandler.enable()
    engine.allow_backoff(False)
    deadline, jobs = time.monotonic() + seconds, 0
    isas = engine.supported_isas()
    for seed in itertools.count(first):
        isa = random.Random(seed).choice(isas)
        elements = 600_000 if seed % 53 == 0 else 40_000 if seed % 3 else 2_000
        engine.use_isa(isa, eager=seed % 4 > 0)
        for name, check in CHECKS.items():
            # Printed first, so that the last line names the job even after a crash.
            print(f"\r{isa}: check_{name}({seed}, {elements})".ljust(50), end="", flush=True)
            check(seed, elements)
            jobs += 1
        if time.monotonic() > deadline:
            print(f"\n{jobs} jobs agree with NumPy")
            return


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
