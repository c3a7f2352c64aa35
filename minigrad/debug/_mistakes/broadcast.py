"""A column meets a row in a loss, so every prediction is compared with every target.

A table of all pairs is often meant: for distances, kernels and rankings. But then something is
done with it other than to average it, or both of its sides are being learned.
"""

from dataclasses import dataclass

from minigrad.core import Args, Elementwise, Op, Tensor
from minigrad.debug._watcher import Check, Findings, Line, Site, finding
from minigrad.nn.functional.loss import Huber, MseLoss
from minigrad.ops.shape.reshaping import Unsqueeze

_DIFFERENCES = ("Sub", "MseLoss", "Huber", "SmoothL1")
_MEETINGS = {*_DIFFERENCES, "Add", "Mul", "Div"}
_KERNELS = ("Exp", "Sin", "Cos", "Tanh", "Sigmoid", "Reciprocal", "Rsqrt")
_AVERAGES = ("Sum", "SumAlong", "Mean", "Norm")
_NEUTRAL = ("ToCopy", "Clone", "View", "ReshapeAlias", "Squeeze", "Alias")


@dataclass
class _Table:
    bit: int
    size: int
    is_difference: bool
    is_in_loss: bool = False


class Broadcast(Check):
    subject = "(N, 1) against (N,) in a loss"

    def start(self) -> None:
        self.tables: dict[Site, _Table] = {}
        self.unsqueezed: tuple[int, Line] | None = None  # the latest column, by id, and its line
        self.meant = 0  # the mark of a table that is plainly meant, and vouches for the others

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        if self.run.last_marks & self.bits:
            self._follow(op, args, result)
        if type(op) is Unsqueeze and result._array.shape[1:] == (1,):
            self.unsqueezed = id(result), self.run.here().line
        elif type(op).__name__ in _MEETINGS and isinstance(args[0], Tensor):
            if isinstance(args[1], Tensor) and args[0]._array.ndim + args[1]._array.ndim == 3:
                row, column = args[:2] if args[0]._array.ndim == 1 else (args[1], args[0])
                if row._array.size > 1 and column._array.shape == (row._array.size, 1):
                    self._meet(op, column, row, result)

    def _meet(self, op: Op, column: Tensor, row: Tensor, result: Tensor) -> None:
        run = self.run
        # `a[:, None] - b`, on one line, asks for the table.
        site = run.here()
        is_explicit = self.unsqueezed == (id(column), site.line)
        of_itself = column._storage is not None and column._storage is row._storage
        if of_itself or (column._requires_grad and row._requires_grad):
            self.meant = self.meant or run.new_mark()
            run.mark(result, add=self.meant)
        elif not is_explicit or isinstance(op, MseLoss | Huber):
            table = _Table(self.mark_for(site), len(row._array), type(op).__name__ in _DIFFERENCES)
            run.mark(result, add=self.tables.setdefault(site, table).bit)

    def _follow(self, op: Op, args: Args, result: Tensor) -> None:
        """Drop the mark unless this op is one of those that turn errors into a loss."""
        run, name = self.run, type(op).__name__
        large = [arg for arg in args if isinstance(arg, Tensor) and arg._array.size > 1]
        tables = [arg for arg in large if run.marks_of(arg) & self.bits]
        if not tables or name in _NEUTRAL:
            return
        others = [x for x in large if not run.marks_of(x) & self.bits and x._array.dtype != bool]
        if result._array.dtype == bool:
            goes_on = False
        elif name in _AVERAGES:
            marks = run.marks_of(tables[0])
            differences = any(x.is_difference for x in self.tables.values() if x.bit & marks)
            goes_on = result._array.size == 1 or (differences and tables[0]._requires_grad)
        elif not (isinstance(op, Elementwise) or name == "MseLoss") or name in _KERNELS:
            goes_on = False
        elif any(other._requires_grad for other in others):  # predictions meet a table of targets
            is_smaller = others[0]._array.size < tables[0]._array.size
            goes_on = name in _DIFFERENCES and is_smaller and not tables[0]._requires_grad
        else:
            is_smaller = all(other._array.size < tables[0]._array.size for other in others)
            goes_on = not others or (is_smaller and not tables[0]._requires_grad)
        if not goes_on:
            run.mark(result, remove=self.bits)

    def pass_started(self, *_: object) -> None:
        marks = self.run.running[-1].marks
        if marks & self.bits and not marks & self.meant:
            for table in self.tables.values():
                table.is_in_loss = table.is_in_loss or bool(marks & table.bit)

    def findings(self) -> Findings:
        for site, table in self.tables.items():
            if table.is_in_loss and any(leaf.updates for leaf in self.run.leaves):
                column, row = (table.size, 1), (table.size,)
                broadcast = f"Shapes {column} and {row} are broadcast to {row * 2} here"
                observed = f"{broadcast}, and the loss adds up all of that."
                why = "Each sample is paired with every other, so one answer for all does best."
                fix = f"Match the shapes: `squeeze(1)` the {column}, or `unsqueeze(1)` the {row}."
                yield finding(site.line, "broadcast", observed, why, fix)
