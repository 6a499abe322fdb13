"""The benchmarks run, with every peer. Their times are not looked at."""

import subprocess
import sys

from support.manual import ROOT


def test_the_cold_mode_runs():
    command = [sys.executable, "-m", "bench", "race", "--cold", "--only", "tiny"]
    report = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert "cold caches" in report
    assert "tiny slice" in report


def test_every_part_runs(tmp_path):
    charts = ["--chart", tmp_path / "race.svg", "--frames-chart", tmp_path / "frames.svg"]
    command = [sys.executable, "-m", "bench", "--quick", "--jobs", "9", *charts]
    report = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    for column in (
        "torch",
        "OpenCV",
        "kornia-rs",
        "ONNX Runtime",
        "LiteRT",
        "cykooz",
        "PyAV and OpenCV",
        "two threads",
        "gain on tuned",
        "opencv-area",
        "worst against NumPy",
    ):
        assert column in report
    assert "quantize and transpose" in (tmp_path / "race.svg").read_text()
    assert "a 12 MP photograph, bicubic" in (tmp_path / "frames.svg").read_text()
