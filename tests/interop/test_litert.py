import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from models import one_operator
from support.memory import assert_same

import restride as rs

pytestmark = pytest.mark.usefixtures("no_collector")
FRAME = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)


def quantizer(scales=(0.5,), zero_points=(-3,)):
    model = one_operator("QUANTIZE", [1, 8, 8, 3], scales, zero_points)
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    return interpreter


@pytest.mark.parametrize("parameters", [([2.0], [-3]), ([2.0, 0.7, 6.0], [-128, 0, 5])])
def test_converting_into_and_out_of_its_tensors_never_blocks_invoke(parameters):
    interpreter = quantizer(*parameters)
    assert rs.Quant.from_litert(interpreter.get_input_details()[0]) is None
    quant = rs.Quant.from_litert(interpreter.get_output_details()[0])
    away = rs.Quant(quant.scale, quant.zero_point, quant.axis, "away")
    for frame in (FRAME, FRAME[::-1]):
        rs.convert(frame, "HWC->NHWC", out=interpreter.tensor(0)())
        interpreter.invoke()
        assert_same(rs.copy(interpreter.tensor(1)()), away.quantize(frame[None], "int8"))


@pytest.mark.parametrize(
    "call",
    [
        lambda view: rs.convert(FRAME, "HWC->NCHW", out=view()),
        lambda view: rs.convert(view(), "NHWC", normalize=rs.Norm((1, 2))),
        lambda view: rs.copy(FRAME, out=view()),
        lambda view: rs.strided_slice(view(), [0], [1], [0]),
        lambda view: rs.Quant(1).dequantize(view()),
        lambda view: rs.Tensor(view(), "HW"),
        lambda view: rs.FeatureReader(rs.Tensor(view())),
        lambda view: rs.FeatureReader.nhwc(view(), rs.FeatureShape(1, 1, 1, 1), "uint8"),
        lambda view: rs.FeatureReader.nhwc(view(), (1, 1, 1, 1), "uint8"),
        lambda view: rs.StridedSliceLayer().configure(view(), [0], [1], [1, 1], view()),
    ],
)
def test_nor_does_a_live_traceback(call):
    interpreter = quantizer()
    with pytest.raises((TypeError, ValueError)) as _traceback:
        call(interpreter.tensor(0))
    interpreter.invoke()


def test_a_tensor_blocks_invoke_until_it_is_released():
    interpreter = quantizer()
    with rs.Tensor(interpreter.tensor(0)(), "NHWC") as tensor:
        view = rs.FeatureView(tensor)
        view[2, 0, 0] = 5
        with pytest.raises(RuntimeError, match="reference"):
            interpreter.invoke()
    interpreter.invoke()
    assert interpreter.get_tensor(1)[0, 0, 0, 2] == 7


def test_the_details_own_types_describe_a_layout():
    details = quantizer().get_input_details()[0]
    assert rs.Layout(details["shape"], details["dtype"]) == rs.Layout((1, 8, 8, 3), "float32")
