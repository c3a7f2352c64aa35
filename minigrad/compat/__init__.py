"""Running PyTorch's programs: making `import torch` give minigrad."""

from minigrad.compat.imports import install

__all__ = ["install"]
