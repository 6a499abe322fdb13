"""Each peer's best ways to do a TensorJob, as (run, result) pairs.

Outputs are allocated and runtimes are set up beforehand, which favours the peers. Each gets one thread.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Callable

import numpy as np

from ..racing import Ways
from .jobs import TensorJob


def numpy_ways(job: TensorJob, x: np.ndarray, want: np.ndarray, out: np.ndarray | None = None) -> Ways:
    out = np.empty_like(want) if out is None else out
    index, perm = job.slices, job.perm
    if not job.to:
        yield lambda: np.copyto(out, x[index].transpose(perm) if job.axes else x[index]), lambda: out
        if want.shape[-1] <= 4:

            def by_channel() -> None:
                view = x[index].transpose(perm)
                for c in range(want.shape[-1]):
                    out[..., c] = view[..., c]

            yield by_channel, lambda: out
        return
    work = out if out.dtype == np.float32 else np.empty(want.shape, np.float32)
    mean = None if job.mean is None else job.per_channel(job.mean)
    std = None if job.std is None else job.per_channel(job.std)

    def chain() -> None:
        np.copyto(work, x[index].transpose(perm))
        if job.src_quant:
            np.subtract(work, job.src_quant[1], out=work)
            np.multiply(work, job.src_quant[0], out=work)
        if job.divide:
            np.divide(work, job.divide, out=work)
        if mean is not None:
            np.subtract(work, mean, out=work)
        if std is not None:
            np.divide(work, std, out=work)
        if job.quant:
            np.divide(work, job.quant[0], out=work)
            np.rint(work, out=work)
            np.add(work, job.quant[1], out=work)
            np.clip(work, np.iinfo(job.to).min, np.iinfo(job.to).max, out=work)
        if work is not out:
            np.copyto(out, work, casting="unsafe")

    yield chain, lambda: out


def torch_ways(job: TensorJob, x: np.ndarray, want: np.ndarray) -> Ways:
    import torch

    torch.set_num_threads(1)
    t, out = torch.from_numpy(x), torch.from_numpy(np.empty_like(want))
    forward, flips = [], []
    for axis, (s, n) in enumerate(zip(job.slices, x.shape)):
        r = range(*s.indices(n))
        if r.step < 0:
            r = r[::-1]
            flips.append(axis)
        forward.append(slice(r.start, r.stop, r.step))
    forward, perm = tuple(forward), job.perm
    work = out if not job.to or job.to == "float32" else torch.empty(want.shape)
    mean = None if job.mean is None else torch.from_numpy(job.per_channel(job.mean))
    std = None if job.std is None else torch.from_numpy(job.per_channel(job.std))

    def chain() -> None:
        view = t[forward]
        work.copy_((view.flip(flips) if flips else view).permute(perm))
        if job.src_quant:
            work.sub_(job.src_quant[1]).mul_(job.src_quant[0])
        if job.divide:
            work.div_(job.divide)
        if mean is not None:
            work.sub_(mean)
        if std is not None:
            work.div_(std)
        if job.quant:
            work.div_(job.quant[0]).round_().add_(job.quant[1]).clamp_(np.iinfo(job.to).min, np.iinfo(job.to).max)
        if work is not out:
            out.copy_(work)

    yield chain, out.numpy


def opencv_ways(job: TensorJob, x: np.ndarray, want: np.ndarray) -> Ways:
    """Every OpenCV call that might do the job; the race drops those whose result is wrong."""
    import cv2

    cv2.setNumThreads(0)
    if x.shape[0] != 1:
        return
    out = np.empty_like(want)
    src, dst = x[0], out[0]
    result = out.view
    same_size = src.shape[:2] == dst.shape[:2]
    if job.group == "slice" and x.ndim == 4:
        code = {(3, 3): cv2.COLOR_BGR2RGB, (4, 3): cv2.COLOR_BGRA2BGR, (2, 1): cv2.COLOR_YUV2GRAY_YUYV}.get(
            (src.shape[-1], dst.shape[-1])
        )
        if code is not None and same_size and job.dtype == "uint8":
            yield lambda: cv2.cvtColor(src, code, dst=dst), result
        if src.shape == dst.shape:
            if src.shape[-1] <= 4:
                for way in (1, -1):
                    yield lambda way=way: cv2.flip(src, way, dst=dst), result
            rows, out_rows = x.reshape(-1, x.shape[-1]), out.reshape(-1, out.shape[-1])
            yield lambda: cv2.flip(rows, 1, dst=out_rows), result
        if (job.slices[1].step or 1) > 1 and src.shape[-1] == dst.shape[-1] <= 4:
            corner = src[job.slices[1].start or 0 :, job.slices[2].start or 0 :]
            step = 1 / job.slices[1].step
            yield lambda: cv2.resize(corner, None, dst=dst, fx=step, fy=step, interpolation=cv2.INTER_NEAREST), result
    if job.group == "permute":
        if job.axes == "NHWC->NCHW" and x.shape[-1] <= 8:
            planes = list(dst)
            yield lambda: cv2.split(src, planes), result
        if job.axes == "NHWC->NWHC":
            yield lambda: cv2.transpose(src, dst=dst), result
            for turn in (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE):
                yield lambda turn=turn: cv2.rotate(src, turn, dst=dst), result
        if job.axes == "NCHW->NHWC" and want.shape[-1] <= 32:
            planes_in = list(src)
            yield lambda: cv2.merge(planes_in, dst=dst), result
        for rows in {x.shape[1], x[0].size // x.shape[-1]}:
            a, b = x.reshape(rows, -1), out.reshape(-1, rows)
            yield lambda a=a, b=b: cv2.transpose(a, dst=b), result
    if job.group == "convert" and job.dtype == "uint8" and x.shape[-1] <= 4:
        crop = src[job.slices[1], job.slices[2]]
        swap = job.slices[3].step == -1
        if job.to == "float32":
            p = cv2.dnn.Image2BlobParams()
            p.scalefactor = tuple(np.broadcast_to(1 / np.float64(job.std or 1) / (job.divide or 1), 3))
            p.mean = tuple(np.broadcast_to(np.float64(job.mean or 0) * (job.divide or 1), 3))
            p.swapRB = swap
            p.datalayout = cv2.DATA_LAYOUT_NCHW if job.axes.endswith("NCHW") else cv2.DATA_LAYOUT_NHWC
            yield lambda: cv2.dnn.blobFromImageWithParams(crop, out, p), result
        # The expert's way: a 256-entry table per channel.
        ramp = np.broadcast_to(np.arange(256, dtype=np.uint8)[None, None, :, None], (1, 1, 256, 3))
        table = replace(job, shape=ramp.shape, index=(), axes="NHWC->NHWC").expected(ramp)[0]
        if job.axes.endswith("NHWC"):
            rgb = np.empty(want.shape[1:], np.uint8)
            code = cv2.COLOR_BGRA2RGB if x.shape[-1] == 4 else cv2.COLOR_BGR2RGB
            yield lambda: cv2.LUT(cv2.cvtColor(crop, code, dst=rgb) if swap else crop, table, dst=dst), result
        else:
            planes = list(np.empty((x.shape[-1], *crop.shape[:2]), np.uint8))
            order = range(x.shape[-1])[job.slices[3]]
            tables = [np.ascontiguousarray(table[..., c]) for c in range(3)]

            def split_and_look_up() -> None:
                cv2.split(crop, planes)
                for c, plane in enumerate(order):
                    cv2.LUT(planes[plane], tables[c], dst=dst[c])

            yield split_and_look_up, result


def kornia_ways(job: TensorJob, x: np.ndarray, want: np.ndarray) -> Ways:
    import kornia_rs

    if job.dtype != "uint8" or x.ndim != 4 or x.shape[0] != 1 or x.shape[-1] not in (3, 4):
        return
    src, ops, calls = x[0], kornia_rs.imgproc, []
    if job.group == "slice" and src.shape[:2] == want.shape[1:3]:
        calls = [ops.rgb_from_rgba] if x.shape[-1] == 4 else [ops.bgr_from_rgb, ops.horizontal_flip]
    elif job.to == "float32" and job.divide == 255 and x.shape[-1] == 3:
        mean, std = job.mean or (0, 0, 0), job.std or (1, 1, 1)
        if job.axes.endswith("NHWC"):
            calls = [lambda image: ops.normalize_mean_std(image, mean, std)]
        elif job.index != ():
            fused = kornia_rs.pipeline.Preprocessor(want.shape[2:], want.shape[2:], mean, std)
            top, left = job.slices[1].start or 0, job.slices[2].start or 0
            crop = (
                (lambda image: ops.crop(image, left, top, *want.shape[:1:-1])) if top or left else lambda image: image
            )
            calls = [lambda image: fused(ops.bgr_from_rgb(crop(image)))]
    for call in calls:
        yield lambda call=call: call(src), lambda call=call: np.array(call(src))[None]


def onnxruntime_ways(job: TensorJob, x: np.ndarray, want: np.ndarray) -> Ways:
    import onnxruntime as ort
    from onnx import TensorProto, helper, numpy_helper

    nodes, constants, last = [], [], "x"

    def op(kind: str, *operands: Any, **attributes: Any) -> None:
        nonlocal last
        names = [f"c{len(constants) + i}" for i in range(len(operands))]
        constants.extend(numpy_helper.from_array(np.asarray(v), n) for v, n in zip(operands, names))
        nodes.append(helper.make_node(kind, [last, *names], [f"t{len(nodes)}"], **attributes))
        last = nodes[-1].output[0]

    def transpose() -> None:
        if job.perm != tuple(range(x.ndim)):
            op("Transpose", perm=job.perm)

    if job.index != ():
        ranges = [range(*s.indices(n)) for s, n in zip(job.slices, x.shape)]
        op(
            "Slice",
            [r.start for r in ranges],
            [r.stop if r.stop >= 0 else -(2**31) for r in ranges],
            list(range(x.ndim)),
            [r.step for r in ranges],
        )
    narrows = want.itemsize < x.itemsize
    if not narrows:
        transpose()
    if job.src_quant:
        op("DequantizeLinear", np.float32(job.src_quant[0]), np.array(job.src_quant[1], job.dtype))
    elif job.to and job.dtype != "float32":
        op("Cast", to=TensorProto.FLOAT)
    if job.divide:
        op("Div", np.float32(job.divide))
    if job.mean is not None:
        op("Sub", job.per_channel(job.mean))
    if job.std is not None:
        op("Div", job.per_channel(job.std))
    if job.quant:
        op("QuantizeLinear", np.float32(job.quant[0]), np.array(job.quant[1], job.to))
    elif job.to == "float16":
        op("Cast", to=TensorProto.FLOAT16)
    if narrows:
        transpose()

    def info(name: str, a: np.ndarray) -> Any:
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)

    graph = helper.make_graph(nodes, "job", [info("x", x)], [info(last, want)], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = ort.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    out, binding = np.empty_like(want), session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_output(last, "cpu", 0, out.dtype, out.shape, out.ctypes.data)
    yield lambda keep=out: session.run_with_iobinding(binding), lambda: out  # the binding holds only an address


def litert_ways(job: TensorJob, x: np.ndarray, want: np.ndarray) -> Ways:
    import flatbuffers
    from ai_edge_litert import schema_py_generated as fb
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    if job.norm:
        return
    model, graph = fb.ModelT(), fb.SubGraphT()
    model.version, model.subgraphs, model.buffers, model.operatorCodes = 3, [graph], [fb.BufferT()], []
    graph.tensors, graph.operators = [], []

    def tensor(shape: Any, dtype: str, quant: tuple | None = None, data: Any = None) -> int:
        t = fb.TensorT()
        t.shape, t.type, t.name = (
            list(shape),
            getattr(fb.TensorType, np.dtype(dtype).name.upper()),
            f"t{len(graph.tensors)}",
        )
        if data is not None:
            model.buffers.append(fb.BufferT())
            model.buffers[-1].data, t.buffer = np.asarray(data, dtype).view(np.uint8), len(model.buffers) - 1
        elif np.dtype(dtype).kind != "f":
            t.quantization = fb.QuantizationParametersT()
            t.quantization.scale, t.quantization.zeroPoint = [(quant or (1.0, 0))[0]], [(quant or (1.0, 0))[1]]
        graph.tensors.append(t)
        return len(graph.tensors) - 1

    state = {"shape": x.shape, "dtype": job.dtype, "quant": job.src_quant}
    last = tensor(**state)
    graph.inputs = [last]

    def op(name: str, constants: Any = (), options: Any = None, **changes: Any) -> None:
        nonlocal last
        code, node = fb.OperatorCodeT(), fb.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = getattr(fb.BuiltinOperator, name)
        node.opcodeIndex = len(model.operatorCodes)
        node.inputs = [last] + [tensor([len(c)], "int32", data=c) for c in constants]
        state.update(changes)
        last = tensor(**state)
        node.outputs = [last]
        if options:
            node.builtinOptionsType, node.builtinOptions = fb.BuiltinOptions.StridedSliceOptions, options
        model.operatorCodes.append(code)
        graph.operators.append(node)

    if job.index != ():
        options = fb.StridedSliceOptionsT()
        *operands, options.beginMask, options.endMask = job.operands
        op("STRIDED_SLICE", operands, options, shape=x[job.slices].shape)
    if job.quant:
        op("QUANTIZE", dtype=job.to, quant=job.quant)
    if job.perm != tuple(range(x.ndim)):
        op("TRANSPOSE", [job.perm], shape=want.shape)
    if job.src_quant:
        op("DEQUANTIZE", dtype="float32", quant=None)
    graph.outputs = [last]
    builder = flatbuffers.Builder(1024)
    builder.Finish(model.Pack(builder), b"TFL3")
    for resolver in (OpResolverType.AUTO, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES):
        try:
            runtime = Interpreter(
                model_content=bytes(builder.Output()), num_threads=1, experimental_op_resolver_type=resolver
            )
            runtime.allocate_tensors()
            runtime.set_tensor(graph.inputs[0], x)
        except (RuntimeError, ValueError):
            continue
        yield runtime.invoke, lambda runtime=runtime: runtime.get_tensor(last)


def working_ways(ways: Callable[..., Ways], *arguments: Any, **options: Any) -> Ways:
    """Those that do not raise, since each library has its own exceptions to say that it cannot do a job."""
    made = []
    try:
        made.extend(ways(*arguments, **options))
    except ImportError:
        raise
    except Exception:
        pass
    for run, result in made:
        with suppress(Exception):
            result()[...] = 0  # New memory may hold the right result of an earlier way.
            run()
            yield run, result


PEERS = {
    "NumPy": partial(working_ways, numpy_ways),
    "torch": partial(working_ways, torch_ways),
    "OpenCV": partial(working_ways, opencv_ways),
    "kornia-rs": partial(working_ways, kornia_ways),
    "ONNX Runtime": partial(working_ways, onnxruntime_ways),
    "LiteRT": partial(working_ways, litert_ways),
}
