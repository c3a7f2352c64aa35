"""Backends: the settings of libraries that PyTorch runs on. Setting them changes nothing here."""

from typing import TYPE_CHECKING

from minigrad._left_out import missing
from minigrad.backends import cuda, cudnn, mps

__all__ = ["cuda", "cudnn", "mps"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(__name__, name)
