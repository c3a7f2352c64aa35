"""Neural networks: modules that hold parameters, and losses."""

from minigrad._left_out import submodule
from minigrad.nn import functional, init, modules, utils
from minigrad.nn.modules import *  # noqa: F403
from minigrad.nn.parallel import DataParallel
from minigrad.nn.parameter import Parameter

__all__ = ["DataParallel", "Parameter", "functional", "init", "utils"]
__all__ += modules.__all__


def __getattr__(name: str) -> object:
    return submodule(__name__, name)
