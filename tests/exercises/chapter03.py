BROADCASTS = {
    "(4, 1, 3) + (2, 1)": (4, 2, 3),
    "(4, 3) + (4,)": None,
    "(4,) + (4, 1)": (4, 4),
    "(2, 4) + (2, 2)": None,
}
SHAPES = {
    "t.sum(dim=1)": (2, 3),
    "t.amax(dim=-1, keepdim=True)": (2, 5, 1),
    "stack([t, t], dim=2)": (2, 5, 2, 3),
    "t.chunk(4, dim=1)[-1]": (2, 1, 3),
}


WRONG = {
    "03-predict-broadcast": [
        BROADCASTS | {"(4, 1, 3) + (2, 1)": None},
        BROADCASTS | {"(4, 3) + (4,)": (4, 3)},
        BROADCASTS | {"(4,) + (4, 1)": (4, 1)},
        BROADCASTS | {"(2, 4) + (2, 2)": (2, 4)},
    ],
    "03-predict-shapes": [
        SHAPES | {"t.sum(dim=1)": (5,)},
        SHAPES | {"stack([t, t], dim=2)": (2, 5, 6)},
        SHAPES | {"t.chunk(4, dim=1)[-1]": (2, 2, 3)},
    ],
    "03-errors": [
        lambda predicted, target: (predicted - target).abs(),
        lambda predicted, target: (predicted - target).abs().mean(dim=1),
        lambda predicted, target: (predicted - target[:, None]).abs(),
        lambda predicted, target: (predicted - target[:, None]).abs().squeeze(),
        lambda predicted, target: predicted.squeeze(1) - target,
    ],
    "03-centre-channels": [
        lambda images: images - images.mean(),
        lambda images: images - images.mean(dim=1, keepdim=True),
        lambda images: images - images.mean(dim=(2, 3), keepdim=True),
        lambda images: images - images.mean(dim=(0, 2, 3))[:, None],
        lambda images: images.sub_(images.mean(dim=(0, 2, 3), keepdim=True)),
    ],
    "03-distances": [
        lambda a, b: ((a - b) ** 2).sum(dim=1),
        lambda a, b: ((a - b[:, None]) ** 2).sum(dim=2),
        lambda a, b: (a[:, None] - b).sum(dim=2) ** 2,
        lambda a, b: ((a[:, None] - b) ** 2).sum(dim=2).sqrt(),
        lambda a, b: ((a[:, None] - b) ** 2).sum(dim=2, keepdim=True).squeeze(),
    ],
}

RIGHT = {
    "03-errors": [lambda predicted, target: (predicted - target[:, None]).abs().flatten()],
    "03-centre-channels": [lambda images: images - images.mean(dim=(0, 2, 3))[:, None, None]],
    "03-distances": [lambda a, b: (a * a).sum(1)[:, None] - 2 * a @ b.T + (b * b).sum(1)],
}
