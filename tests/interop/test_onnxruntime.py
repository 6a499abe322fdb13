import weakref

import numpy as np
import onnxruntime as ort
import pytest
from onnxruntime.datasets import get_example
from support.memory import assert_same

import restride as rs

X = np.arange(60, dtype=np.uint8).reshape(4, 5, 3)
PLANES = np.float32(X.transpose(2, 0, 1))


def test_an_ortvalue_is_source_and_out():
    value = ort.OrtValue.ortvalue_from_shape_and_type((3, 4, 5), np.float32)
    assert rs.convert(X, "HWC->CHW", out=value) is value
    assert_same(value.numpy(), PLANES)
    assert_same(rs.convert(value, "CHW->HWC", dtype="uint8"), X)


def test_a_tensor_keeps_its_ortvalue_alive():
    tensors = [rs.Tensor(ort.OrtValue.ortvalue_from_shape_and_type((1 << 20,), np.int32)) for _ in range(3)]
    for i, tensor in enumerate(tensors):
        tensor[0] = tensor[-1] = i
    assert [(tensor[0], tensor[-1]) for tensor in tensors] == [(0, 0), (1, 1), (2, 2)]


def test_a_new_result_is_packed_so_a_binding_shares_it():
    session = ort.InferenceSession(get_example("sigmoid.onnx"), providers=["CPUExecutionProvider"])
    planes, binding = rs.convert(np.zeros_like(X), "HWC->CHW", dtype="float32"), session.io_binding()
    binding.bind_cpu_input("x", planes)
    binding.bind_output("y")
    rs.convert(X, "HWC->CHW", out=planes)
    session.run_with_iobinding(binding)
    assert_same(binding.copy_outputs_to_cpu()[0], session.run(None, {"x": PLANES})[0])


@pytest.mark.parametrize("layout", [None, rs.Layout((4,), "float32")])
def test_and_so_the_array_that_the_ortvalue_was_made_from(layout, no_collector):
    array = np.ones(4, np.float32)
    alive, tensor = weakref.ref(array), rs.Tensor(ort.OrtValue.ortvalue_from_numpy(array), layout)
    del array
    assert alive() is not None
    tensor.release()
    assert alive() is None


def test_a_layer_binds_ortvalues():
    arrays = np.arange(4), np.array([1]), np.array([3]), np.array([1]), np.zeros(2, int)
    layer = rs.StridedSliceLayer()
    layer.configure(*map(ort.OrtValue.ortvalue_from_numpy, arrays))
    layer.run()
    assert arrays[-1].tolist() == [1, 2]
