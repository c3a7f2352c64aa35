"""What an op is: a value, and a derivative rule for each input that has one.

    class Exp(Elementwise):
        def forward(self, input):           # sees arrays
            return self.xp.exp(input)

        def d_input(self, grad, result):    # the gradient for `input`, given that for the result
            return grad * result

What a rule names after `grad` is what gets saved: an argument of `forward`, the `result`, or only
a shape such as `input_shape`. A rule runs, and saves, only if its input needs a gradient.

Each call makes one object of the class. If the call is recorded, that object is its node.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy
from numpy import asarray, ndarray

from minigrad.backend.arrays import QUIET, assign
from minigrad.core.advanced import forward_rules, inspecting, promotion, signatures
from minigrad.core.advanced.signatures import Rule
from minigrad.core.graph import Edges, Grads, Node
from minigrad.core.modes import modes, rare
from minigrad.core.saved import freed_error, save
from minigrad.core.state import Tensor, as_tensor, wrap

Args: TypeAlias = Sequence[Any]  # what an op was called with: tensors, numbers and options

HALF, SINGLE, DOUBLE = map(numpy.dtype, ("float16", "float32", "float64"))


class Op(Node):
    """One call of an op. Subclasses give `forward` and the `d_...` rules."""

    forward: Callable[..., Any]
    xp: Any = numpy  # the array library: NumPy, or CuPy if the inputs are on the GPU

    # Read from the signatures, once for each class. For `Exp`, above:
    positions: ClassVar[dict[str, int]]  # {"input": 0}
    operands: ClassVar[set[str]]  # {"input"}: those that have a rule
    rules: Sequence[Rule]  # [Rule(number=0, position=0, function=d_input, needs={"result": None})]
    # `number` says which edge, and `position` which argument. `needs` has each name that the rule
    # asks for, with its argument's position: "input_shape" has that of `input`, and "result" none.

    widens_half: ClassVar[bool] = False  # True if float16 should be computed in float32
    writes_one_value: ClassVar[bool] = False  # True for `fill_`, which may write to a cell twice

    values: dict[str, Any]  # what the rules need, by the names that they use

    def __init_subclass__(cls) -> None:
        cls.label = vars(cls).get("label", f"{cls.__name__}Backward0")
        cls.positions, cls.operands, cls.rules = signatures.read(cls)

    # Forward

    def run(self, args: Args) -> Any:
        """The result, with no history yet; contiguous by default. `split` returns a tuple."""
        arrays = self.unwrap(args)
        if self.widens_half and arrays[0].dtype is HALF:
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
            arrays.append(arg)
        return arrays

    def keep(self, name: str, value: Any) -> None:
        """Keep an argument that a rule needs: a tensor is saved, anything else just remembered."""
        if isinstance(value, Tensor):
            save(self, value, name)
        else:
            self.values[name] = value
            if name in self.operands:  # a number in a place where a tensor could stand,
                self.single_use = True  # like the 2 in `x * 2`, which PyTorch saves as a tensor

    # Backward

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        """Call the rule of each input whose gradient is wanted."""
        if self.freed_at:
            raise freed_error(self)
        (grad,) = grads
        input_grads: list[Tensor | None] = [None] * len(wanted)
        if grad is None:
            return input_grads
        given: Any = grad  # a tensor, or already a bare array
        if isinstance(grad, Tensor) and self.plain_rules and is_plain(grad):
            given = grad._array
        plain = type(given) is ndarray
        values = self.recall(plain)
        values["grad"] = given
        for rule in self.rules:
            if wanted[rule.number]:
                try:
                    # For Exp, `pick` gives values["self"], values["grad"] and values["result"].
                    answer = rule.function(*rule.pick(values))
                except ValueError:  # NumPy's word for shapes that clash, as after `t.data = other`
                    promotion.explain_clash([as_tensor(grad), *self.recall(False).values()])
                    raise
                if answer is given:
                    # The rule has passed its gradient on, as `+` does. A bare array may go along
                    # only one edge, so several inputs share a tensor, which a leaf will copy.
                    is_shared = len(wanted) - wanted.count(None) > 1
                    answer = grad = as_tensor(grad) if is_shared else grad
                elif plain and answer is not None:
                    answer = asarray(answer)  # for 0-dim arrays, NumPy answers with a number
                input_grads[rule.number] = answer
        return input_grads

    def recall(self, plain: bool) -> dict[str, Any]:
        """What the rules need, with what was saved as arrays or as tensors. It checks versions."""
        values = {"self": self, **self.values}
        for saved in self.saved:
            values[saved.name] = saved.check(self) if plain else saved.unpack(self)
        return values

    def use(self, kind: type[Op], input: Any, *rest: Any) -> Tensor:
        """Another op, as a part of a rule that must work on tensors and on bare arrays."""
        if not isinstance(input, Tensor):
            return kind().forward(input, *rest)  # type: ignore[no-any-return]
        from minigrad.core.calls import apply  # from the next file, which needs this one

        return apply(kind, input, *rest)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        """For forward mode: the result's tangent, given a tangent or None for each rule's input."""
        raise NotImplementedError(f"{self.label} has no forward-mode rule")

    # How PyTorch shows what a node saved.
    _saved_self = property(lambda self: inspecting.saved_value(self, "input"))
    _saved_other = property(lambda self: inspecting.saved_value(self, "other"))
    _saved_result = property(lambda self: inspecting.saved_value(self, "result"))


class Elementwise(Op):
    """An op that treats each element alone. Its rules need not undo a broadcast: backward does.

    Nearly always, NumPy can take the operands as they are. For the rest (mixed dtypes, unusual
    strides, the GPU), `promotion` converts them by PyTorch's rules, and reads these settings.
    """

    gives_float: ClassVar[bool] = False  # integers become floats, as in `/` and `exp`
    gives_bool: ClassVar[bool] = False
    refuses_bool: ClassVar[type[Exception] | None] = None  # the error, if bools make no sense
    optional: ClassVar[bool] = False  # whether an operand may be None
    deciding: ClassVar[int | None] = None  # how many operands have a say in the dtype, if not all
    mask_position: ClassVar[int | None] = None  # of an operand that keeps its own dtype

    forward_in_place: Any = None  # optional: a way that needs no second array, like `a += b`

    def run(self, args: Args) -> Tensor:
        arrays = ready_arrays(args, self.optional)
        if arrays is None:
            return promotion.run_mixed(self, args)
        try:
            return wrap(asarray(QUIET.copy().run(self.forward, *arrays)))
        except ValueError:
            promotion.explain_clash(args)  # raises PyTorch's error if the shapes do not broadcast
            raise

    def update(self, args: Args) -> None:
        if len(args) > 1:
            promotion.check_fit(args)  # a write cannot change its target's shape
        arrays = ready_arrays(args, self.optional)
        if arrays is None:
            promotion.write_result(args[0], self.run(args))  # refuses to change its dtype
        elif self.forward_in_place:
            QUIET.copy().run(self.forward_in_place, *arrays)
        else:
            arrays[0][...] = QUIET.copy().run(self.forward, *arrays)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        # The Jacobian is diagonal, so the rule that pulls a gradient back pushes a tangent on.
        pairs = [(rule, t) for rule, t in zip(self.rules, tangents, strict=True) if t is not None]
        terms = [forward_rules.call(self, rule, t, args, result) for rule, t in pairs]
        return sum(terms[1:], start=terms[0])


def is_plain(grad: Tensor) -> bool:
    """Whether backward may compute on its bare array, which gives the same numbers sooner.

    Backward turns grad mode off, unless `create_graph=True` asks it to record itself. Then arrays
    will not do: each `*` in a rule must be an op, and be recorded.
    """
    if type(grad._array) is not ndarray or grad._array.dtype is HALF:
        return False
    return not modes.grad_enabled and not (rare and modes.levels)


def ready_arrays(args: Args, optional: bool = False) -> list[Any] | None:
    """The operands, if NumPy treats them as PyTorch does: floats of one dtype, in row order."""
    arrays, dtype = [], None
    for arg in args:
        if isinstance(arg, Tensor):
            arg = arg._array
            if type(arg) is not ndarray or (not arg.flags.c_contiguous and arg.ndim > 1):
                return None
            if dtype is not None and arg.dtype is not dtype:
                return None
            dtype = arg.dtype
        elif type(arg) is not float and type(arg) is not int and not (optional and arg is None):
            return None
        arrays.append(arg)
    return arrays if dtype is SINGLE or dtype is DOUBLE else None
