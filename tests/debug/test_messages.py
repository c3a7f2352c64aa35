"""The engine's errors quote the reader's own lines, say what to do, and name a chapter."""

import subprocess
import sys

import pytest

import minigrad as torch
from tests.notebooks import ROOT


def leaf():
    return torch.tensor([1.0, 2.0, 3.0], requires_grad=True)


def message_of(call):
    with pytest.raises(RuntimeError) as error:
        call()
    return str(error.value)


def marks(message):
    """The comments at the ends of the quoted lines, in order."""
    return [line.rpartition("# ")[2] for line in message.splitlines() if ", line " in line]


class Exp(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        result = x.exp()
        ctx.save_for_backward(result)
        return result

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[0]


class Increment(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        return x.add_(1)  # wrote

    @staticmethod
    def backward(ctx, grad):
        return grad


def plainly():
    y = leaf().exp()  # saved
    y += 1  # wrote
    return y


def through_a_view():
    y = leaf().exp()  # saved
    tail = y[1:]
    tail.mul_(2)  # wrote
    return y


def by_assignment():
    y = leaf().exp()  # saved
    y[0] = 0.0  # wrote
    return y


def through_detach():
    y = leaf().exp()  # saved
    y.detach().zero_()  # wrote
    return y


def with_out():
    data = torch.ones(3)
    y = leaf() * data  # saved
    torch.add(data, 1, out=data)  # wrote
    return y


def saved_by_a_write_to_a_view():
    y = leaf() * 1
    y[:2].tanh_()  # saved
    y += 1  # wrote
    return y


def by_an_optimizer():
    w = leaf()
    optimizer = torch.optim.Adam([w])
    y = w * w  # saved
    w.grad = torch.ones(3)
    optimizer.step()  # wrote
    return y


def in_modules():
    model = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Tanh())
    relu = torch.nn.ReLU(inplace=True)
    y = model(leaf())  # saved
    return relu(y)  # wrote


def saved_by_a_function():
    y = Exp.apply(leaf())  # saved
    y += 1  # wrote
    return y


def written_by_a_function():
    y = leaf().exp()  # saved
    return Increment.apply(y)  # wrote


@pytest.mark.parametrize("create_graph", [False, True])
@pytest.mark.parametrize(
    "program",
    [
        plainly,
        through_a_view,
        by_assignment,
        through_detach,
        with_out,
        saved_by_a_write_to_a_view,
        by_an_optimizer,
        in_modules,
        saved_by_a_function,
        written_by_a_function,
    ],
)
@pytest.mark.filterwarnings("ignore:.*create_graph")
def test_the_in_place_error_quotes_both_lines(program, create_graph):
    message = message_of(lambda: program().sum().backward(create_graph=create_graph))
    assert "modified by an inplace operation" in message
    assert marks(message) == ["saved", "wrote"]
    assert "clone()" in message and "chapter 09" in message


def written_in_part(x):
    y = x + 1
    y[0] += 1
    return y


@pytest.mark.parametrize("op", [torch.exp, lambda x: x * 2, Exp.apply, written_in_part])
@pytest.mark.parametrize(
    "first_pass",
    [
        lambda y, x: y.backward(),  # freed
        lambda y, x: torch.autograd.backward([y]),  # freed
        lambda y, x: torch.autograd.grad(y, x),  # freed
    ],
)
def test_the_second_backward_error_quotes_the_first(op, first_pass):
    x = leaf()
    y = op(x).sum()
    y.backward(retain_graph=True)
    first_pass(y, x)
    message = message_of(y.backward)
    assert "a second time" in message and marks(message) == ["freed"]
    assert "detach()" in message and "retain_graph=True" in message and "chapter 08" in message


@pytest.mark.parametrize(
    ("write", "what"),
    [
        (lambda w: w.sub_(1), "change a leaf"),
        (lambda w: w.__setitem__(0, 1.0), "a view of a leaf"),
        (lambda w: w.view(3, 1).zero_(), "a view of a leaf"),
    ],
)
def test_the_leaf_error_says_what_to_do(write, what):
    message = message_of(lambda: write(leaf()))
    assert what in message and "torch.no_grad()" in message and "chapter 07" in message


def test_switching_off_a_non_leaf_says_what_to_do():
    message = message_of(lambda: (leaf() * 2).requires_grad_(False))
    assert "detach()" in message and "chapter 07" in message


def test_the_non_leaf_warning_points_at_the_reader():
    with pytest.warns(UserWarning, match=r"(?s)retain_grad\(\).*chapter 07") as caught:
        assert (leaf() * 2).grad is None
    assert [warning.filename for warning in caught] == [__file__]


def test_a_stale_piece_of_a_split_quotes_the_write():
    y = leaf() * 1
    piece = y.split(2)[0]
    y += 1  # wrote
    message = message_of(lambda: piece * 2)
    assert marks(message) == ["wrote"] and "chapter 09" in message


def test_code_without_source_still_gives_its_line_number():
    code = compile("y = x.exp()\ny += 1\ny.sum().backward()", "<typed>", "exec")
    message = message_of(lambda: exec(code, {"x": leaf()}))
    assert "<typed>, line 1\n" in message and "<typed>, line 2\n" in message


CELLS = [
    "import minigrad as torch\nx = torch.ones(2, requires_grad=True)\ny = x.exp()",
    "total = y.sum()\ny += 1",
    "total.backward()",
]


def test_in_a_script(tmp_path):
    script = tmp_path / "train.py"
    script.write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n" + "\n".join(CELLS), "utf-8"
    )
    stderr = subprocess.run([sys.executable, script], capture_output=True, text=True).stderr
    assert "train.py, line 4:  y = x.exp()\n" in stderr
    assert "train.py, line 6:  y += 1\n" in stderr


def test_in_a_jupyter_kernel(tmp_path, monkeypatch):
    pytest.importorskip("ipykernel")
    from jupyter_client.manager import run_kernel

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    cells = [*CELLS, "z = (x * x).sum()\nz.backward()", "z.backward()"]
    with run_kernel(kernel_name="python3") as kernel:
        replies = [kernel.execute_interactive(cell, timeout=60)["content"] for cell in cells]
    assert "In[1], line 3:  y = x.exp()\n" in replies[2]["evalue"]
    assert "In[2], line 2:  y += 1\n" in replies[2]["evalue"]
    assert "In[4], line 2:  z.backward()\n" in replies[4]["evalue"]


def carry_a_state(retain_graph):
    cell, state = torch.nn.Linear(2, 2), torch.ones(2)
    optimizer = torch.optim.SGD(cell.parameters())
    for _ in range(3):
        state = cell(cell(state)).tanh()
        state.sum().backward(retain_graph=retain_graph)
        optimizer.step()


@pytest.mark.parametrize("retain_graph", [False, True])
def test_a_carried_state_is_told_to_detach(retain_graph):
    message = message_of(lambda: carry_a_state(retain_graph))
    assert "hidden state" in message and "detach()" in message and "--diagnose" in message
    assert "move the" not in message and "GAN" not in message


@pytest.mark.parametrize("product", [torch.nn.functional.linear, lambda x, w: x @ w.t()])
def test_a_critic_that_steps_too_soon_is_not_told_to_clone(product):
    weight = torch.ones(1, 3, requires_grad=True)
    score = product(leaf()[None], weight).sum()
    score.backward(retain_graph=True)
    torch.optim.SGD([weight]).step()
    message = message_of(score.backward)
    assert "Run that forward pass again" in message and "hidden state" not in message
    assert "write to a clone()" not in message


def test_a_fake_that_is_not_detached_is_told_so():
    fake = leaf().exp()
    fake.sum().backward()
    message = message_of(fake.mean().backward)
    assert "give it a detach()" in message and "hidden state" not in message


def test_a_cut_loss_is_not_told_to_require_grad():
    message = message_of(leaf().detach().sum().backward)
    assert "would only hide this" in message and "--diagnose" in message


@pytest.mark.parametrize(
    ("name", "outcome"), [("bias", "loaded 1 of the model's 2 tensors"), ("b", "loaded nothing")]
)
def test_a_failed_load_says_how_much_it_loaded(name, outcome):
    layer = torch.nn.Linear(1, 1)
    assert outcome in message_of(lambda: layer.load_state_dict({name: torch.tensor([7.0])}))
    assert (layer.bias.item() == 7) == (name == "bias")
