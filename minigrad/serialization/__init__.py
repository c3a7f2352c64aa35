"""Saving and loading: checkpoints in PyTorch's format, read without running any code from them.

A checkpoint is a zip. Each block of memory is one member, and a pickle says how tensors view those
blocks and how they are nested. `saving` and `pickling` write one; `loading` and `unpickling` read
one, with only the names that `allowed` lists.
"""

from typing import TYPE_CHECKING

from minigrad._left_out import missing
from minigrad.serialization.files import File as File
from minigrad.serialization.format1 import DTYPES as DTYPES
from minigrad.serialization.format1 import INDEX as INDEX
from minigrad.serialization.format1 import MAPPINGS as MAPPINGS
from minigrad.serialization.format1 import SEQUENCES as SEQUENCES
from minigrad.serialization.format1 import VERSION as VERSION
from minigrad.serialization.loading import load
from minigrad.serialization.pickling import MAX_DEPTH as MAX_DEPTH
from minigrad.serialization.saving import save

__all__ = ["load", "save"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(__name__, name)
