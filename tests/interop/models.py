"""LiteRT models of one operator. Tensor 0 is the input, and 1 the output."""

import flatbuffers
from ai_edge_litert import schema_py_generated as schema


def one_operator(name, shape, scales, zero_points):
    """QUANTIZE or DEQUANTIZE, between float32 and int8; or with no scales, a CAST from plain uint8."""
    real, quantized = (
        schema.TensorT(shape=shape, type=kind, name=str(kind))
        for kind in (schema.TensorType.FLOAT32, schema.TensorType.INT8)
    )
    quantized.quantization = schema.QuantizationParametersT(scale=scales, zeroPoint=zero_points, quantizedDimension=3)
    if not scales:
        quantized.type, quantized.quantization = schema.TensorType.UINT8, None
    tensors = [real, quantized] if name == "QUANTIZE" else [quantized, real]
    graph = schema.SubGraphT(tensors, [0], [1], [schema.OperatorT(inputs=[0], outputs=[1])])
    code = getattr(schema.BuiltinOperator, name)
    model = schema.ModelT(3, [schema.OperatorCodeT(code, builtinCode=code)], [graph], buffers=[schema.BufferT()])
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
