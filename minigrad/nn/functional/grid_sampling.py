"""Reading an image at any points: what rotates it, or warps it."""

from minigrad._tensor import Tensor
from minigrad.core import renamed
from minigrad.ops.arguments import check_floating, check_same_dtype, check_tensor
from minigrad.ops.spellings import tensor_op


@tensor_op
def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    """Read (batch, channels, height, width) images at the (batch, rows, columns, 2) points.

    A point is (x, y), each from -1 to 1. `mode` is "bilinear" or "nearest". Beyond the edge lie
    "zeros", or the "border" goes on.

    >>> image, middle = torch.tensor([[[[0.0, 4.0]]]]), torch.zeros(1, 1, 1, 2)
    >>> torch.nn.functional.grid_sample(image, middle, align_corners=False)
    tensor([[[[2.]]]])
    """
    check_tensor(grid, "the grid")
    check_floating(input, "grid_sample", NotImplementedError)
    check_same_dtype("grid_sample", input, grid)
    if mode not in ("bilinear", "nearest") or padding_mode not in ("zeros", "border"):
        raise NotImplementedError(f"minigrad leaves out grid_sample's {mode=}, {padding_mode=}.")
    if (input.ndim, grid.ndim) != (4, 4) or (len(grid), grid.shape[3]) != (len(input), 2):
        raise RuntimeError(
            "grid_sample needs (batch, channels, height, width) and a grid of (batch, rows, "
            f"columns, 2), but got {tuple(input.shape)} and {tuple(grid.shape)}."
        )
    channels, height, width = input.shape[1:]

    def neighbours(points: Tensor, size: int) -> list[tuple[Tensor, Tensor]]:
        """Along one axis, the pixels that each point draws on, and their weights."""
        step, start = ((size - 1) / 2, 0) if align_corners else (size / 2, -0.5)
        place = (points + 1) * step + start
        place = place.clamp(0, size - 1) if padding_mode == "border" else place
        low = place.round() if mode == "nearest" else place.floor()
        pairs = [(low, 1 - (place - low)), (low + 1, place - low)]
        return [
            (at.clamp(0, size - 1).long(), weight * ((at >= 0) & (at < size)))
            for at, weight in (pairs if mode == "bilinear" else [(low, 1 + 0 * place)])
        ]

    pixels, (xs, ys) = input.flatten(2), grid.flatten(1, 2).unsqueeze(1).unbind(-1)
    terms = [
        pixels.gather(2, (row * width + column).expand(-1, channels, -1)) * (down * across)
        for row, down in neighbours(ys, height)
        for column, across in neighbours(xs, width)
    ]
    result = sum(terms[1:], start=terms[0]).unflatten(2, grid.shape[1:3]).clone()
    return renamed(result, "GridSampler2DBackward0")
