import pytest

import minigrad as torch
from minigrad.debug import explain


@pytest.fixture
def w(device):
    return torch.tensor([1.0, 2.0, 3.0, 4.0], device=device, requires_grad=True)


def test_a_constant(device):
    x = torch.ones(2, device=device)
    assert "`x` is a leaf that does not require grad" in explain(x)
    assert "requires_grad_()" in explain(x)
    assert "this is torch.int64" in explain(x.long())


def test_a_parameter_before_and_after_backward(w):
    assert "`w` is a leaf that requires grad" in explain(w)
    assert "`w.grad` is None" in explain(w) and "No graph leads to it" in explain(w)
    loss = (w * w).sum()
    assert "A graph leads to it" in explain(w)
    loss.backward()
    assert "`w.grad` holds the sum" in explain(w) and "in place" not in explain(w)
    w.sum().backward()
    assert "changed in place once, last by `w.sum().backward()` (test_explain.py" in explain(w)
    w.grad.zero_()
    assert "all zeros" in explain(w)
    w.grad[1] = float("nan")
    assert "NaN or inf in 1 of 4 places" in explain(w)


def test_a_frozen_parameter_keeps_its_old_gradient(w):
    w.sum().backward()
    w.requires_grad_(False)
    assert "Backward will not change `w.grad`" in explain(w)


@pytest.mark.filterwarnings("error")
def test_an_intermediate_result(w):
    y = w * w
    assert "`y` is not a leaf: it was computed by `MulBackward0`, from the leaf `w`." in explain(y)
    assert "`y.grad` is None" in explain(y) and "call `retain_grad()`" in explain(y)
    y.retain_grad()
    assert "no gradient has arrived" in explain(y)
    y.sum().backward()
    assert "`y.grad` holds the sum" in explain(y)
    assert "`MulBackward0` was freed by `y.sum().backward()`" in explain(y)


def test_a_graph_is_called_freed_only_if_it_cannot_run_again(w):
    def through_a_view():
        y = w + 1
        y[0] += 1
        return y

    for y in w + 4, w * 2, w.exp(), through_a_view(), torch.cat([w, w]):
        y.sum().backward()
        said_freed = "cannot run again" in explain(y)
        try:
            y.sum().backward()
        except RuntimeError:
            assert said_freed, y
        else:
            assert not said_freed, y


def test_a_lost_leaf():
    w = torch.ones(2, 3, requires_grad=True).double()
    assert "`ToCopyBackward0`, from an unnamed leaf of shape (2, 3)" in explain(w)


def test_many_leaves_and_a_deep_graph():
    total = sum(torch.ones((), requires_grad=True) for _ in range(2000))
    assert "from 2000 unnamed leaves" in explain(total)


def test_views_that_autograd_cannot_follow(w):
    with torch.no_grad():
        head = w[:2]
    assert "no gradient will reach" in explain(head)
    y = w * 1
    piece = y.split(2)[0]
    y += 1
    assert "`piece` can no longer take part" in explain(piece)
    assert "Graph: broken" in explain(y, piece)


@pytest.mark.parametrize(
    ("make", "memory", "counter", "graph"),
    [
        (lambda x: x.clone(), "separate", "separate", "joined"),
        (lambda x: x[1:], "shared", "shared", "joined"),
        (lambda x: x.detach(), "shared", "shared", "cut"),
        (lambda x: x.data, "shared", "separate", "cut"),
        (lambda x: x.detach().clone().requires_grad_(), "separate", "separate", "separate"),
    ],
)
def test_what_two_tensors_share(w, make, memory, counter, graph):
    other = make(w)
    for text in explain(w, other), explain(other, w):
        lines = text.splitlines()
        assert lines[0].startswith(f"Memory: {memory}")
        assert lines[1].startswith(f"Version counter: {counter}")
        assert lines[2].startswith(f"Graph: {graph}")
        assert ("from `other` back to `w`" in text) == (graph == "joined")
        assert ("silently wrong" in text) == (memory != counter)


def test_interleaved_views_have_no_element_in_common(w):
    text = explain(even=w[::2], odd=w[1::2])
    assert "`even` and `odd` have no element in common" in text
    assert "Version counter: shared" in text and "two branches" in text and "leaf `w`" in text


def test_one_piece_of_a_split_is_not_the_origin_of_anothers_result(w):
    a, b = w.split(2)
    assert "joined" in explain(a, a * 2)
    assert "two branches" in explain(b, a * 2)


def test_two_tensors_on_one_numpy_array():
    a = torch.ones(3)
    text = explain(a, torch.from_numpy(a.numpy()[1:]))
    assert "Memory: shared" in text and "Version counter: separate" in text
    assert "Graph: none" in text


def test_a_tensor_with_no_name(w):
    assert "from the second back to `w`" in explain(w, w.clone())
    assert "`tensor.grad` is None" in explain(w.clone())


def test_one_tensor_twice(w):
    assert "one tensor" in explain(w, w)


def test_how_it_shows(w):
    text = explain(**{"<b>": w * 2})
    assert "`<b>` is not a leaf" in text and repr(text).split() == text.split()
    assert str(text) == repr(text)
    assert max(map(len, repr(text).splitlines())) <= 80
    assert "<code>&lt;b&gt;</code>" in text._repr_html_() and "<b>" not in text._repr_html_()


@pytest.mark.parametrize("args", [(), (1.0,), (torch.ones(1),) * 3, (torch.ones(1), None)])
def test_refuses_anything_else(args):
    with pytest.raises(TypeError, match="one tensor or two"):
        explain(*args)


def test_an_overwritten_tensor_is_reported_before_backward():
    y = torch.ones(2, requires_grad=True).exp()
    assert "damaged" not in explain(y)
    y += 1
    assert "`ExpBackward0` saved `result`, which was overwritten by `y += 1`" in explain(y)


def test_the_leaves_of_a_model():
    model = torch.nn.Linear(3, 2)
    y = model(torch.ones(3))
    assert ", from the leaves `model.bias` and `model.weight`." in explain(y)
    w = model.weight  # noqa: F841
    assert ", from the leaves `model.bias` and `w`." in explain(y)


def test_a_grad_that_is_none_is_told_how_to_ask():
    with pytest.raises(TypeError, match=r"explain\(w\) says why"):
        explain(torch.ones(1, requires_grad=True).grad)
