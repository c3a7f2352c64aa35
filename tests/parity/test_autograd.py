"""What the autograd tests expect of minigrad is also true of PyTorch."""

import pytest
import torch
import torch.utils.checkpoint

from tests.autograd import (
    test_anomaly,
    test_forward_ad,
    test_function,
    test_functional,
    test_gradcheck,
    test_graph,
)
from tests.core import test_rules
from tests.func import test_transforms
from tests.utils import test_checkpoint

pytestmark = pytest.mark.filterwarnings("ignore")


class OnPyTorch:
    @pytest.fixture
    def torch(self):
        return torch


class TestAnomaly(OnPyTorch, test_anomaly.TestAnomaly):
    pass


class TestForwardAD(OnPyTorch, test_forward_ad.TestForwardAD):
    pass


class TestFunction(OnPyTorch, test_function.TestFunction):
    pass


class TestFunctional(OnPyTorch, test_functional.TestFunctional):
    pass


class TestGradcheck(OnPyTorch, test_gradcheck.TestGradcheck):
    pass


class TestSavedTensors(OnPyTorch, test_graph.TestSavedTensors):
    pass


class TestCheckpoint(OnPyTorch, test_checkpoint.TestCheckpoint):
    pass


class TestNesting(OnPyTorch, test_transforms.TestNesting):
    pass


class TestArguments(OnPyTorch, test_transforms.TestArguments):
    pass


class TestVmap(OnPyTorch, test_transforms.TestVmap):
    pass


class TestFunctionalCall(OnPyTorch, test_transforms.TestFunctionalCall):
    pass


class TestMemory(OnPyTorch, test_rules.TestMemory):
    pass


class TestBackward(OnPyTorch, test_rules.TestBackward):
    pass


class TestWritesToViews(OnPyTorch, test_rules.TestWritesToViews):
    pass


class TestTangents(OnPyTorch, test_rules.TestTangents):
    pass
