"""The op table without PyTorch: calculus is the judge, and the CPU is the judge of a device."""

import numpy as np
import pytest

import minigrad as torch
from tests.optable import ROWS
from tests.optable.facts import changed_inputs, disagreements, observe
from tests.optable.run import Run, array

pytestmark = pytest.mark.filterwarnings("ignore:x.T is meant", "ignore:meshgrid", "ignore:range")

STEP = 1e-6


def dot(tensors, weights):
    pairs = zip(tensors, weights, strict=True)
    return sum(float((array(tensor) * array(weight)).sum()) for tensor, weight in pairs)


def along(direction, gradient):
    return 0.0 if gradient is None else float((array(gradient) * direction).sum())


def succeed(call, **options):
    run = Run(torch, call, wide=True, **options)
    if run.error is not None:
        raise run.error
    return run


def derivative_faults(call, device):
    """Check the derivatives of loss = sum(outputs * weights), moving one input at a time.

    The input moves along a fixed, uneven direction, so one pair of extra runs checks all of its
    elements. The second-order check does the same for bend = sum(gradients * other weights).
    """
    run = succeed(call, device=device, mode="reverse")
    outputs, leaves = run.outputs(), run.leaves()
    if not outputs or not leaves:
        return
    weights, other_weights = run.weights(outputs), run.weights(leaves, seed=300)
    gradients = run.gradients()
    recorded, second = run.second_gradients()

    def loss_and_bend(position, step):
        moved = succeed(call, device=device, mode="reverse", nudge=(position, step))
        bend = sum(map(along, map(array, other_weights), moved.gradients()))
        return np.array([dot(moved.outputs(), weights), bend])

    total = 0.0
    positions = [position for position, input in enumerate(run.inputs) if input.leaf is not None]
    for n, position in enumerate(positions):
        direction = run.maker.direction(position, leaves[n].shape)
        slope, curve = (loss_and_bend(position, STEP) - loss_and_bend(position, -STEP)) / (2 * STEP)
        yield from mismatch(f"gradient {n}", along(direction, gradients[n]), slope)
        yield from mismatch(f"recorded gradient {n}", along(direction, recorded[n]), slope)
        yield from mismatch(f"second gradient {n}", along(direction, second[n]), curve)
        total += along(direction, gradients[n])

    # The bend is linear in the weights, so its gradient for them must give it back.
    bend = dot(recorded, other_weights)
    yield from mismatch("gradient for the weights", dot(second[len(leaves) :], weights), bend)

    # In forward mode every input moves along its direction at once.
    with torch.autograd.forward_ad.dual_level():
        tangents = succeed(call, device=device, mode="forward").tangents()
        yield from mismatch("tangent", dot(tangents, weights), total)


def mismatch(what, actual, expected):
    if not abs(actual - expected) <= 1e-6 + 1e-5 * abs(expected):
        yield f"{what} is {actual:.8g}, not {expected:.8g}"


def report(faults):
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if row.works])
def test_derivatives_match_finite_differences(name, device):
    faults = []
    for call in ROWS[name].works:
        if device != "cpu" and call in ROWS[name].host_only:
            continue
        try:
            faults += [f"{call}: {fault}" for fault in derivative_faults(call, device)]
        except Exception as error:
            faults.append(f"{call}: {error!r}")
    report(faults)


@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if row.refused])
def test_bad_input_is_refused_and_changes_nothing(name, device):
    faults = []
    for call in ROWS[name].refused:
        run = Run(torch, call, device=device)
        if run.error is None:
            faults.append(f"{call}: raised nothing")
        elif changed_inputs(run):
            faults.append(f"{call}: raised, but changed an input")
    report(faults)


@pytest.mark.parametrize("name", ROWS)
def test_device_agrees_with_cpu(name, device):
    if device == "cpu":
        pytest.skip("needs a second device")
    faults = []
    for call in ROWS[name].calls:
        if call not in ROWS[name].host_only:
            on_cpu, on_device = (observe(torch, call, on, higher=False) for on in ("cpu", device))
            faults += [f"{d.kind}: {d}" for d in disagreements(call, on_cpu, on_device)]
    report(faults)
