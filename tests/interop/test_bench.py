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
    for peer in ("libyuv", "Pillow-SIMD"):
        assert f"{peer} |" in report or f"{peer} is left out" in report
    assert "quantize and transpose" in (tmp_path / "race.svg").read_text()
    assert "a 12 MP photograph, bicubic" in (tmp_path / "frames.svg").read_text()


def test_what_is_left_out_gets_a_note():
    """An inexact method must come as close as a peer must, and a peer may be missing."""
    setup = "race.INEXACT_METHODS = 'torch-bilinear', 'opencv-nearest'; sys.modules['kornia_rs'] = None"
    script = f"import sys, bench.frames.race as race; {setup}; import bench.__main__"
    command = [sys.executable, "-c", script, "frames", "--quick", "--only", "a face"]
    report = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    header = next(line for line in report.splitlines() if line.startswith("| microseconds"))
    assert "gain with torch-bilinear" in header
    assert "opencv-nearest" not in header
    assert "opencv-nearest is left out of 'a face, float32': its mean error is" in report
    assert "kornia-rs" not in header
    assert report.count("kornia-rs is left out") == 1
