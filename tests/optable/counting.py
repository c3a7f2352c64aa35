"""Ops that count, and pairs of statistics."""

from tests.optable.rows import Entry

ENTRIES = [
    Entry("count_nonzero", edges="{TIES | NANS | bools(2, 3) | f32()}.$op({ | 0 | dim=(0,)})"),
    Entry(
        "unique",
        edges="""
            {constant(TIES) | constant(NANS) | i64(2, 4) | bools(4) | i64() | i64(0)}.unique()
            torch.unique(i64(3, 4), {return_counts | return_inverse}=True)
            i64([[1, 2], [0, 5], [1, 2]]).unique(True, True, True, dim={0 | 1})
            f32(3).unique()
        """,
    ),
    Entry(
        "bincount",
        edges="""
            {i64([0, 3, 3, 1]) | u8(4) | i64(0)}.bincount({ | minlength=8})
            i32([0, 3, 3]).bincount({constant(f32(3)) | constant(f64(3)) | i64(3)})
        """,
        refused="{{i64([-1]) | f32(3) | u8(2, 2)}.bincount() | u8(2).bincount(f32(3))}",
    ),
    Entry(
        "histogram",
        edges="""
            torch.histogram(constant({f32(20) | f64(4, 5) | f32([2, 2])}), {4 | 3, density=True})
            constant(f32(20)).histogram(4, range=(-1.0, 1.0), weight=constant(unit(20)))
            constant(f32([0, 1, 2, 2, 5])).histogram(constant(f32([0, 1, 2])))
        """,
        refused="{i64(3).histogram(2) | f32(3).histogram(0) | f32([nan]).histogram(2)}",
    ),
    Entry(
        "var_mean std_mean",
        works="torch.$op(f32(3, 4){ | , 1 | , dim=0, keepdim=True | , correction=0 | , False})",
        refused="torch.$op(i64(3))",
    ),
    Entry("std var", edges="{f32([1e20, -1e20]) | f16([300, -300, 100])}.detach().$op()"),
]
