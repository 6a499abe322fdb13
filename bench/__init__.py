"""Benchmarks. Every result is checked before it is timed, and every figure is a ratio within one run.

Each family of jobs is a package with the same files:

    jobs.py    the jobs, as subclasses of those in bench/jobs.py, with their data and their right results
    peers.py   the other libraries' ways to do a job
    race.py    restride's way; `main(options)`, which prints the tables; and `counted()`, for bench/neon.py
    sweep.py   seeded random jobs that look for slow cases, if the family has any

A new family needs a line in PARTS of __main__.py, and one in RACES of neon_guest.py.
"""

import os

os.environ["RESTRIDE_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"
