import minigrad as torch
from minigrad.utils.checkpoint import checkpoint

SAVED = {
    "(2 * x + 1).sum()": 0,
    "x.sin().sin().sum()": 1,
    "(x.exp() * x.tanh()).sum()": 2,
    "((x + 1) * c).sum()": 0,
}


def joined(model, batches):
    return torch.cat([model(batch) for batch in batches])


def leaves_grad_mode_off(model, batches):
    torch.set_grad_enabled(False)
    return joined(model, batches)


def charges(scores, labels):
    return (scores - scores.gather(1, labels[:, None]) + 1).relu()


def still_loops_over_rows(scores, labels):
    return sum(row.sum() - 1 for row in charges(scores, labels))


def in_order(layers, x):
    for layer in layers:
        x = layer(x)
    return x


def in_segments_of(size):
    def run(layers, x):
        for start in range(0, len(layers), size):
            x = checkpoint(in_order, layers[start : start + size], x, use_reentrant=False)
        return x

    return run


def reruns_the_last_segment(layers, x):
    def segment(h):
        return in_order(layers[start : start + 8], h)

    start = 0
    while start + 8 < len(layers):
        x = checkpoint(segment, x, use_reentrant=False)
        start += 8
    return segment(x)


WRONG = {
    "15-predict-saved": [
        SAVED | {"(2 * x + 1).sum()": 2},
        SAVED | {"x.sin().sin().sum()": 2},
        SAVED | {"(x.exp() * x.tanh()).sum()": 4},
        SAVED | {"((x + 1) * c).sum()": 1},
    ],
    "15-predict-batches": [
        torch.no_grad()(lambda model, batches: joined(model.eval(), batches)),
        lambda model, batches: joined(model.eval(), batches),
        lambda model, batches: torch.cat([model(batch).detach() for batch in batches]),
        lambda model, batches: joined(model.requires_grad_(False), batches),
        leaves_grad_mode_off,
    ],
    "15-vectorise": [
        lambda scores, labels: charges(scores, labels).sum(),
        lambda scores, labels: charges(scores, labels).detach().sum() - len(labels),
        still_loops_over_rows,
    ],
    "15-segments": [
        in_order,
        in_segments_of(1),
        in_segments_of(32),
        reruns_the_last_segment,
        lambda layers, x: in_order(layers, x.detach()),
    ],
}

RIGHT = {
    "15-predict-batches": [torch.inference_mode()(joined)],
    "15-vectorise": [lambda scores, labels: charges(scores, labels).sum() - len(labels)],
    "15-segments": [in_segments_of(6), in_segments_of(11)],
}
