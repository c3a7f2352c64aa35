"""Shape ops that are built from the simpler ones, and the rarer ways to make a tensor."""

from tests.optable.rows import Entry

ENTRIES = [
    Entry(
        "reshape_as", works="{MATRIX}.reshape_as(constant(f32(3, 2)))", refused="f32(3).$op(f32(2))"
    ),
    Entry("ravel", works="torch.ravel({MATRIX | f32() | stepped(f32(3))})"),
    Entry("swapaxes", works="f32(2, 3, 4).swapaxes({0, 2 | axis0=-1, axis1=1})"),
    Entry(
        "unflatten",
        works="{f32(2, 6) | transposed(f32(2, 6))}.unflatten({1, (2, 3) | -1, (-1, 2)})",
        refused="f32(2, 6).unflatten({1, (4, 2) | 1, (-1, -1) | 2, (6,) | 1, ()})",
    ),
    Entry("tile", works="{f32(2, 3).tile({2 | 2, 1 | (2, 1, 2)}) | torch.tile(f32(2), (2,))}"),
    Entry(
        "repeat_interleave",
        works="{MATRIX}.repeat_interleave({2 | 1, 0 | 2, -1 | i64([1, 0, 2]), 1 | i64([2]), 0})",
        edges="{torch.repeat_interleave(i64([1, 0, 2])) | f32(2).repeat_interleave(0)}",
        refused="f32(3).repeat_interleave({-1 | i64([1, 2]) | 2, output_size=5 | 2, 1})",
    ),
    Entry(
        "meshgrid",
        works="torch.meshgrid(f32(2), f32(3){ | , f32()}{ | , indexing={'ij' | 'xy'}})",
        edges="torch.meshgrid({[i64(2), i64(3)] | i64(2)}, indexing='xy')",
        refused="torch.meshgrid({f32(2), i64(2) | f32(2, 2) | f32(2), indexing='ji'})",
    ),
    Entry(
        "unfold",
        works="{MATRIX | f32(2, 7)}.unfold({1, 2, 1 | -1, 2, 2 | 0, 1, 1})",
        edges="f32().unfold(0, 1, 1)",
        refused="f32(3).unfold({0, 4, 1 | 0, 2, 0 | 1, 2, 1})",
    ),
    Entry("concat concatenate", works="torch.$op([f32(2, 3), f32(2, 1)], {dim | axis}=1)"),
    Entry(
        "hstack vstack",
        works="torch.$op({[f32(3), f32(3)] | (f32(2, 3), f32(2, 3)) | [f32(), f32(1)]})",
        refused="torch.$op({[f32(2, 3), f32(3, 2)] | [] | f32(2, 2)})",
    ),
    Entry(
        "diag_embed",
        works="{f32(3) | MATRIX}.diag_embed({ | 1 | -2, 0, 1 | 1, -1, 0})",
        refused="{f32().diag_embed() | f32(3).diag_embed(0, 1, 1)}",
    ),
    Entry(
        "take_along_dim",
        works="f32(2, 3).take_along_dim({i64([[2], [0]]), 1 | i64([[1, 0]]), 1 | i64([5, 0])})",
        refused="f32(2, 3).take_along_dim({i64([0]), 1 | i32([[0]]), 1 | i64([[3]]), 1})",
    ),
    Entry(
        "logspace",
        edges="torch.logspace({0, 2, 5 | -1, 1, 3, 2 | 0, 1, 1 | 0, 2, 3, dtype=torch.float64})",
    ),
    Entry(
        "range",
        edges="torch.range({1, 4 | 0, 1, 0.25 | 3, 0, -1 | 0, 3, dtype=torch.int64})",
        refused="torch.range({0, 3, 0 | 3, 0})",
        host_only=True,
    ),
    Entry(
        "zeros ones",
        edges="torch.$op(2, 3, {out=constant({f64(2, 3) | i64(0)}) | pin_memory=False})",
        refused="torch.$op(2, out=i64(2), dtype=torch.float32)",
    ),
    Entry("arange eye", edges="torch.$op(3, out={i64(0) | constant(f64(0))})"),
    Entry("linspace", edges="torch.linspace(0, 1, 3, out=constant(f64(3)))"),
    Entry("full", edges="torch.full((2,), 7, out=constant(f32(2)))"),
    Entry("new_tensor", edges="{f64 | i32}(2).new_tensor([1.5, 2]{ | , dtype=torch.float32})"),
    Entry(
        "new_empty", edges="x = f64(2).new_empty({2, 3 | (2,), dtype=torch.int8}); x.shape, x.dtype"
    ),
    Entry(
        "new",
        edges="""
            {f64 | i32}(2).new({[1, 2] | [[3]] | })
            f64(2).new({2, 3 | torch.Size([2])}).zero_()
            i64(2).new(i64(3))
        """,
        refused="f32(2).new({i64(2) | 'text'})",
    ),
    Entry("byte char short", edges="{i64([1, 100]) | f32([0.5, 3.9]) | bools(2)}.$op()"),
    Entry("ndimension", edges="f32({ | 2, 3}).ndimension()"),
    Entry("is_floating_point", edges="torch.is_floating_point({KIND}(2))"),
    Entry(
        "iinfo",
        edges="repr(torch.iinfo(torch.{uint8 | int32 | int64}))",
        refused="torch.iinfo(torch.float32)",
    ),
    Entry(
        "type",
        works="f32(3).type(torch.float64)",
        edges="""
            {DTYPE}(2).type()
            f32(3).type({torch.LongTensor | 'torch.DoubleTensor' | torch.Tensor | torch.bool})
        """,
        refused="f32(3).type({'text' | 3})",
        host_only=True,
    ),
    Entry(
        "DoubleTensor HalfTensor IntTensor ShortTensor CharTensor ByteTensor BoolTensor",
        edges="""
            torch.$op([[1, 0], [1, 1]])
            repr(torch.$op), isinstance(f64(2), torch.$op), torch.$op(2, 3).shape
        """,
        host_only=True,
    ),
]
