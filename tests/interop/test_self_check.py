"""`python -m restride`, where OpenCV is installed."""

import platform
import subprocess
import sys
from types import SimpleNamespace

import cv2
import numpy as np

from restride import _timing
from restride._trials import frame_trials


def test_opencv_is_the_rival_on_frames():
    report = subprocess.run([sys.executable, "-m", "restride"], capture_output=True, text=True, check=True).stdout
    assert report.count("| OpenCV |") == 5


def test_opencv_is_timed_on_the_same_job():
    for trial in frame_trials(cv2):
        levels = np.abs(trial.theirs() - trial.wanted).max() * 255
        is_exact = platform.machine() == "x86_64" and "warped" not in trial.name  # OpenCV 5 warps in float32
        assert levels <= (0 if is_exact else 1.01), trial.name


def test_a_cold_call_follows_four_sweeps(monkeypatch):
    events = []
    monkeypatch.setattr(_timing, "_sweep_buffer", lambda: SimpleNamespace(sum=lambda: events.append("sweep")))
    _timing.cold_times([("ours", lambda: events.append("call"))], rounds=3)
    assert events[-15:] == (["sweep"] * 4 + ["call"]) * 3


def test_a_cold_way_drops_out_only_behind_another_of_its_name(monkeypatch):
    timed = []
    monkeypatch.setattr(_timing, "_cold_time", lambda run: timed.append(run()) or run())
    runs = [("a", lambda: 1.0), ("a", lambda: 1.3), ("a", lambda: 2.0), ("b", lambda: 9.0)]
    assert _timing.cold_times(runs, rounds=15) == {"a": 1.0, "b": 9.0}
    assert [timed.count(run()) for _, run in runs] == [15, 5, 2, 15]
