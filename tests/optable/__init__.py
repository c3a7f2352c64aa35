"""One table of sample calls for every op. It imports neither minigrad nor PyTorch.

rows.py explains the notation and inputs.py the tensors. tests/parity/test_ops.py runs the table
against PyTorch; tests/ops/test_table.py checks it by finite differences and across devices.
"""

from tests.optable import (
    counting,
    creation,
    elementwise,
    indexing,
    linear_algebra,
    products,
    rearranging,
    reductions,
    shapes,
    tensor,
    updates,
)
from tests.optable.rows import collect

__all__ = ["ROWS"]

FAMILIES = (elementwise, reductions, products, shapes, indexing, creation, tensor)
FAMILIES += (updates, counting, linear_algebra, rearranging)
ROWS = collect(entry for family in FAMILIES for entry in family.ENTRIES)
