"""Small ONNX Runtime and LiteRT models as plain functions, on one thread."""

from __future__ import annotations

from typing import Any, Callable

import flatbuffers
import numpy as np
import onnxruntime
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from onnx import helper, numpy_helper

Model = Callable[..., list[np.ndarray]]


def node(op: str, inputs: str, outputs: str, **attributes: Any) -> Any:
    return helper.make_node(op, ["" if name == "_" else name for name in inputs.split()], outputs.split(), **attributes)


def onnx_model(nodes: list[Any], inputs: dict[str, np.ndarray], outputs: str, **constants: Any) -> Model:
    """`inputs` maps names to samples, which give the dtype and the number of axes."""
    typed = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), [None] * x.ndim)
        for name, x in inputs.items()
    ]
    graph = helper.make_graph(
        nodes,
        "job",
        typed,
        [helper.make_empty_tensor_value_info(name) for name in outputs.split()],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    names = outputs.split()
    return lambda *arrays: session.run(names, dict(zip(inputs, arrays)))


def onnx_nms(iou: float, limit: int, above: float = -np.inf) -> Model:
    sample = np.zeros((1, 1, 1), np.float32)
    return onnx_model(
        [node("NonMaxSuppression", "boxes scores limit iou above", "kept")],
        {"boxes": sample, "scores": sample},
        "kept",
        limit=[limit],
        iou=np.float32([iou]),
        above=np.float32([above]),
    )


def litert_model(tensors: list[np.ndarray], operators: list[Any], outputs: list[int]) -> Model:
    """`tensors` are arrays: the first is the input, and those that no operator writes are constants.

    `operators` are (name, inputs, outputs, options). The input is copied in once, as if a model had left it there.
    """
    model, graph = schema.ModelT(), schema.SubGraphT()
    model.version, model.subgraphs, model.buffers, model.operatorCodes = 3, [graph], [schema.BufferT()], []
    graph.tensors, graph.operators, graph.inputs, graph.outputs = [], [], [0], outputs
    written = {0}.union(*(operator[2] for operator in operators))
    for number, array in enumerate(tensors):
        tensor = schema.TensorT()
        tensor.shape, tensor.type = list(array.shape), getattr(schema.TensorType, array.dtype.name.upper())
        if array.itemsize == 1:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = [1.0], [0]
        if number not in written:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = np.frombuffer(array.tobytes(), np.uint8)
        graph.tensors.append(tensor)
    for name, reads, writes, options in operators:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        operator.opcodeIndex, operator.inputs, operator.outputs = len(model.operatorCodes), reads, writes
        if options:
            kind, fields = options
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
            operator.builtinOptions = getattr(schema, kind + "T")()
            vars(operator.builtinOptions).update(fields)
        model.operatorCodes.append(code)
        graph.operators.append(operator)
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), b"TFL3")
    interpreter = Interpreter(model_content=bytes(builder.Output()), num_threads=1)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, tensors[0])

    def run() -> list[np.ndarray]:
        interpreter.invoke()
        return [interpreter.get_tensor(number) for number in outputs]

    return run


def litert_argmax(x: np.ndarray, axis: int, size: tuple[int, int] | None = None) -> Model:
    """ARG_MAX, after RESIZE_BILINEAR to `size` if that is given."""
    tensors, operators = [x], []
    if size:
        tensors += [np.int32(size), np.empty((1, *size, x.shape[3]), x.dtype)]
        operators.append(("RESIZE_BILINEAR", [0, 1], [2], ("ResizeBilinearOptions", {"halfPixelCenters": True})))
    last = len(tensors) - 1
    tensors += [np.int32([axis]), np.empty(np.delete(tensors[-1].shape, axis), np.int32)]
    operators.append(
        ("ARG_MAX", [last, last + 1], [last + 2], ("ArgMaxOptions", {"outputType": schema.TensorType.INT32}))
    )
    return litert_model(tensors, operators, [last + 2])


def litert_max(x: np.ndarray, axis: int) -> Model:
    tensors = [x, np.int32([axis]), np.empty(np.delete(x.shape, axis), x.dtype)]
    return litert_model(tensors, [("REDUCE_MAX", [0, 1], [2], ("ReducerOptions", {}))], [2])


def litert_topk(x: np.ndarray, k: int) -> Model:
    tensors = [x, np.array(k, np.int32), np.empty(k, x.dtype), np.empty(k, np.int32)]
    return litert_model(tensors, [("TOPK_V2", [0, 1], [2, 3], None)], [2, 3])
