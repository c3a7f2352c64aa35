import copy
import pickle

import pytest

import minigrad as torch
from minigrad import nn


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(2, 2)
        self.second = nn.Linear(2, 2, bias=False)
        self.second.weight = self.first.weight
        self.register_buffer("count", torch.tensor(3))
        self.register_buffer("cache", torch.ones(2), persistent=False)

    def forward(self, x):
        return self.second(self.first(x))


def names(pairs):
    return [name for name, _ in pairs]


def test_a_parameter_is_a_leaf_alias_and_its_results_are_plain(device):
    source = torch.ones(2, device=device, requires_grad=True) * 2
    param = nn.Parameter(source)
    assert param.is_leaf and param.requires_grad and source.grad_fn is not None
    assert param.data_ptr() == source.data_ptr()
    assert {type(t) for t in (param * 2, param[0], param.detach(), param.data)} == {torch.Tensor}
    with pytest.raises(TypeError, match="list"):
        nn.Parameter([1.0])


def test_tied_weights_are_trained_once_and_saved_under_both_names():
    model = Tied()
    assert names(model.named_parameters()) == ["first.weight", "first.bias"]
    assert names(model.named_buffers()) == ["count", "cache"]
    assert list(model.state_dict()) == ["count", "first.weight", "first.bias", "second.weight"]


def test_an_attribute_lives_in_one_place():
    module = nn.Module()
    module.a, module.plain, module.hidden = 1, torch.ones(1), [nn.Linear(1, 1)]
    assert list(module.parameters()) == []
    module.a = nn.Tanh()
    module.a = param = nn.Parameter(torch.ones(1))
    assert module.a is param and list(module.children()) == [] and "a" in dir(module)
    module.a = None
    assert module.a is None and list(module.parameters()) == []
    del module.a, module.plain
    assert not hasattr(module, "a") and not hasattr(module, "plain")


def test_assigning_to_a_buffer_keeps_it_a_buffer():
    model = Tied()
    model.count = model.count + 1
    model.cache = torch.zeros(2)
    assert model.state_dict()["count"].item() == 4
    assert "cache" not in model.state_dict()


def test_forgetting_super_init_is_explained():
    class Hasty(nn.Module):
        def __init__(self):
            self.layer = nn.Tanh()

    with pytest.raises(AttributeError, match=r"super\(\).__init__\(\) in Hasty"):
        Hasty()


def test_to_keeps_the_leaves_their_ties_and_integer_buffers(device):
    model = Tied()
    weight = model.first.weight
    model(torch.ones(1, 2)).sum().backward()
    assert model.to(device, torch.float64) is model
    assert model.first.weight is weight is model.second.weight and weight.is_leaf
    tensors = [weight, weight.grad, model.cache, model.count]
    assert [t.dtype for t in tensors] == [torch.float64] * 3 + [torch.int64]
    assert {t.device.type for t in tensors} == {device}
    model.zero_grad()
    model(torch.ones(1, 2, dtype=torch.float64, device=device)).sum().backward()
    assert weight.grad.dtype == torch.float64


def test_state_dict_shares_memory_and_loading_copies(device):
    model, other = Tied().to(device), Tied()
    weight, state = model.first.weight, model.state_dict()
    version = weight._version
    assert repr(model.load_state_dict(other.state_dict())) == "<All keys matched successfully>"
    assert model.first.weight is weight and weight.is_leaf and weight._version > version
    assert state["first.weight"].tolist() == weight.tolist() == other.first.weight.tolist()
    assert weight.data_ptr() != other.first.weight.data_ptr()


def test_loading_names_every_problem():
    model = Tied()
    state = {"first.weight": torch.ones(1, 2), "count": 3, "extra": torch.ones(1)}
    with pytest.raises(RuntimeError) as caught:
        model.load_state_dict(state)
    for part in ["Missing", "first.bias", "Unexpected", "extra", "(1, 2) given", "not int"]:
        assert part in str(caught.value)
    missing, unexpected = model.load_state_dict({"extra": torch.ones(1)}, strict=False)
    assert (missing, unexpected) == (list(model.state_dict()), ["extra"])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_is_independent_and_keeps_its_ties(duplicate):
    model = Tied()
    twin = duplicate(model)
    assert type(twin.first.weight) is nn.Parameter and twin.first.weight is twin.second.weight
    assert twin.first.weight.tolist() == model.first.weight.tolist()
    assert twin.first.weight.data_ptr() != model.first.weight.data_ptr()


def test_forward_hooks_run_in_order_may_replace_and_can_be_removed():
    module, seen = nn.Identity(), []
    module.register_forward_hook(lambda m, args, output: output + 1)
    once = module.register_forward_hook(lambda m, args, output: once.remove())
    handle = module.register_forward_hook(lambda *call: seen.append(call))
    assert module(10) == 11
    handle.remove()
    assert module(20) == 21
    assert seen == [(module, (10,), 11)]


def test_eval_freezing_and_zero_grad_are_separate_things():
    model = Tied().eval()
    assert not any(module.training for module in model.modules())
    model(torch.ones(1, 2)).sum().backward()
    model.zero_grad(set_to_none=False)
    assert model.first.bias.grad.tolist() == [0, 0]
    model.zero_grad()
    assert model.first.bias.grad is None
    assert not model.train().requires_grad_(False)(torch.ones(1, 2)).requires_grad


@pytest.mark.filterwarnings("ignore:.*create_graph")
def test_zeroing_drops_a_gradients_history_and_accepts_a_view():
    layer = nn.Linear(1, 1)
    layer(torch.ones(1, 1)).square().backward(create_graph=True)
    flat = torch.ones(3)
    layer.bias.grad = flat[:1]
    layer.zero_grad(set_to_none=False)
    assert layer.weight.grad.item() == 0 and not layer.weight.grad.requires_grad
    assert flat.tolist() == [0, 1, 1]


def test_containers():
    a, b, c = nn.Tanh(), nn.ReLU(), nn.Linear(1, 1)
    for container in (nn.Sequential(a, a), nn.ModuleList([a, a])):
        container.append(c)[-2] = b
        assert list(container) == [a, b, c] and list(container[1:]) == [b, c]
        assert type(container[1:]) is type(container)
        assert names(container.named_parameters()) == ["2.weight", "2.bias"]
    table = nn.ModuleDict([("z", a), ("y", b)])
    table["x"] = c
    del table["y"]
    assert list(table.items()) == [("z", a), ("x", c)] and table.x is c and "z" in table


def test_printing():
    model = nn.ModuleDict({"blocks": nn.ModuleList([nn.Tanh(), nn.Tanh(), nn.Conv2d(1, 2, 3)])})
    assert repr(model).split("\n") == [
        "ModuleDict(",
        "  (blocks): ModuleList(",
        "    (0-1): 2 x Tanh()",
        "    (2): Conv2d(1, 2, kernel_size=(3, 3), stride=(1, 1))",
        "  )",
        ")",
    ]


def test_a_deep_copy_starts_without_gradients_and_keeps_its_ties():
    model = Tied()
    model(torch.ones(2)).sum().backward()
    twin = copy.deepcopy(model)
    assert [param.grad for param in twin.parameters()] == [None, None]
    assert twin.second.weight is twin.first.weight


def test_loading_does_not_go_through_an_overridden_state_dict():
    class Snapshots(nn.Linear):
        def state_dict(self):
            return copy.deepcopy(super().state_dict())

    layer = Snapshots(1, 1)
    layer.load_state_dict({"weight": torch.ones(1, 1), "bias": torch.ones(1)})
    assert layer(torch.ones(1)).item() == 2


def test_a_forgotten_super_init_is_named_at_the_first_call():
    class Forgetful(nn.Tanh):
        def __init__(self):
            pass

    with pytest.raises(AttributeError, match=r"Call super\(\).__init__"):
        Forgetful()(torch.ones(1))


def test_deleting_from_a_sequence_numbers_the_rest_afresh():
    model = nn.Sequential(nn.Tanh(), nn.Linear(1, 1, bias=False))
    del model[0]
    assert list(model.state_dict()) == ["0.weight"]


def test_an_option_may_be_set_later():
    layer = nn.Conv2d(1, 1, 2)
    layer.dilation = (2, 2)
    assert layer(torch.ones(1, 3, 3)).shape == (1, 1, 1)
