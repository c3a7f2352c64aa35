"""What an op is: a value, and a derivative rule for each input that has one.

    class Exp(Elementwise):
        def forward(self, input):           # sees arrays
            return self.xp.exp(input)

        def d_input(self, grad, result):    # the gradient for `input`, given that for the result
            return grad * result

What a rule names after `grad` is what gets saved: an argument of `forward`, the `result`, or only
a shape such as `input_shape`. A rule runs, and saves, only if its input needs a gradient.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy
from numpy import asarray, ndarray

from minigrad.backend.arrays import QUIET, assign
from minigrad.backend.dtypes import float16, float32, float64
from minigrad.core.advanced import forward_rules, promotion, rules
from minigrad.core.state import Tensor, wrap

Args: TypeAlias = Sequence[Any]  # what an op was called with: tensors, numbers and options


class Rule:
    """How to get the gradient for one of an op's arguments."""

    def __init__(self, number: int, position: int, function: Callable[..., Any]) -> None:
        self.number = number  # among the op's rules, and so among its node's edges
        self.position = position  # among the op's arguments
        self.function = function
        self.needs = rules.parameters(function)[2:]  # the names after `self` and `grad`


class Op(forward_rules.ForwardMode):
    """One call of an op. Subclasses give `forward` and the `d_...` rules. Skip the base class."""

    label: str  # the grad_fn's name; `Exp` gets "ExpBackward0" unless it says otherwise
    positions: ClassVar[dict[str, int]]  # of `forward`'s parameters, by name
    rules: ClassVar[list[Rule]]
    forward: Callable[..., Any]
    xp: Any = numpy  # the array library: NumPy, or CuPy if the inputs are on the GPU

    plain_rules: ClassVar[bool] = False  # True if the rules work on bare arrays too
    widens_half: ClassVar[bool] = False  # True if float16 should be computed in float32
    writes_one_value: ClassVar[bool] = False  # True if, in place, the order of writing is moot

    def __init_subclass__(cls) -> None:
        """Runs once for each op, when Python meets its class, and collects its rules."""
        cls.label = vars(cls).get("label", f"{cls.__name__}Backward0")
        names = rules.parameters(cls.forward)[1:] if hasattr(cls, "forward") else ()
        cls.positions = {name: position for position, name in enumerate(names)}
        cls.rules = []
        for position, name in enumerate(names):
            if rule := getattr(cls, f"d_{name}", None):
                cls.rules.append(Rule(len(cls.rules), position, rule))
        rules.check_spelling(cls)  # refuses a `d_inptu`

    def run(self, args: Args) -> Tensor:
        """The result, contiguous and with no history yet."""
        arrays = self.unwrap(args)
        if self.widens_half and arrays[0].dtype is float16.numpy:
            return wrap(promotion.in_float32(self, arrays))
        return wrap(self.xp.asarray(QUIET.copy().run(self.forward, *arrays), order="C"))

    def update(self, args: Args) -> None:
        """In place: put the result into the first argument's memory."""
        assign(args[0]._array, self.run(args)._array)

    def unwrap(self, args: Args) -> list[Any]:
        """The arguments as `forward` sees them: an array in place of each tensor."""
        arrays = []
        for arg in args:
            if isinstance(arg, Tensor):
                arg = arg._array
                if type(arg) is not ndarray:  # on the GPU, so all the others must be too
                    self.xp = promotion.library_of_all(args)
            elif type(arg) is list:  # what stood in square brackets, which may hold tensors
                arg = tuple([getattr(part, "_array", part) for part in arg])
            arrays.append(arg)
        return arrays

    def use(self, kind: type[Op], input: Tensor, *rest: Any) -> Tensor:
        """Another op, as a part of a rule that must work on tensors and on bare arrays."""
        if isinstance(input, Tensor):
            return input._apply(kind, input, *rest)  # `apply`, from the next file
        return kind().forward(input, *rest)


class Elementwise(promotion.Mixing, forward_rules.Diagonal, Op):
    """An op that treats each element alone. Its rules need not undo a broadcast: backward does.

    Nearly always, NumPy can take the operands as they are. For the rest (mixed dtypes, unusual
    strides, the GPU, shapes that clash), the two `..._mixed` methods follow PyTorch's rules.
    `Mixing` brings those, and `Diagonal` is for forward mode.
    """

    forward_in_place: Any = None  # optional: `forward`, straight into the first array

    def run(self, args: Args) -> Tensor:
        if arrays := ready_arrays(args):  # at the end of this file
            try:
                return wrap(asarray(QUIET.copy().run(self.forward, *arrays)))
            except ValueError:
                pass  # the shapes clash, which the line below explains
        return self.run_mixed(args)

    def update(self, args: Args) -> None:
        if self.forward_in_place and (arrays := ready_arrays(args)):
            try:
                QUIET.copy().run(self.forward_in_place, *arrays)
                return
            except ValueError:
                pass  # the shapes clash, and nothing was written
        self.update_mixed(args)


def ready_arrays(args: Args) -> list[Any] | None:
    """The operands, if NumPy treats them as PyTorch does: contiguous floats of one dtype."""
    arrays, dtype = [], None
    for arg in args:
        if isinstance(arg, Tensor):
            arg = arg._array
            if type(arg) is not ndarray or not arg.flags.c_contiguous:
                return None
            if dtype is not None and arg.dtype is not dtype:
                return None
            dtype = arg.dtype
        elif type(arg) is not float and type(arg) is not int:
            return None
        arrays.append(arg)
    return arrays if dtype is float32.numpy or dtype is float64.numpy else None
