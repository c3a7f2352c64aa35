"""Record what a release promised. Run it in a checkout of that release, with this folder's path:

    python make_fixtures.py path/to/tests/released

The fixtures here were made so at commit 18d384f, and never change.
"""

import importlib
import inspect
import json
import pickle
import pkgutil
import sys
import zipfile
from pathlib import Path

sys.path.insert(0, "")
import minigrad as torch
from minigrad import nn, optim


def parameters(obj):
    """A callable's parameters as `name kind` strings, with `=` where there is a default."""
    try:
        found = inspect.signature(obj).parameters.values()
    except (TypeError, ValueError):
        return None
    return [f"{p.name} {p.kind.name}{'' if p.default is p.empty else ' ='}" for p in found]


def names():
    paths = [module.name for module in pkgutil.walk_packages(torch.__path__, "minigrad.")]
    modules = [importlib.import_module(path) for path in ["minigrad", *paths] if "._" not in path]
    return {m.__name__: {n: parameters(getattr(m, n)) for n in m.__all__} for m in modules}


def objects():
    """What is pickled. The tests build the same again, and compare."""
    torch.manual_seed(0)
    grid = torch.arange(12.0).reshape(3, 4)
    tensors = [grid, grid.T, grid[1:, ::2], grid.half(), grid.long(), grid > 3, grid.sum()]
    tensors += [torch.ones(2, requires_grad=True), nn.Parameter(grid)]
    others = [grid.shape, torch.float64, torch.device("cpu"), grid.max(1)]
    image = [nn.Conv2d(1, 2, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Dropout()]
    rest = [nn.Linear(8, 4), nn.LayerNorm(4), nn.GELU(), nn.Tanh(), nn.Sigmoid(), nn.Identity()]
    losses = [nn.MSELoss(), nn.CrossEntropyLoss(torch.ones(4)), nn.BCEWithLogitsLoss()]
    parts = nn.ModuleDict({"table": nn.Embedding(5, 4, 0), "losses": nn.ModuleList(losses)})
    trained = []
    for kind in optim.SGD, optim.RMSprop, optim.Adam, optim.AdamW:
        layer = nn.Linear(2, 2)
        optimizer = kind(layer.parameters(), 0.1, **{"momentum": 0.9} if kind is optim.SGD else {})
        step(layer, optimizer)
        trained.append((layer, optimizer))
    return {
        "tensors": tensors,
        "others": others,
        "generator": torch.Generator().manual_seed(3),
        "model": nn.Sequential(*image, *rest),
        "parts": parts,
        "trained": trained,
    }


def step(layer, optimizer):
    optimizer.zero_grad()
    layer(torch.ones(2)).square().sum().backward()
    optimizer.step()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    lines = [f"{json.dumps(module)}: {json.dumps(found)}" for module, found in names().items()]
    (folder / "names.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    (folder / "objects.pickle").write_bytes(pickle.dumps(objects(), protocol=4))
    with zipfile.ZipFile(folder / "notebooks" / "tutorials.zip", "w", zipfile.ZIP_LZMA) as archive:
        for path in sorted(Path("tutorials").glob("*.ipynb")):
            archive.write(path, path.name)
