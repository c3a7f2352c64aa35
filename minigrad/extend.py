"""Writing an op: the one door into the engine, for the library and for an op of your own.

>>> from minigrad.extend import Elementwise, apply
>>> class Cube(Elementwise):
...     def forward(self, input):
...         return input**3
...
...     def d_input(self, grad, input):
...         return grad * 3 * input**2
>>> apply(Cube, torch.tensor(2.0, requires_grad=True))
tensor(8., grad_fn=<CubeBackward0>)

The names in `__all__` are public. The others are here for minigrad's own library and tools, so
that this list is all that they need of `core`.
"""

# ruff: noqa: I001

# Writing an op.
from minigrad.backend.arrays import Array
from minigrad.core.advanced.inspecting import renamed
from minigrad.core.advanced.linear import Bilinear, Linear
from minigrad.core.apply import IN_PLACE, apply, apply_in_place
from minigrad.core.copies import ViewOp
from minigrad.core.op import Args, Elementwise, Op
from minigrad.core.state import Tensor as Tensor, wrap

# An op that makes its node by hand, as `cat` and a custom Function do.
from minigrad.core.advanced.out import write_out as write_out
from minigrad.core.advanced.promotion import OperandError as OperandError
from minigrad.core.advanced.promotion import library_of_all as library_of_all
from minigrad.core.advanced.promotion import operand_of as operand_of
from minigrad.core.graph import Edge as Edge, Edges as Edges, Grads as Grads
from minigrad.core.graph import Node as Node, attach as attach
from minigrad.core.saved import Saved as Saved, freed_error as freed_error, save as save
from minigrad.core.views import edge_to as edge_to, history_of as history_of
from minigrad.core.views import is_tracked as is_tracked
from minigrad.core.writes import check_history as check_history, check_memory as check_memory
from minigrad.core.writes import count_write as count_write, rebase as rebase

# The parts of the engine that become functions and methods of their own.
from minigrad.core.advanced.hooks import RemovableHandle as RemovableHandle
from minigrad.core.advanced.hooks import register_hook as register_hook, retain_grad as retain_grad
from minigrad.core.backward import backward as backward
from minigrad.core.copies import Clone as Clone, clone as clone, detach as detach
from minigrad.core.copies import get_data as get_data, make_view as make_view, set_data as set_data
from minigrad.core.modes import enable_grad as enable_grad, inference_mode as inference_mode
from minigrad.core.modes import is_grad_enabled as is_grad_enabled, modes as modes
from minigrad.core.modes import no_grad as no_grad, set_grad_enabled as set_grad_enabled
from minigrad.core.state import Storage as Storage, TensorState as TensorState

# Other ways to differentiate, for `autograd` and `func`.
from minigrad.core.advanced import forward_mode as forward_mode, options as options
from minigrad.core.advanced.grad_pass import GradPass as GradPass
from minigrad.core.advanced.packing import Packed as Packed
from minigrad.core.backward import BackwardPass as BackwardPass, start_of as start_of

# Errors that name the reader's line.
from minigrad.core.advanced.quoting import Place as Place, quote as quote, see as see
from minigrad.core.advanced.quoting import readers_place as readers_place, warn as warn
from minigrad.core.advanced.quoting import shorten as shorten, DIAGNOSE as DIAGNOSE
from minigrad.core.advanced.quoting import file_name as file_name, line_of as line_of

# Watching the engine, for `viz` and `debug`.
from minigrad.core.advanced.observers import Observer as Observer, observers as observers
from minigrad.core.advanced.observers import notify as notify
from minigrad.core.advanced.advice import is_parameter as is_parameter
from minigrad.core.backward import fit as fit
from minigrad.core.graph import AccumulateGrad as AccumulateGrad
from minigrad.core.record import OpNode as OpNode
from minigrad.core.state import VersionCounter as VersionCounter
from minigrad.core.views import CopySlices as CopySlices

__all__ = [
    "IN_PLACE",
    "Args",
    "Array",
    "Bilinear",
    "Elementwise",
    "Linear",
    "Op",
    "ViewOp",
    "apply",
    "apply_in_place",
    "renamed",
    "wrap",
]
