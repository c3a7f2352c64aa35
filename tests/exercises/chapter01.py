import minigrad as torch


def centred_in_the_callers_array(array):
    x = torch.from_numpy(array).float()
    return x.sub_(x.mean())


def centred_out_of_place(array):
    x = torch.as_tensor(array).float()
    return x - x.mean()


WRONG = {
    "01-predict-sharing": [
        {"a": [11, 12], "b": [11, 12], "c": [1, 2]},
        {"a": [1, 2], "b": [1, 2], "c": [1, 2]},
    ],
    "01-predict-dtypes": [
        {
            "pixels + 1": torch.int64,
            "pixels / 255": torch.float64,
            "pixels + tensor(1)": torch.uint8,
            "pixels + tensor([1])": torch.int64,
        },
        {
            "pixels + 1": torch.uint8,
            "pixels / 255": torch.float32,
            "pixels + tensor(1)": torch.int64,
            "pixels + tensor([1])": torch.int64,
        },
    ],
    "01-centred": [
        lambda array: torch.tensor(array - array.mean(axis=0), dtype=torch.float32),
        centred_in_the_callers_array,
        lambda array: torch.tensor(array - array.mean()),
    ],
    "01-extremes": [
        lambda x: torch.tensor([x.min().item(), x.max().item()], dtype=x.dtype, requires_grad=True),
        lambda x: torch.stack([x.min(), x.max()]).float(),
    ],
}

RIGHT = {
    "01-centred": [centred_out_of_place],
    "01-extremes": [lambda x: torch.cat([-(-x).max().view(1), x.max().view(1)])],
}
