import minigrad as torch

WRONG = {
    "02-predict-layout": [
        {"shape": (2, 3), "strides": (1, 4), "offset": 1},
        {"shape": (2, 3), "strides": (3, 1), "offset": 13},
    ],
    "02-predict-views": [
        {
            "m[1:3].reshape(-1)": True,
            "m[:, :3].reshape(-1)": True,
            "m[:, ::3].reshape(-1)": True,
            "m.t().reshape(2, 3, 4)": True,
        },
        {
            "m[1:3].reshape(-1)": True,
            "m[:, :3].reshape(-1)": False,
            "m[:, ::3].reshape(-1)": False,
            "m.t().reshape(2, 3, 4)": False,
        },
    ],
    "02-split-heads": [
        lambda x, heads: x.view(heads, len(x), -1),
        lambda x, heads: x.view(len(x), -1, heads).permute(2, 0, 1),
        lambda x, heads: torch.stack(x.chunk(heads, dim=1)),
    ],
    "02-antidiagonal": [
        lambda m: m.flip(1).diagonal(),
        lambda m: m.as_strided((len(m),), (len(m) - 1,), len(m) - 1),
        lambda m: m.as_strided((len(m),), (m.stride(0) - 1,), m.storage_offset() + len(m) - 1),
    ],
}

RIGHT = {
    "02-split-heads": [lambda x, heads: x.reshape(len(x), heads, -1).permute(1, 0, 2)],
    "02-antidiagonal": [lambda m: m[0, -1].as_strided([len(m)], [m.stride(0) - m.stride(1)])],
}
