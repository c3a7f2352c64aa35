"""Random programs of views, writes and backward passes do on minigrad what they do on PyTorch.

The programs are the same on every run. For more of them, or for others:

    MINIGRAD_PROGRAMS=20000 MINIGRAD_SEED=1 pytest tests/parity/test_random_programs.py

A failure prints the shortest program found that shows it.
"""

import os
import re
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import minigrad
from tests.parity.twins import Parted, Step, Twins, is_dead_end, shortest

SHAPES = ["2, 2", "2, 3", "2", "4", "2, 1, 2", ""]
NEW = [
    "ramp({}).requires_grad_()",
    "ramp({}).requires_grad_().clone()",
    "ramp({})",
    "ramp({}).requires_grad_().transpose(0, -1) * 1.5",
]
VIEWS = """
    {x}[0]  {x}[-1]  {x}[1:]  {x}[:1]  {x}[::2]  {x}[...]  {x}[None]  {x}[..., 0]  {x}[..., :2]
    {x}.t()  {x}.transpose(0, -1)  {x}.view(-1)  {x}.reshape(-1)  {x}.flatten()  {x}.view_as({x})
    {x}.unsqueeze(-1)  {x}.squeeze()  {x}.expand(2, *{x}.shape)  {x}.diagonal()  {x}.contiguous()
    {x}.narrow(-1, 0, 1)  {x}.split(1)[-1]  {x}.unbind()[0]  {x}.movedim(0, -1)
    {x}[:0]  {x}[..., 2:]  {x}[..., -2:]  {x}[None, ..., -1:]  {x}[True]  {x}.unfold(0, 1, 1)
    {x}.ravel()  {x}.view(1, -1)  {x}.squeeze(0)  {x}.expand_as({x})  {x}.double()
    {x}.as_strided({x}.shape[1:], {x}.stride()[1:])  {x}.unflatten(0, (1, -1))  {x}.mT
"""
PIECES = "{x}.split(1)  {x}.chunk(2, -1)  {x}.unbind()  {x}.unbind(-1)"
CUTS = """
    {x}.detach()  {x}.data  {x}.clone()  {x}.detach().requires_grad_()  {x}.clone().detach()
    copy.deepcopy({x})  torch.nn.Parameter({x})  torch.tensor({x})
"""
COMPUTATIONS = """
    {x} * {y}  {x} + {y}  {x} - {y}  {y} * {x}  {x} * 2  {x} + 4  1 - {x}  -{x}  {x} / 2  {x} ** 2
    {x} / ({y} ** 2 + 1)  {x}.sin()  {x}.exp()  {x}.tanh()  {x}.sigmoid()  {x}.relu()  {x}.sum()
    {x}.sum(0)  {x}.mean()  {x}.cumsum(0)  {x}.softmax(-1)  {x}[[0, 0]]  {x}.flip(0)
    torch.stack([{x}, {x}])  torch.cat([{x}, {x}])  {x}.abs()  {x}.cos()  {x}.log_softmax(0)
    {x}.amax(0)  {x}.max()  {x}.max(0).values  {x}.clamp(min=0.3)  {x}.logsumexp(0)
    torch.where({x} > 0.4, {x}, {y})  torch.maximum({x}, {y} + 0.125)  ({x} ** 2 + 1).sqrt()
    {x}.masked_fill({x} > 0.4, 0)  {x}.repeat(*[1] * {x}.ndim, 2)  {x}.sort().values
    {x}.reshape(1, -1) @ {x}.reshape(-1, 1)  2 ** {x}  Square.apply({x})  Same.apply({x})
"""
WRITES = """
    {x}.mul_({y})  {x}.add_({y})  {x}.copy_({y})  {x}.sub_({y})  {x}.div_({y} ** 2 + 1)
    {x}.mul_(2)  {x}.add_(1)  {x}.zero_()  {x}.fill_(0.75)  {x}.neg_()  {x}.pow_(2)  {x}.sin_()
    {x}.tanh_()  {x}.exp_()  {x}.sigmoid_()  {x}.relu_()  {x}.clamp_(-0.3, 0.6)  {x}.data.mul_(0.5)
    {x}.masked_fill_({x} > 0.4, 0.25)  {x}.abs_()  {x}.index_add_(0, torch.tensor([0]), {x}[:1] * 2)
    Dirty.apply({x})  DirtyExp.apply({x})  {x}.detach().mul_(2)  {x}.square_()  {x}.clamp_min_(0.1)
    {x}.lerp_({y} * 1, 0.25)  {x}.addcmul_({y} * 1, {y} * 1)  {x}.sub_({y} * 1, alpha=2)
    F.leaky_relu({x}, inplace=True)  F.elu({x}, inplace=True)
"""
INDICES = "None  :, [0]  -2:  0  -1  1:  ...  ..., 0  ::2  [0]  [-1, 0]  ramp(*{x}.shape) > 0.8"
FLAGS = """
    {x}.retain_grad()  {x}.register_hook(lambda grad: None if grad is None else grad * 2)
    {x}.requires_grad_()  {x}.requires_grad_(False)  {x}.detach_()  {x}.grad = None
"""
HOOKS = """
    {x}.register_hook(hook('{x}'))  {x}.register_post_accumulate_grad_hook(hook('{x}.grad'))
    {x}.grad_fn.register_prehook(hook('before {x}'))  {x}.grad_fn.register_hook(hook('after {x}'))
    {x}.grad_fn.register_prehook(times(3))  {x}.grad_fn.register_hook(times(5))
"""
GRAD_WRITES = "{x}.grad.mul_(2)  {x}.grad.zero_()  {x}.grad = ramp(*{x}.shape)"
# With `inputs`, PyTorch runs the root's hooks even if it leads to none of them: hence `clone()`.
BACKWARDS = """
    {x}.backward(ramp(*{x}.shape), retain_graph=True)  {x}.sum().backward()
    ({x} * {y}).sum().backward(retain_graph=True)  {x}.backward(ramp(*{x}.shape))
    {x}.clone().backward(ramp(*{x}.shape), inputs=[{z}], retain_graph=True)
"""
# Squaring makes the second pass reach all of x's graph, however each derivative is written.
FIRST = "torch.autograd.grad(({x} * {x}).sum(), {z}, create_graph=True)[0]"
GRADIENTS = [
    "torch.autograd.grad({x}.sin().sum(), {z}, retain_graph=True, allow_unused=True)[0]",
    f"torch.autograd.grad({FIRST}.sin().sum(), {{z}}, retain_graph=True)[0]",
    f"{FIRST}.sin().sum().backward(retain_graph=True)",
]
QUESTIONS = ["{x}.is_leaf", "type({x}.grad_fn).__name__", "{x}.grad", "{x}.retains_grad"]


def one_of(templates):
    """Templates in a string are separated by two spaces or a line break."""
    if isinstance(templates, str):
        lines = templates.strip().splitlines()
        templates = [template for line in lines for template in line.strip().split("  ")]
    return st.sampled_from(templates)


AGE = st.integers(0, 7)  # picks a tensor, counting back from the newest
ANY_TENSOR = 7  # the age at which no tensor is preferred
MODES = st.sampled_from([""] * 9 + ["with torch.no_grad(): "] * 2 + ["with saving_copies(): "])


class Programs(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.twins = Twins()
        self.count = 0
        self.parted = False
        self.made_from = defaultdict(set)  # roughly; it only steers the choice of inputs

    def run(self, line, **details):
        if details.get("target") or re.search(r"x\d+ = ", line):
            first, *others = re.findall(r"\bx\d+", line)
            self.made_from[first].update(others, *(self.made_from[name] for name in others))
        try:
            return self.twins.run(Step(line, **details))
        except Parted as parted:
            self.parted = True
            raise AssertionError("\n" + shortest(self.twins, parted)) from None

    def new_name(self):
        self.count += 1
        return f"x{self.count - 1}"

    def pick(self, age, prefer=lambda name: True):
        """The name of a tensor: usually one that is preferred, so that most steps succeed."""
        names = list(self.twins.tensors())
        if age != ANY_TENSOR:
            names = [name for name in names if prefer(name)] or names
        return names[-1 - age % len(names)]

    def is_tracked(self, name):
        return self.twins.theirs[name].requires_grad

    def pick_target(self, age, mode):
        def is_writable(name):
            tensor = self.twins.theirs[name]
            base = tensor if tensor._base is None else tensor._base
            return "no_grad" in mode or not (base.is_leaf and base.requires_grad)

        return self.pick(age, is_writable)

    def partner(self, age, shape):
        """An expression that broadcasts to `shape`, and the tensor that it aliases, if any."""
        name = self.pick(age)
        if is_dead_end(self.twins.theirs[name]):
            return f"{name}.sum()", ""
        own = self.twins.theirs[name].shape
        fits = len(own) <= len(shape) and all(
            a in (1, b) for a, b in zip(own[::-1], shape[::-1], strict=False)
        )
        return (name, name) if fits else (f"{name}.sum()", "")

    def shape(self, name):
        return self.twins.theirs[name].shape

    def has_dims_for(self, template, name):
        """Bad dims are the op table's job, and a step that is wrong twice has two right errors."""
        try:
            eval(template.format(x="x", y="x"), self.twins.theirs | {"x": self.stand_in(name)})
        except (IndexError, RuntimeError):
            return False
        return True

    def stand_in(self, name):
        return self.twins.theirs["ramp"](*self.shape(name))

    @initialize(shape=one_of(SHAPES), second=one_of(NEW))
    def start(self, shape, second):
        self.new(shape, NEW[0])
        self.new(shape, second)

    @rule(shape=one_of(SHAPES), template=one_of(NEW))
    def new(self, shape, template):
        name = self.new_name()
        arguments = ", ".join(filter(None, [shape, f"start={self.count}"]))
        self.run(f"{name} = {template.format(arguments)}")

    @rule(age=AGE, template=one_of(VIEWS), mode=MODES)
    def view(self, age, template, mode):
        x = self.pick(age)
        if self.has_dims_for(template, x):
            self.run(f"{mode}{self.new_name()} = {template.format(x=x)}")

    @rule(age=AGE, template=one_of(PIECES), mode=MODES)
    def pieces(self, age, template, mode):
        x = self.pick(age, lambda name: self.shape(name))
        if self.has_dims_for(template, x) and 0 not in self.shape(x):
            first_two = f"({template.format(x=x)} * 2)[:2]"
            self.run(f"{mode}{self.new_name()}, {self.new_name()} = {first_two}")

    @rule(age=AGE, template=one_of(CUTS))
    def cut(self, age, template):
        self.run(f"{self.new_name()} = {template.format(x=self.pick(age))}")

    @rule(age=AGE, other=AGE, template=one_of(COMPUTATIONS), mode=MODES)
    def compute(self, age, other, template, mode):
        x = self.pick(age)
        y, _ = self.partner(other, self.shape(x))
        if self.has_dims_for(template, x):
            # Where no gradient can flow on, minigrad saves nothing and most of PyTorch's ops still
            # do, so only PyTorch would notice a later write. `*` and `+` are alike in both.
            if is_dead_end(self.twins.theirs[x]) and template not in ("{x} * {y}", "{x} + {y}"):
                x = f"({x} + 0)"
            self.run(f"{mode}{self.new_name()} = {template.format(x=x, y=y)}")
        self.start_over_if_huge()

    @rule(age=AGE, other=AGE, template=one_of(WRITES), mode=MODES)
    def write(self, age, other, template, mode):
        x = self.pick_target(age, mode)
        y, source = self.partner(other, self.shape(x))
        source = source if "({y})" in template else ""
        if self.has_dims_for(template, x):
            self.run(mode + template.format(x=x, y=y), target=x, source=source)
        self.start_over_if_huge()

    @rule(age=AGE, view=one_of(VIEWS), other=AGE, template=one_of(WRITES), mode=MODES)
    def write_through_new_view(self, age, view, other, template, mode):
        x = self.pick_target(age, mode)
        if self.has_dims_for(view, x):
            self.run(f"{self.new_name()} = {view.format(x=x)}")
        self.write(0, other, template, mode)

    @rule(
        age=AGE,
        other=AGE,
        index=one_of(INDICES),
        template=one_of("= {y}  = 0.25  += {y}  *= {y}"),
        mode=MODES,
    )
    def assign(self, age, other, index, template, mode):
        x = self.pick_target(age, mode)
        # In `x[...] += y`, PyTorch makes a view stale and takes it for a leaf within one line.
        if not self.has_dims_for(f"{{x}}[{index}]", x) or (index == "..." and template[0] != "="):
            return
        index = index.format(x=x)
        y, source = self.partner(other, eval(f"{x}.detach()[{index}].shape", self.twins.theirs))
        source = source if "{y}" in template else ""
        line = f"{mode}{x}[{index}] {template.format(y=y)}"
        self.run(line, target=x, index=index, source=source)
        self.start_over_if_huge()

    @rule(age=AGE, template=one_of(FLAGS))
    def set_flag(self, age, template):
        x = self.pick(age)
        self.run(template.format(x=x), flagged=x)

    @rule(age=AGE, template=one_of(HOOKS))
    def listen(self, age, template):
        x = self.pick(age, self.is_tracked)
        self.run(template.format(x=x), flagged=x)

    @rule(age=AGE, template=one_of(GRAD_WRITES))
    def write_to_grad(self, age, template):
        self.run(template.format(x=self.pick(age, self.is_tracked)))
        self.ask_gradients()  # no other may have changed

    @rule(age=AGE)
    def swap_data(self, age):
        """Only for a tensor with no views: theirs would be a history of memory they don't show."""
        x, bases = self.pick(age), [tensor._base for tensor in self.twins.tensors().values()]
        if self.twins.theirs[x]._base is None and all(self.twins.theirs[x] is not b for b in bases):
            self.run(f"{x}.data = {x}.data.cos()")

    @rule(age=AGE, other=AGE, wanted=AGE, template=one_of(BACKWARDS))
    def backward(self, age, other, wanted, template):
        self.differentiate(age, other, wanted, template)

    @rule(age=AGE, wanted=AGE, template=one_of(GRADIENTS))
    def gradient(self, age, wanted, template):
        self.differentiate(age, 0, wanted, template, is_question=True)

    def differentiate(self, age, other, wanted, template, **details):
        x = self.pick(age, self.is_tracked)
        z = self.pick(wanted, lambda z: self.is_tracked(z) and z in self.made_from[x] | {x})
        y, _ = self.partner(other, self.shape(x))
        if self.pass_backward(template.format(x=x, y=y, z=z), **details) and wanted % 2:
            self.ask_gradients()

    def pass_backward(self, line, **details):
        self.run("calls.clear()")
        if self.run(line, **details):
            return self.run("', '.join(calls)", is_question=True)
        # How far a pass gets before it fails is not promised, so forget what it left behind.
        if "retain_graph" in line:
            self.run("; ".join(f"{name}.grad = None" for name in self.twins.tensors()))
        else:
            self.start_over()
        return False

    def ask_gradients(self):
        for name in filter(self.is_tracked, self.twins.tensors()):
            self.run(f"{name}.grad", is_question=True)

    @rule(age=AGE, template=one_of(QUESTIONS))
    def ask(self, age, template):
        self.run(template.format(x=self.pick(age)), is_question=True)

    def start_over_if_huge(self):
        """Rounding errors in huge values would soon outgrow the tolerance."""
        tensors = self.twins.tensors().values()
        if any(np.abs(tensor.detach().numpy()).max(initial=0) > 1e3 for tensor in tensors):
            self.start_over()

    def start_over(self):
        self.run(f"del {', '.join(self.twins.tensors())}")
        self.start(SHAPES[0], NEW[1])

    def teardown(self):
        """Ask everything about every tensor, and send a gradient back from each."""
        if self.parted:
            return
        for name in self.twins.tensors():
            for template in QUESTIONS:
                self.run(template.format(x=name), is_question=True)
        for name in filter(self.is_tracked, self.twins.tensors()):
            if self.pass_backward(f"{name}.backward(ramp(*{name}.shape), retain_graph=True)"):
                self.ask_gradients()


def run_programs(count, machine=Programs):
    options = settings(
        max_examples=count,
        stateful_step_count=20,
        phases=[Phase.generate],  # `shortest` shrinks a program far sooner
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    seeded = seed(int(os.environ.get("MINIGRAD_SEED", "0")))(lambda: machine())
    run_state_machine_as_test(seeded, settings=options)


def test_random_programs_agree_with_pytorch():
    run_programs(int(os.environ.get("MINIGRAD_PROGRAMS", "200")))


def test_random_programs_notice_a_fault(monkeypatch):
    """Let `.data` share the version counter, as `detach()` does."""
    monkeypatch.setattr(minigrad.Tensor, "data", property(minigrad.Tensor.detach))
    with pytest.raises(AssertionError, match=r"\.data"):
        run_programs(300)
