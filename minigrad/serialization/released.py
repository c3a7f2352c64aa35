"""Released pickles: what `pickle.dump` wrote of the objects of minigrad 0.1. They always load.

Such a file names minigrad's insides, as they were then. Here is a stand-in for each of those, by
its last name. `models` finds the public classes, wherever they have moved.
"""

from functools import partial
from typing import IO, Any

import numpy as np

from minigrad._tensor import Size, Tensor
from minigrad.backend import device, dtype_of
from minigrad.nn.parameter import Parameter, UninitializedParameter
from minigrad.ops import from_numpy
from minigrad.ops.results import named_result
from minigrad.random import Generator
from minigrad.serialization import storages
from minigrad.serialization.allowed import get_safe_globals
from minigrad.serialization.files import Forbidden
from minigrad.serialization.rebuilding import Unfinished, as_kind, checked, plain, tensor
from minigrad.utils.data import DataLoader, default_collate


def is_among(file: IO[bytes], start: int) -> bool:
    """Whether a pickle names anything of minigrad's."""
    found = any(b"minigrad." in line for line in file)
    file.seek(start)
    return found


def stand_ins(map_location: Any) -> dict[str, Any]:
    def storage(state: dict[str, Any]) -> Tensor:
        cells = state["cells"]
        cells, saved_on = cells if isinstance(cells, tuple) else (cells, "cpu")
        return storages.place(from_numpy(cells), saved_on, map_location)

    def later(finish: Any) -> Any:
        return lambda *args: Unfinished(finish)

    return {
        "rebuild": _tensor,
        "Storage": later(storage),
        "array": lambda cells, *_: (cells, "cuda:0"),  # CuPy's
        "Size": Size,
        "dtype_of": dtype_of,
        "device": later(lambda state: device(state["type"], state["index"])),
        "_pair": lambda op, values, indices: named_result(op, values=values, indices=indices),
        "partial": later(_partial),
        "named_result": named_result,
        "Generator": later(_generator),
        "__randomstate_ctor": later(_twister),
        **dict.fromkeys(["Stream", "Worker", "MT19937", "__bit_generator_ctor"], later(plain)),
    }


# These may be named, but not called.
NAMES: dict[str, Any] = {k.__name__: k for k in (Tensor, Parameter, UninitializedParameter)}
NAMES["_collate"] = default_collate
# Where a stand-in's name may come from.
HOMES = ("minigrad.", "numpy.random.", "cupy.", "functools")


class Results(partial[Any]):
    """The fields of a named tuple, which wait for the name of its op."""


def _tensor(kind: type, storage: Tensor, layout: Any, requires_grad: bool) -> Tensor:
    shape, strides, offset = layout
    return as_kind(tensor(storage, offset, shape, strides, requires_grad), kind)


def _partial(state: Any) -> Any:
    function, args, keywords, _ = state
    if function is not named_result and partial not in get_safe_globals():
        raise Forbidden("it holds a functools.partial. Admit that with add_safe_globals([partial])")
    return (Results if function is named_result else partial)(function, *plain(args), **keywords)


def _twister(state: Any) -> np.random.RandomState:
    if not 0 <= state["state"]["pos"] <= 624:  # NumPy would trust it
        raise ValueError("a generator's position is out of range")
    twister = np.random.RandomState()
    twister.set_state(state)
    return twister


def _generator(state: dict[str, Any]) -> Generator:
    stream = checked(state["_stream"], dict)
    generator = Generator(state["device"]).manual_seed(stream["seed"])
    generator._stream.spare = stream["spare"]
    if "twister" in stream:
        generator._stream.twister = checked(stream["twister"], np.random.RandomState)
    return generator


def loader_state(state: dict[str, Any]) -> dict[str, Any]:
    """The first release's loader had no samplers, and the next kept its workers."""
    if "_shuffle" in state:
        order = {"shuffle": state.pop("_shuffle"), "sampler": state.pop("_sampler")}
        names = "dataset", "batch_size", "collate_fn", "drop_last", "generator"
        state |= vars(DataLoader(**order, **{name: state[name] for name in names}))
    state.pop("_workers", None)
    return {"multiprocessing_context": None, "_DataLoader__initialized": True} | state
