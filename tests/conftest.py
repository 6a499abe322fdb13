import gc

import pytest

import restride as rs
from restride import _engine


@pytest.fixture(params=[*_engine.supported_isas(), "plain"])
def isa(request):
    """Runs a test on each set of kernels that this CPU has, and on the plain loop."""
    before = rs.isa()
    _engine.use_isa(request.param)
    yield request.param
    _engine.use_isa(before)


@pytest.fixture
def no_collector():
    """Memory must be let go by reference counts alone."""
    gc.disable()
    yield
    gc.enable()
