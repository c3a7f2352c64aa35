import minigrad as torch

SHAPES = {
    "t[1, 2:3]": (1, 6),
    "t[..., i]": (4, 5, 3),
    "t[i, i]": (3, 6),
    "t[i[:, None], i]": (3, 3, 6),
}


def totals(values, groups, count):
    return torch.zeros(count).scatter_add(0, groups, values)


def nan_for_empty_groups(values, groups, count):
    return totals(values, groups, count) / totals(torch.ones_like(values), groups, count)


def counts_repeats_once(values, groups, count):
    sums, sizes = torch.zeros(count), torch.zeros(count)
    sums[groups] += values
    sizes[groups] += 1
    return sums / sizes.clamp(min=1)


def means_by_mask(values, groups, count):
    members = (groups == torch.arange(count)[:, None]).float()
    return members @ values / members.sum(1).clamp(min=1)


WRONG = {
    "04-predict-shapes": [SHAPES | {"t[1, 2:3]": (6,)}, SHAPES | {"t[i, i]": (3, 3, 6)}],
    "04-predict-writes": [[11, 7, 3, 0, 15], [11, 2, 3, 4, 15], [21, 7, 3, 4, 15]],
    "04-first-negative": [
        lambda v: v[v < 0][0].zero_(),
        lambda v: v.masked_fill_(v < 0, 0),
        lambda v: v.masked_fill_(v == v[v < 0][0], 0),
        lambda v: v[v.argmin()].zero_(),
        lambda v: v[(v <= 0).nonzero()[0, 0]].zero_(),
        lambda v: v.scatter(0, (v < 0).nonzero()[0], 0),
    ],
    "04-last-words": [
        lambda x, lengths: x[:, -1],
        lambda x, lengths: x[:, lengths - 1],
        lambda x, lengths: x[torch.arange(len(x)), lengths],
        lambda x, lengths: x.gather(1, (lengths - 1)[:, None, None]).squeeze(1),
        lambda x, lengths: x[torch.arange(len(x)), lengths - 1].squeeze(),
    ],
    "04-group-means": [totals, nan_for_empty_groups, counts_repeats_once],
}

RIGHT = {
    "04-first-negative": [lambda v: v[int((v < 0).long().argmax())].zero_()],
    "04-last-words": [lambda x, lengths: x[torch.arange(x.shape[1]) == lengths[:, None] - 1]],
    "04-group-means": [means_by_mask],
}
