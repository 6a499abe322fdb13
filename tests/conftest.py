import gc
import os

import pytest

import restride as rs
from restride._engine import engine

# Some tests start Python in another folder, where a relative path such as "src" would find nothing.
if os.environ.get("PYTHONPATH"):
    os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, os.environ["PYTHONPATH"].split(os.pathsep)))


def pytest_addoption(parser):
    parser.addoption("--without-isas", default="", help="repeats of the isa fixture to leave out, as in scalar,plain")


def pytest_configure():
    """On a busy machine, the pool would otherwise keep most jobs whole, and so leave the threads untested."""
    engine.allow_backoff(False)


def pytest_collection_modifyitems(config, items):
    unwanted = config.getoption("--without-isas").split(",")
    items[:] = [
        item for item in items if not (hasattr(item, "callspec") and item.callspec.params.get("isa") in unwanted)
    ]


@pytest.fixture(params=[*engine.supported_isas(), "plain", "lazy"])
def isa(request):
    """Runs a test on each set of kernels that this CPU has, and on the plain loop, with every search made at once.

    "lazy" is what users get: walks, quick plans and unproven formulas, until a call repeats.
    """
    before = rs.isa()
    if request.param != "lazy":
        engine.use_isa(request.param, eager=True)
    yield request.param
    engine.use_isa(before)


@pytest.fixture(autouse=True)
def restore_num_threads():
    before = rs.get_num_threads()
    yield
    rs.set_num_threads(before)


@pytest.fixture
def three_threads(restore_num_threads):
    rs.set_num_threads(3)


@pytest.fixture
def no_collector():
    """Memory must be let go by reference counts alone."""
    gc.disable()
    yield
    gc.enable()
