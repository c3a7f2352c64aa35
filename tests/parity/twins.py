"""Runs one program on PyTorch and on minigrad in step, and stops where they part."""

import warnings
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch

import minigrad
from tests.optable.facts import Raised, same, shares_memory, show

__all__ = ["Parted", "Step", "Twins", "is_dead_end", "shortest"]

PREAMBLE = """\
import copy

import numpy as np

def ramp(*shape, start=0.5):
    values = np.sin(start + np.arange(np.prod(shape, dtype=int))) + 0.25
    return torch.tensor(values.reshape(shape))

F, calls = torch.nn.functional, []

def saving_copies():
    return torch.autograd.graph.saved_tensors_hooks(lambda x: x.detach().clone(), lambda x: x)

def times(factor):
    return lambda grads, *_: tuple(None if grad is None else grad * factor for grad in grads)

def hook(name):
    return lambda *_: calls.append(name)

class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(ctx, grad):
        return 2 * grad * ctx.saved_tensors[0]

class Dirty(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x.mul_(2))
        return x

    @staticmethod
    def backward(ctx, grad):
        return 2 * grad

class DirtyExp(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x.exp_())
        ctx.save_for_backward(x)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[0]

class Same(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x

    @staticmethod
    def backward(ctx, grad):
        return -grad
"""


@dataclass(frozen=True)
class Step:
    """One line of a program. Tensors are named x0, x1 and so on."""

    line: str
    target: str = ""  # the tensor that the line writes to
    index: str = "..."  # which part of it
    source: str = ""  # the tensor whose values it writes
    flagged: str = ""  # the tensor on which it sets a flag or a hook
    is_question: bool = False  # an expression whose value is compared


class Parted(Exception):
    """The two libraries disagree about `question`."""

    def __init__(self, kind, question, expected, actual):
        super().__init__(f"{kind}: PyTorch {show(expected)}, minigrad {show(actual)}")
        self.kind, self.question = kind, question


class Twins:
    def __init__(self):
        self.theirs, self.ours = {"torch": torch}, {"torch": minigrad}
        for names in (self.theirs, self.ours):
            exec(compiled(PREAMBLE, "exec"), names)
        self.steps = []
        self.failed = set()  # positions of the steps that raised in both libraries

    def tensors(self):
        """PyTorch's tensors by name, oldest first."""
        return {name: value for name, value in self.theirs.items() if name.startswith("x")}

    def run(self, step):
        """Take a step in both libraries, and say whether it succeeded."""
        if not self.is_sound(step):
            return False
        self.steps.append(step)
        expected, actual = (outcome(step, names) for names in (self.theirs, self.ours))
        raised = isinstance(expected, Raised)
        if not same(expected, actual, tolerance=1e-7):
            kind = "error" if raised or isinstance(actual, Raised) else "answer"
            raise Parted(kind, "", expected, actual)
        if raised:
            self.failed.add(len(self.steps) - 1)
        if not step.is_question:
            self.note_new_views()
            self.separate_gradients()
            self.compare_tensors()
        return not raised

    def note_new_views(self):
        """Look at a view's history while it is new, since a later look would refresh it."""
        for tensor in self.tensors().values():
            if not hasattr(tensor, "version_without_history"):
                bare = tensor._base is not None and refresh(tensor) and tensor.is_leaf
                tensor.version_without_history = tensor._version if bare else None

    def compare_tensors(self):
        """Compare what can be read without a side effect. Reading `grad_fn` refreshes a view."""
        for name, theirs in self.tensors().items():
            for kind, question, read in (
                ("values", "", lambda x: x.detach().numpy()),
                ("version", "._version", lambda x: x._version),
                ("requires_grad", ".requires_grad", lambda x: x.requires_grad),
            ):
                expected, actual = read(theirs), read(self.ours[name])
                if not same(expected, actual):
                    raise Parted(kind, name + question, expected, actual)

    # The next two methods steer round PyTorch's own faults, and a few listed differences.

    def is_sound(self, step):
        """Prepare PyTorch for a step, and say whether its outcome there can be trusted."""
        if step.target:
            target, source = self.theirs[step.target], self.theirs.get(step.source)
            index = eval(f"np.s_[{step.index}]", self.theirs)
            if not is_sound_write(step.line, target, index, source):
                return False
            # Until its grad_fn is read, a view that is older than its base's history is taken for
            # a leaf by a write or by `requires_grad_`, and crashes Python in `register_hook`.
            refresh(target)
        if not step.flagged:
            return True
        tensor = self.theirs[step.flagged]
        if "detach_" in step.line or "False" in step.line:
            # A stale view keeps its base's history only if it was read in time. Read them all.
            for name in self.tensors():
                refresh(self.theirs[name])
                refresh(self.ours[name])
        # After `detach_`, hooks and `retain_grad` hang on to both the old history and the new.
        if "detach_" in step.line and (tensor._backward_hooks or tensor.retains_grad):
            return False
        return refresh(tensor)

    def separate_gradients(self):
        """Two leaves reached through views can be given one buffer, and then count twice."""
        if "backward" not in self.steps[-1].line:
            return
        owners = {}
        with warnings.catch_warnings(action="ignore"):
            for tensor in self.tensors().values():
                if (grad := tensor._grad) is not None and grad.numel():
                    if owners.setdefault(grad.untyped_storage().data_ptr(), tensor) is not tensor:
                        tensor.grad = grad.clone()

    def program(self, parted):
        """The steps so far, as a script that shows the disagreement."""
        lines = ["import minigrad as torch  # or: import torch", PREAMBLE]
        for position, step in enumerate(self.steps):
            line = f"print({step.line})" if step.is_question else step.line
            if position in self.failed:
                line = f"try:\n    {line}\nexcept Exception:\n    pass"
            lines.append(line)
        if parted.question:
            lines.append(f"print({parted.question})")
        return "\n".join([*lines, f"# {parted}"])


@lru_cache(maxsize=10_000)
def compiled(source, mode):
    return compile(source, "<program>", mode)


def outcome(step, names):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            answer = eval(compiled(step.line, "eval" if step.is_question else "exec"), names)
        except Exception as error:
            return Raised(error)
    return answer.detach().numpy() if hasattr(answer, "detach") else answer


def refresh(tensor):
    """Read `grad_fn`. That fails for a restricted view whose memory has been written to."""
    try:
        tensor.grad_fn
    except RuntimeError:
        return False
    return True


def is_dead_end(tensor):
    """Whether this is a tracked view with no history, such as one made under no_grad."""
    return tensor.requires_grad and tensor.version_without_history == tensor._version


def cells_of(tensor):
    """For each element, the number of the memory cell that it shows."""
    cells = torch.arange(tensor.untyped_storage().nbytes() // tensor.element_size())
    return cells.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def is_sound_write(line, target, index, source):
    with warnings.catch_warnings(action="ignore"):
        if "Dirty" in line and target._base is not None and target._grad is not None:
            return False  # PyTorch drops a view's `.grad` even if it then refuses the write
    parts = index if isinstance(index, tuple) else [index]
    is_advanced = any(isinstance(part, list | torch.Tensor) for part in parts)
    written = cells_of(target)[... if is_advanced else index]
    if len(written.unique()) < written.numel():
        # PyTorch refuses arithmetic on an expanded tensor. It lets other writes by, some with a
        # warning, and may then fail in backward.
        return ".add_(" in line or ".mul_(" in line
    base = cells_of(target if target._base is None else target._base)
    if len(base.unique()) < base.numel():
        return False  # after a write to a part of an expanded base, PyTorch's backward fails
    if source is None or not shares_memory(target, source):
        return True
    read = cells_of(source)
    if not np.intersect1d(written.numpy(), read.numpy()).size:
        return True
    if torch.equal(written, read):
        return not is_advanced  # PyTorch refuses `x[[1, 0]] = x`, which minigrad gets right
    # PyTorch raises if it sees the overlap. Otherwise values smear in the order that its loop runs.
    is_plain = written.is_contiguous() and read.is_contiguous() and not is_advanced
    return is_plain and written.shape == read.shape


def replay(steps):
    twins = Twins()
    try:
        for step in steps:
            twins.run(step)
    except Parted as parted:
        return twins, parted
    except (KeyError, IndexError):  # a step needs a tensor that was made by a deleted one
        pass
    return twins, None


def shortest(twins, parted):
    """Delete steps for as long as the same kind of disagreement remains; give the script."""
    shrinking = True
    while shrinking:
        shrinking = False
        for position in reversed(range(len(twins.steps))):
            shorter, again = replay(twins.steps[:position] + twins.steps[position + 1 :])
            if again and again.kind == parted.kind and len(shorter.steps) < len(twins.steps):
                twins, parted, shrinking = shorter, again, True
    return twins.program(parted)
