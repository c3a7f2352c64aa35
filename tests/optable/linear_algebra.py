"""Norms of matrices, distances, determinants, inverses, solving and singular values."""

from tests.optable.rows import Entry

# The signs of singular vectors are arbitrary, so the samples use them in ways that hide the sign.
ENTRIES = [
    Entry(
        "det inverse",
        works="{f32(1, 1) | f64(3, 3) | transposed(f64(3, 3)) | f64(2, 2, 2)}.$op()",
        edges="f32(0, 0).$op()",
        refused="{f32(2, 3) | f32(3) | i64(2, 2) | f16(2, 2)}.$op()",
    ),
    Entry(
        "matrix_power",
        works="{f64(2, 2) | f64(2, 3, 3)}.matrix_power({0 | 1 | 2 | 5})",
        edges="torch.linalg.matrix_power(i64([[1, 1], [1, 0]]), {0 | 10})",
        refused="{f32(2, 3).$op(2) | f32(3).$op(2) | f32(2, 2).$op(0.5)}",
        composite=True,
    ),
    Entry(
        "inverse",  # a negative power starts with one, and so waits for the GPU as it does
        works="f64(2, 3, 3).matrix_power(-2)",
        refused="i64(2, 2).matrix_power(-1)",
        composite=True,
    ),
    Entry("det", works="torch.linalg.det(f64(3, 3))", edges="f64([[1, 2], [2, 4]]).det() + 1"),
    Entry(
        "inverse",
        works="torch.linalg.inv(f64(3, 3))",
        refused="f32([[1, 2], [2, 4]]).inverse()",
    ),
    Entry(
        "linalg.solve",
        works="""
            torch.$op(f64(3, 3), {f64(3) | f64(3, 2) | f64(2, 3, 1)})
            torch.$op(f64(2, 3, 3), {f64(3) | f64(2, 3) | f64(3, 2)})
            torch.$op(f64(3, 3), f64(2, 3), left=False)
        """,
        refused="""
            torch.$op(f64(3, 3), {f64(2) | f32(3) | f64(2, 2)})
            torch.$op({f32([[1, 2], [2, 4]]) | f32(2, 3)}, f32(2))
        """,
    ),
    Entry(
        "svd",
        works="""
            {f64(3, 3) | f64(4, 2) | f64(2, 4) | f64(2, 3, 2)}.svd().S
            u, s, v = {f64(3, 3) | f64(4, 2) | f64(2, 4) | f64(2, 3, 2)}.svd(); u @ v.mT
            u, s, vh = torch.linalg.svd(f64({4, 2 | 2, 4}), full_matrices=False); (u * s) @ vh
            u, s, vh = torch.linalg.svd(f64({4, 2 | 2, 4})); u[:, :1] @ vh[:1]
        """,
        edges="""
            [x.shape for x in f32(4, 2).svd({ | some=False | compute_uv=False})]
            type(torch.{svd | linalg.svd}(f32(2, 2))).__name__
        """,
        refused="{f32(3) | i64(2, 2)}.svd()",
    ),
    Entry(
        "linalg.norm linalg.vector_norm",
        works="""
            torch.$op({f32(4) | MATRIX | f32(2, 3, 4)})
            torch.$op(f32(2, 3), {1 | 2 | 3 | inf}, dim={0 | -1}{ | , keepdim=True})
        """,
        refused="torch.$op({i64(3) | [1.0]})",
    ),
    Entry(
        "linalg.norm",
        works="""
            torch.$op(f64(3, 2), {'fro' | 'nuc' | 1 | -1 | 2 | -2 | inf | -inf})
            torch.$op(f64(2, 3, 4), {'fro' | 1 | 2}, dim={(0, 2) | (2, 1)}{ | , keepdim=True})
        """,
        refused="torch.$op({f32(2, 2), 3 | f32(3), 'fro' | f32(2, 2, 2), 1 | f32(2, 2), 'text'})",
        composite=True,
    ),
    Entry("dist", works="f32(2, 3).dist(f32(3){ | , 1 | , p=inf})", refused="f32(3).dist(f32(2))"),
    Entry(
        "cdist",
        works="""
            torch.cdist({f32(2, 3) | f32(2, 2, 3)}, f32(4, 3){ | , p=1 | , p=3})
            torch.cdist(f64(26, 2), f64(2, 2))
        """,
        edges="x = f32(2, 3); torch.cdist(x, x)",
        refused="torch.cdist({f32(3) | f32(2, 2) | i64(2, 3) | f64(2, 3)}, f32(4, 3))",
    ),
    Entry(
        "addmm",
        works="torch.addmm({f32(2) | f32(2, 2)}, f32(2, 3), f32(3, 2){ | , beta=0.5, alpha=2})",
        edges="f32([nan, 1]).addmm(f32(2, 3), f32(3, 2), beta=0)",
        refused="torch.addmm({f32(3) | f64(2)}, f32(2, 3), f32(3, 2))",
    ),
    Entry(
        "tensordot",
        works="""
            torch.tensordot(f32(2, 3, 4), f32(3, 4, 2){ | , dims=0 | , dims=([2, 0], [1, 2])})
            torch.tensordot(f32(3), f32(3), 1)
        """,
        refused="torch.tensordot(f32(2, 3), f32(2, 3), {1 | 3 | -1})",
        composite=True,
    ),
    Entry(
        "cross",
        works="{f32(3).cross(f32(3), 0) | torch.cross(f32(2, 3), f32({2 | 1}, 3), dim=-1)}",
        edges="torch.cross({f32(3, 3), f32(3, 3) | i64(3), i64(3)})",
        refused="torch.cross(f32(3), {f32(2) | f64(3)}, 0)",
    ),
    Entry(
        "trace",
        works="{MATRIX | f32(3, 3)}.trace()",
        edges="i32(2, 2).trace()",
        refused="f32(3).trace()",
    ),
]
