"""Neural networks: modules that hold parameters, and losses."""

# ruff: noqa: F401, F403
# mypy: implicit-reexport

from minigrad._public import publish
from minigrad.nn import functional, init, utils
from minigrad.nn.modules import *
from minigrad.nn.parallel import DataParallel
from minigrad.nn.parameter import Parameter

publish(__name__, "functional", "init", "utils")
