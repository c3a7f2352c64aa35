"""Parameters as a vector: for methods that treat a whole model as one point."""

from collections.abc import Iterable

from minigrad._tensor import Tensor
from minigrad.ops import cat
from minigrad.ops.arguments import check_tensor
from minigrad.ops.spellings import public


@public
def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """Flatten the parameters and join them."""
    return cat([parameter.reshape(-1) for parameter in parameters])


@public
def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Make each parameter's `.data` its part of `vec`. They share memory from then on."""
    check_tensor(vec, "vec")
    start = 0
    for parameter in parameters:
        parameter.data = vec[start : start + parameter.numel()].view_as(parameter).data
        start += parameter.numel()
