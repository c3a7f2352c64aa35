"""A model is tested in training mode, or is left in evaluation mode and trained."""

import weakref
from dataclasses import dataclass
from typing import Any

from minigrad.core import Args, Op, Tensor
from minigrad.core.modes import modes
from minigrad.debug._watcher import Check, Finding, Findings, Site, finding, mention
from minigrad.nn.modules.batchnorm import _BatchNorm
from minigrad.nn.modules.dropout import _Dropout

_COMPARISONS = ("Eq", "Ne", "MseLoss", "Huber", "SmoothL1", "BinaryCrossEntropy", "Sub")
_AVERAGES = ("Mean", "SumAlong", "Var", "Std", "Stack")


@dataclass
class _Call:
    """A line that calls a model with dropout or batch statistics at work."""

    mark: int
    layer: str
    is_scored: bool = False
    is_sampled: bool = False  # its noisy guesses are averaged first, so they are drawn on purpose


@dataclass
class _Spell:
    """The time since a model's `eval()`."""

    began: Site
    was_tested: bool = False
    trained_at: Site | None = None
    updates: int = 0  # of its first weight, when that began


class WrongMode(Check):
    subject = "`train()` and `eval()` mixed up"

    def start(self) -> None:
        self.layer = ""  # which has been at work in the model that is running
        self.calls: dict[Site, _Call] = {}
        self.spells: weakref.WeakKeyDictionary[Any, _Spell] = weakref.WeakKeyDictionary()

    def dropout_applied(self) -> None:
        self.layer = "dropout"

    def module_called(self, module: Any, args: Args) -> None:
        if len(self.run.sites.models) == 1:
            self.layer = ""
        if isinstance(module, _BatchNorm) and module.training and module.track_running_stats:
            self.layer = "batch norm"

    def module_returned(self, module: Any, output: Any) -> None:
        run = self.run
        output = output[0] if isinstance(output, tuple) and output else output
        if run.sites.models or not isinstance(output, Tensor):
            return
        if spell := self.spells.get(module):
            self._follow(spell, module, output)
        if self.layer and any(x.updates or x.is_given for x in run.leaves):
            site = run.here()
            call = self.calls.setdefault(site, _Call(self.mark_for(site), self.layer))
            run.mark(output, add=call.mark)

    # Tested in training mode

    def loss_called(self, name: str, input: Tensor, target: Tensor, reduction: str) -> None:
        self._scored(input, target)

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        if self.run.last_marks & self.bits & ~self.run.in_losses:
            name, tensors = type(op).__name__, [x for x in args if isinstance(x, Tensor)]
            noisy = [x for x in tensors if self.run.marks_of(x) & self.bits]
            if name in _COMPARISONS and len(tensors) == 2 and args[0].numel() == args[1].numel():
                self._scored(*tensors)
            elif name in _AVERAGES or (name == "Add" and len(noisy) == 2):
                for call in self.calls.values():
                    call.is_sampled |= bool(call.mark & self.run.last_marks) and not call.is_scored

    def _scored(self, one: Tensor, other: Tensor) -> None:
        marks = self.run.marks_of(one) ^ self.run.marks_of(other)
        for call in self.calls.values():
            call.is_scored |= bool(marks & call.mark) and not call.is_sampled

    def data_imported(self, tensor: Tensor) -> None:
        """That it comes of numbers just read out is a guess, and too weak for this check."""
        self.run.set_marks(tensor, self.run.marks_of(tensor) & ~self.bits)

    # Trained in evaluation mode

    def mode_set(self, module: Any) -> None:
        if module.training:
            self.spells.pop(module, None)
        elif module not in self.spells and any(map(_has_two_modes, module.modules())):
            self.spells[module] = _Spell(self.run.here())

    def _follow(self, spell: _Spell, module: Any, output: Tensor) -> None:
        leaves = [leaf for leaf in map(self.run.known_leaf, module.parameters()) if leaf]
        updates = max([leaf.updates for leaf in leaves if leaf.last_pass], default=0)
        if not modes.grad_enabled or self.layer:
            spell.was_tested = not self.layer  # or else a part of it is in training mode again
        elif spell.was_tested and spell.trained_at is None:
            spell.trained_at, spell.updates = self.run.here(), updates
        elif spell.trained_at and updates >= spell.updates + 3:
            self.found.setdefault(spell.began, _left_in_eval(spell.began, spell.trained_at))

    def findings(self) -> Findings:
        run = self.run
        for site, call in self.calls.items():
            is_training = call.mark & run.in_losses or site.was_differentiated
            if call.is_scored and not is_training and not run.explained and not run.error:
                yield _scored_while_training(site, call.layer)
        yield from super().findings()


def _scored_while_training(site: Site, layer: str) -> Finding:
    observed = f"This call's result is only scored, but {layer} was in training mode."
    why = "Dropout and batch statistics then put chance into the score, even under `no_grad`."
    fix = "Call `eval()` first, and `train()` after. `F.dropout` needs `training=self.training`."
    return finding(site.line, "wrong-mode", observed, why, fix)


def _left_in_eval(began: Site, trained_at: Site) -> Finding:
    switched = "This line puts a model in `eval` mode for a test, and nothing switches it back."
    observed = f"{switched} Then {mention(trained_at.line, began.line)} goes on to train it."
    why = "Dropout is off from then on, and batch norm stops following the data."
    fix = "Call `train()` on it after each test, or at the start of each epoch."
    return finding(began.line, "wrong-mode", observed, why, fix)


def _has_two_modes(module: Any) -> bool:
    return isinstance(module, _BatchNorm) or (isinstance(module, _Dropout) and module.p > 0)
