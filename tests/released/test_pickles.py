"""What the release pickled loads whole, and goes on working."""

import pickle
from pathlib import Path

import pytest

import minigrad as torch
from tests.released.make_fixtures import objects, step


@pytest.fixture
def pairs():
    """For each key, the object from the release's pickle and one made the same way today."""
    old = pickle.loads(Path(__file__).with_name("objects.pickle").read_bytes())
    return {key: (old[key], new) for key, new in objects().items()}


def test_tensors_keep_their_values_layout_and_kind(pairs):
    def facts(t):
        return type(t), t.tolist(), t.dtype, t.stride(), t.storage_offset(), t.requires_grad

    old, new = pairs["tensors"]
    assert list(map(facts, old)) == list(map(facts, new))


def test_sizes_dtypes_devices_pairs_and_generators(pairs):
    old, new = pairs["others"]
    assert repr(old) == repr(new) and list(map(type, old)) == list(map(type, new))
    assert torch.equal(*[torch.rand(3, generator=g) for g in pairs["generator"]])


def test_a_model_prints_runs_and_trains_as_a_new_one(pairs):
    def facts(model):
        torch.manual_seed(1)
        model.register_forward_hook(lambda module, args, output: output * 2)
        output = model(torch.rand(3, 1, 4, 4))
        output.sum().backward()
        model.load_state_dict(model.state_dict())
        return repr(model), output.tolist(), [p.grad.tolist() for p in model.parameters()]

    assert facts(pairs["model"][0]) == facts(pairs["model"][1])


def test_containers_embeddings_and_losses(pairs):
    def facts(parts):
        rows = parts["table"](torch.tensor([0, 3]))
        losses = [loss(rows, torch.full((2, 4), 0.25)).item() for loss in parts["losses"]]
        return repr(parts), list(parts.state_dict()), losses

    assert facts(pairs["parts"][0]) == facts(pairs["parts"][1])


def test_optimizers_go_on_from_their_state(pairs):
    for old, new in zip(*pairs["trained"], strict=True):
        step(*old)
        step(*new)
        assert type(old[1]) is type(new[1])
        torch.testing.assert_close(old[0].state_dict(), new[0].state_dict())
