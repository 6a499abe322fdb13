import multiprocessing
import os
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from support import EMULATED, SANITIZED, TESTS
from support.formula import expected
from support.memory import assert_same
from support.system import IS_X86_64, cpus_of
from support.warps import CHECKS

import restride as rs
from restride._engine.quota import cpu_quota

FRAME = np.random.default_rng(0).integers(0, 256, (720, 1280, 3), np.uint8)
NORM = rs.Norm((0.4, 0.5, 0.6), 0.3, 255)
PLANES = expected(FRAME.transpose(2, 0, 1), "float32", "CHW", normalize=NORM)
has_affinity = pytest.mark.skipif(sys.platform == "darwin", reason="macOS confines no thread to CPUs")
SYSTEM = f"import sys, threading; sys.path.append({str(TESTS)!r}); from support.system import *"

pytestmark = pytest.mark.usefixtures("three_threads")


def to_planes(frame=FRAME, norm=NORM):
    return rs.convert(frame, "HWC->CHW", normalize=norm)


@pytest.mark.parametrize("resize", [rs.Resize(160, "pillow-bicubic", fit="pad"), rs.Resize(720, "linear"), None])
def test_threads_share_a_converter_and_its_lists(resize):
    frames = [FRAME[::-1], rs.Yuv(FRAME.ravel(), "NV12", (720, 1280)), FRAME[: 90 if resize else None], FRAME]
    converter = rs.Converter("HWC->NCHW", resize=resize, normalize=NORM)
    rs.set_num_threads(1)
    wanted = np.concatenate([converter(frame) for frame in frames])
    rs.set_num_threads(3)
    with ThreadPoolExecutor(2) as callers:
        for batch in callers.map(converter, [frames] * 3):
            assert_same(batch, wanted)


@pytest.mark.parametrize("threads", [1, 2, 7, 64])
def test_results_do_not_depend_on_the_count(threads):
    rs.set_num_threads(threads)
    assert rs.get_num_threads() == threads
    assert_same(to_planes(), PLANES)
    for view in (PLANES, PLANES[..., ::-1], PLANES.transpose(1, 2, 0), PLANES.reshape(2160, -1).T, FRAME[:, ::-1]):
        assert_same(rs.copy(view), view)


@pytest.mark.parametrize("method", ["opencv-linear", "opencv-area", "pillow-bicubic", "pillow-nearest", "linear"])
@pytest.mark.parametrize("axes", ["HWC->NHWC", "HWC->NCHW"])
def test_frames_and_boxes_do_not_depend_on_the_count(method, axes):
    def results():
        boxes = [(k, -k, 300 + 9 * k, 200 + k) for k in range(20)]
        yield rs.convert(FRAME, axes, resize=rs.Resize((700, 1100), method, fit="pad"), fill=9)
        yield rs.convert(
            rs.Yuv(FRAME.ravel(), "I420", (720, 1280)), axes, resize=rs.Resize(160, method, fit="pad"), boxes=boxes
        )

    threaded = list(results())
    rs.set_num_threads(1)
    for got, wanted in zip(threaded, results()):
        assert_same(got, wanted)


@pytest.mark.parametrize("kind", CHECKS)
def test_large_random_jobs(kind):
    for seed in range(25):
        CHECKS[kind](seed, 1_200_000)


@pytest.mark.parametrize(("n", "error"), [(0, ValueError), (-1, ValueError), (65, ValueError), (2.0, TypeError)])
def test_refuses_count(n, error):
    with pytest.raises(error):
        rs.set_num_threads(n)
    assert rs.get_num_threads() == 3


def test_callers_share_the_pool_while_its_size_changes():
    def work(i):
        rs.set_num_threads(1 + i % 4)
        return np.array_equal(to_planes(), PLANES)

    with ThreadPoolExecutor(4) as callers:
        assert all(callers.map(work, range(12)))


@pytest.mark.parametrize("resize", [None, rs.Resize((719, 1280), "opencv-nearest")])
def test_a_large_job_lets_another_thread_release_its_source(resize):
    tensor, go = rs.Tensor(FRAME.copy()), threading.Event()
    convert = partial(rs.convert, tensor, "HWC->CHW", normalize=NORM, resize=resize)
    results = deque([convert()], maxlen=1)
    releaser = threading.Thread(target=lambda: go.wait() and tensor.release())
    releaser.start()
    # No switch is forced, so the other thread runs only if a job gives up the GIL. Without one, it runs at any time.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    go.set()
    try:
        with pytest.raises(ValueError, match="released"):
            results.extend(convert() for _ in range(1000))
        assert "released" in repr(tensor)
    finally:
        sys.setswitchinterval(interval)
        releaser.join()
    (planes,) = results
    assert_same(planes, PLANES[:, : planes.shape[1]])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_process_converts(method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system has no {method}")
    to_planes()
    # qemu 7.2 aborts when any program that had threads forks and then starts one.
    threads = 1 if EMULATED and method == "fork" else 3
    with multiprocessing.get_context(method).Pool(1, rs.set_num_threads, [threads]) as workers:
        assert_same(workers.apply_async(to_planes, (FRAME, NORM)).get(100), PLANES)


def run(program, **variables):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("RESTRIDE_")}
    command = [sys.executable, "-c", f"import restride as rs, numpy as np, os, time\n{program}"]
    return subprocess.run(command, env={**environment, **variables}, capture_output=True, text=True, timeout=300)


@has_affinity
@pytest.mark.parametrize(
    "job",
    [
        "rs.copy(np.zeros(1 << 25, np.uint8))",
        "rs.convert(np.zeros((3000, 3000), np.uint8), 'HW', resize=rs.Resize(2000, 'opencv-linear'))",
        "rs.convert(np.uint8([[1]]), 'HW->NHW', resize=rs.Resize(80, 'pillow-box'), boxes=[(0, 0, 99, 99)] * 900)",
        "rs.convert(np.uint8([[1]]), 'HW->NHW', resize=rs.Resize(8, 'opencv-linear'), boxes=[(0, 0, 9, 9)] * 400)",
    ],
)
def test_the_pool_starts_late_sleeps_and_follows_affinity(job):
    result = run(f"""
{SYSTEM}
def wait_for(condition): assert any(condition() or time.sleep(0.01) for _ in range(3000))
def large_job(): {job}

before, cpu = thread_ids(), min(cpus_of(threading.get_native_id()))
rs.set_num_threads(2)
rs.copy(np.zeros(50000, np.uint8))
assert thread_ids() == before
large_job()
worker = max(thread_ids() - before)
wait_for(lambda: is_asleep(worker))
confine_to({{cpu}})
wait_for(lambda: large_job() or cpus_of(worker) == {{cpu}})
""")
    assert result.returncode == 0, result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's idle priority")
@pytest.mark.skipif(EMULATED or SANITIZED, reason="in such slow jobs, the worker gets a task and then starves")
def test_small_jobs_stay_whole_while_no_worker_helps():
    """The worker shares its caller's CPU at the lowest priority, so it almost never gets a task."""
    result = run(f"""
{SYSTEM}
from support.plans import texts_of
def is_split(side):
    pixels, resize = np.zeros((9, 9), np.uint8), rs.Resize(side, "opencv-linear")
    return texts_of(lambda: rs.convert(pixels, "HW", resize=resize))[0].endswith("threads 2\\n")

before = thread_ids()
confine_to({{min(cpus_of(threading.get_native_id()))}})
rs.set_num_threads(2)
assert is_split(600)
os.sched_setscheduler(max(thread_ids() - before), os.SCHED_IDLE, os.sched_param(0))
assert 3 <= sum(is_split(600) for _ in range(100)) <= 50
assert is_split(2000) and is_split(2000)
rs.set_num_threads(2)
assert is_split(600) and is_split(600)
""")
    assert result.returncode == 0, result.stderr


@has_affinity
def test_the_default_count_follows_affinity():
    cpus = sorted(cpus_of(threading.get_native_id()))
    for count in {1, min(2, len(cpus)), len(cpus)}:
        result = run(f"{SYSTEM}; confine_to({cpus[:count]}); print(rs.get_num_threads())")
        assert result.stdout == f"{min(count, cpu_quota() or 4, 4)}\n"


@pytest.mark.skipif(EMULATED or SANITIZED or not IS_X86_64, reason="others need, or insist on, a larger stack")
def test_first_calls_fit_the_smallest_stack():
    result = run("""
import threading
x, deep = np.zeros((224, 224, 3), np.uint8), np.zeros((2,) * 20 + (1,) * 12, np.uint8).T
blocked = [rs.Tensor.zeros(rs.Layout((29, 64, 64), "uint8", axes)) for axes in ("CHW6c", "CHW4w")]
def work():
    for _ in range(30):
        rs.convert(x[..., ::-1], "HWC->CHW", normalize=rs.Norm((1, 2, 3), 5, 255), pad={"H": (1, 1)}, fill=3)
        rs.convert(x[::2, ::-1], "HWC->WHC", quantize=rs.Quant(0.3), dtype="int8")
        rs.copy(np.zeros((1024, 1024), np.uint8).T)
        rs.strided_slice(x, [0, 0], [224, 224], [2, 2])
        rs.copy(blocked[0], out=blocked[1])
    for method in ("opencv-linear", "opencv-area", "pillow-lanczos", "linear"):
        for src in (x, rs.Yuv(x.ravel(), "NV12", (200, 200))):
            rs.convert(src, "HWC->CHW", resize=rs.Resize(99, method, fit="pad"), normalize=rs.Norm((1, 2, 3), 5))
    rs.copy(deep)
    rs.convert(deep, dtype="float32")
    print("done")
try:
    threading.stack_size(32768)
except ValueError:
    threading.stack_size(53248)  # the least that Python 3.14 takes
threading.Thread(target=work).start()
""")
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr


def test_the_table_that_the_first_cubic_warp_makes():
    """Two threads that filled it would write nearly the same, so it takes ThreadSanitizer to see that."""
    result = run("""
import concurrent.futures, threading
image = np.random.default_rng(0).integers(0, 256, (99, 99), np.uint8)
warp, start = rs.Warp([[1.1, 0.1, 0], [-0.1, 1.1, 0]], 99, "opencv4-cubic"), threading.Barrier(4)
def first_warp(_):
    start.wait()
    return rs.convert(image, "HW", warp=warp).tobytes()
with concurrent.futures.ThreadPoolExecutor(4) as threads:
    assert set(threads.map(first_warp, range(4))) == {rs.convert(image, "HW", warp=warp).tobytes()}
""")
    assert result.returncode == 0, result.stderr


def test_environment_variables():
    result = run("print(rs.isa(), rs.get_num_threads())", RESTRIDE_ISA="scalar", RESTRIDE_NUM_THREADS="5")
    assert result.stdout == "scalar 5\n"
    lacking = "avx2" if rs.isa().startswith("neon") else "neon"
    assert f"ImportError: RESTRIDE_ISA is '{lacking}'" in run("", RESTRIDE_ISA=lacking).stderr
    assert "ImportError: RESTRIDE_NUM_THREADS" in run("", RESTRIDE_NUM_THREADS="many").stderr


@pytest.mark.parametrize("threads", [1, 3])
def test_memory_runs_out_on_a_later_box(threads):
    src, resize = np.full((9, 9, 1024), 7, np.uint8), rs.Resize(1, "pillow-box")
    small, vast = [0, 0, 9, 9], [0, 0, 1 << 18, 1 << 20]  # whose one pixel needs all of its 2**48 bytes
    out = np.zeros((9, 1, 1, 1024), np.uint8)
    rs.set_num_threads(threads)
    with pytest.raises(MemoryError, match="rows and weights"):
        rs.convert(src, "HWC->NHWC", resize=resize, boxes=[small] + [vast] * 8, out=out)
    assert not out[1:].any()
    assert threads > 1 or (out[0] == 7).all()
    assert (rs.convert(src, "HWC->NHWC", resize=resize, boxes=[small]) == 7).all()
