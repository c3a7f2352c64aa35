"""Where the tests run: `pytest --device cpu`, `--device stand-in` or `--device cuda`."""

import functools
import importlib

import pytest

from tests import cupy_standin

# What makes a tensor out of nothing but Python data.
FACTORIES = (
    "tensor as_tensor asarray zeros ones empty full arange linspace eye "
    "rand randn randint randperm Generator"
).split()


def pytest_addoption(parser):
    parser.addoption(
        "--device",
        choices=["cpu", "cuda", "stand-in"],
        default="cpu",
        help="run the tests that take a device on a real GPU (cuda) or on a stand-in for CuPy",
    )


def pytest_configure(config):
    if config.getoption("--device") == "cuda":
        try:
            importlib.import_module("minigrad.backend.gpu").library()
        except RuntimeError as error:
            raise pytest.UsageError(f"--device cuda needs a real GPU, but {error}") from None


def pytest_report_header(config):
    if config.getoption("--device") == "cuda":
        cupy = importlib.import_module("cupy")
        name = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        return f"device: {name}, CuPy {cupy.__version__}"
    return f"device: {config.getoption('--device')}"


def pytest_collection_modifyitems(config, items):
    """Off the CPU, leave out the tests that would only repeat their CPU run."""
    if config.getoption("--device") != "cpu":
        wanted = {"device", "cuda"}
        same = {item for item in items if not wanted & set(getattr(item, "fixturenames", ()))}
        config.hook.pytest_deselected(items=list(same))
        items[:] = [item for item in items if item not in same]


@pytest.fixture(scope="session")
def device(pytestconfig):
    """The device under test: "cpu" or "cuda"."""
    choice = pytestconfig.getoption("--device")
    if choice == "stand-in":
        with cupy_standin.installed():
            yield "cuda"
    else:
        yield choice


@pytest.fixture
def cuda(pytestconfig):
    """A "cuda" that works: the real one if asked for, otherwise the stand-in for this test only."""
    if pytestconfig.getoption("--device") == "cuda":
        yield "cuda"
    else:
        with cupy_standin.installed():
            yield "cuda"


class OnDevice:
    """The module `minigrad`, but with another default for the `device=` of its factories."""

    def __init__(self, torch, device):
        self._torch, self._device = torch, device

    def __getattr__(self, name):
        found = getattr(self._torch, name)
        return functools.partial(found, device=self._device) if name in FACTORIES else found


@pytest.fixture(scope="session")
def torch_on_device(device):
    """`minigrad`, whose factories make their tensors on the device under test."""
    torch = importlib.import_module("minigrad")
    return torch if device == "cpu" else OnDevice(torch, device)
