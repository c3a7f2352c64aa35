"""Elementwise functions and operators, with their in-place and `out=` forms."""

from tests.optable.rows import Entry

__all__ = ["ENTRIES"]

EVERYWHERE = (
    "neg negative abs sign square exp exp2 expm1 sin cos atan sinh cosh tanh erf sigmoid relu "
    "floor ceil round trunc"
)
UNARY = f"{EVERYWHERE} reciprocal sqrt rsqrt log log2 log10 log1p tan asin acos logical_not"
ARITHMETIC = "add sub mul div true_divide remainder pow"
COMPARISONS = "eq ne lt le gt ge"
LOGICAL = "logical_and logical_or logical_xor"
BINARY = f"{ARITHMETIC} {COMPARISONS} {LOGICAL}"


def in_place(names):
    return " ".join(name + "_" for name in names.split())


UNARY_ENTRIES = [
    Entry(
        f"{UNARY} isnan isinf isfinite",
        works="""
            torch.$op({unit() | unit(0) | unit(2, 3) | rotated(unit(2, 3, 2))})
            {transposed | stepped | expanded}(unit(2, 3)).$op()
            torch.$op(input=unit(3))
        """,
        edges="""
            {DTYPE}(4).$op()
            {EXTREMES}.$op()
            f64([-3, -1, -1e-9, 0, 1e-9, 0.5, 1, 1.5, 6, 30]).$op()
            {i64([0, 1, 100]) | u8([0, 200]) | i8([-128, 127]) | i64(value=2)}.$op()
        """,
        refused="""
            torch.$op({2.0 | [1.0, 2.0] | np.ones(2)})
            f32(2).$op({f32(2) | unknown=1})
        """,
    ),
    Entry(EVERYWHERE, works="f32(3, 4).$op()"),
    Entry(
        UNARY.replace(" relu", ""),
        edges="""
            torch.$op(constant(unit(2, 3)), out=constant({f32(2, 3) | f32(0) | i64(2, 3)}))
            torch.$op(unit(2, 3), out={stepped(f32(2, 3)) | None})
            x = unit(3); torch.$op(x, out=x)
        """,
    ),
    Entry(
        in_place(UNARY.replace(" logical_not", "")),
        works="{unit() | unit(0) | unit(2, 3) | {transposed | stepped}(unit(2, 3))}.$op()",
    ),
    Entry(
        in_place(UNARY),
        edges="{{KIND}(4) | EXTREMES}.$op()",
        refused="expanded(unit(2, 3)).$op()",
    ),
    Entry("round round_", edges="f32([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5]).$op({ | decimals=0})"),
    Entry("round", edges="torch.round({f32(5) | f64([123.456, -0.05])}, decimals={1 | 3 | -1})"),
]

BINARY_ENTRIES = [
    Entry(
        f"{BINARY} maximum minimum",
        works="""
            torch.$op(unit(2, 3), {unit(2, 3) | unit(3) | unit(2, 1) | unit() | unit(2, 1, 1)})
            torch.$op({unit() | unit(1) | unit(0, 1)}, {unit() | unit(3)})
            {transposed | stepped | expanded}(unit(2, 3)).$op({unit(2, 3) | transposed(unit(2, 3))})
            unit(2, 3).$op(transposed(unit(2, 3)))
            unit(4).$op(rotated(unit(2, 3, 4)))
            torch.$op(constant(unit(3)), unit(3))
            torch.$op(unit(3), constant(unit(3)))
        """,
    ),
    Entry(
        f"{BINARY} floor_divide maximum minimum",
        edges="""
            maker = {DTYPE}; torch.$op(maker(4), maker(4))
            torch.$op({bools | i64 | f16}(4), {u8 | f32}(4))
            torch.$op({u8(4), i8(4) | i32(4), i64(4) | f32(4), f64(4) | f16(4), i64(4)})
            torch.$op({u8 | i32 | f32}(4), {i64(value=2) | f64(value=1.5)})
            torch.$op({f64 | i64}(value=2), {f16(4) | f32() | i8(4)})
            torch.$op({EXTREMES}, f32(value={-inf | -2 | 0 | 0.5 | inf | nan}))
            torch.$op(f32(value={-2 | 0 | 1 | inf}), {EXTREMES})
            torch.$op(i64([-7, -1, 0, 1, 7]), i64(value={-2 | 0 | 2}))
            x = unit(3); torch.$op(x, x)
            torch.$op(constant(unit(2, 3)), constant(unit(3)), out={bools(0) | {f64 | i64}(2, 3)})
            torch.$op(unit(2, 3), unit(3), out=transposed(f32(2, 3)))
            torch.$op({2 | 2.5}, {unit(3) | 3})
            torch.$op(unit(3), {2 | np.ones(3)})
        """,
        refused="""
            torch.$op(f32(2, 3), {f32(2) | f32(0) | [1.0, 2.0, 3.0] | 'text' | None})
            f32(3).$op({ | f32(3), unknown=1})
        """,
    ),
    Entry(f"{ARITHMETIC} {COMPARISONS}", works="unit(2, 3).$op({2 | -0.75 | np.float64(1.5)})"),
    Entry(
        f"{ARITHMETIC} {COMPARISONS} floor_divide",
        edges="""
            {KIND}(4).$op({True | 2 | 2.5})
            {f32 | i32}(4).$op({0 | -3 | np.float32(0.5) | np.int64(2) | np.bool_(True)})
            {u8 | i8}(4).$op({-1 | 300})
            {EXTREMES}.$op({0 | 1 | 2 | 0.5 | -1 | inf | nan})
            {i64 | f32}(2).$op(2 ** 70)
            f16([0.001, 1]).$op(100000.0)
            f32([0.1, 16777216]).$op({0.1 | 16777217})
        """,
    ),
    Entry(
        in_place(f"{ARITHMETIC} {COMPARISONS}"),
        works="""
            {unit(2, 3) | {transposed | stepped}(unit(2, 3))}.$op({unit(2, 3) | unit(3) | 0.75})
            {unit() | unit(0)}.$op(unit())
            constant(unit(3)).$op(unit(3))
        """,
    ),
    Entry(
        in_place(f"{BINARY} floor_divide"),
        edges="""
            {bools | u8 | i64 | f32}(4).$op({bools(4) | i32([1, 2, 3, 1]) | f64(4) | 2 | 2.5})
            x = unit(3); x.$op(x)
            x = unit(4); x[1:].$op(x[:-1])
            x = unit(4); x[:2].$op(x[2:])
            i64(3).$op(i64([1, 0, 1]))
        """,
        refused="""
            f32(3).$op({f32(2, 3) | f32(1, 3) | f32(2) | 'text'})
            f32().$op(f32(1))
            expanded(f32(2, 3)).$op(f32(3))
        """,
    ),
    Entry(
        "add sub add_ sub_",
        works="f32(2, 3).$op({f32(3) | 2}, alpha={2 | -0.5})",
        edges="{bools | i64}(3).$op({bools(3) | i64(3)}, alpha={2 | 0.5 | True})",
    ),
    Entry(
        "addcmul_ addcdiv_",
        works="{WRITABLE}.$op(f32(2, 3), {unit(3) | unit()}{ | , value=-0.5})",
        refused="f32(3).$op({f32(2, 3), f32(3) | f32(3), f32(2) | f32(3)})",
        composite=True,
    ),
    Entry(
        "lerp_",
        works="{WRITABLE}.lerp_({f32(2, 3) | f32(3)}, {0.25 | 0.9})",
        refused="f32(3).lerp_({f32(2, 3), 0.5 | f32(2), 0.5 | f32(3)})",
        composite=True,
    ),
    Entry("add", edges="torch.add({DTYPE}(3), {DTYPE}({3 | }))"),
    Entry("mul remainder maximum minimum", works="torch.$op(input=f32(3, 4), other=f32(4))"),
    Entry(
        "div div_",
        edges="""
            {f32(4) | i64([-7, -1, 0, 7])}.$op({-2 | 0 | i64(4) | f32(4)}, rounding_mode='floor')
            {f32(4) | i64([-7, -1, 0, 7])}.$op({-2 | 0 | i64(4) | f32(4)}, rounding_mode='trunc')
            i64([2 ** 62 + 1]).$op(3, rounding_mode={'floor' | 'trunc'})
            f32(4).$op(2, rounding_mode=None)
        """,
        refused="f32(4).$op(2, rounding_mode='up')",
    ),
    Entry(
        "floor_divide",
        edges="torch.floor_divide({ANY_SHAPE}, {0.3 | f32()})",
    ),
    Entry(
        "pow",
        works="""
            torch.pow(f32(2, 3), {0 | 1 | 2 | 3 | -1 | -2 | 2.0})
            torch.pow({2 | 0.5 | 1}, {f32() | MATRIX})
            torch.pow(unit(3), exponent=0.5)
        """,
        edges="""
            torch.pow({0 | -2 | 2 | 2.5}, {f32([-1, 0, 0.5, 2]) | i64([-1, 0, 3]) | bools(2)})
            torch.pow(f32([0, 0, 0, -2, 2]), f32([0, 1, 2, 2, 0]))
            torch.pow(f32([0, -2, 2]), {0 | 1 | 2 | 3})
        """,
    ),
    Entry("maximum minimum", edges="torch.$op(f32([1, 2, 3]), f32([1, 5, 3]))"),
]

SELECTING_ENTRIES = [
    Entry(
        "clamp clamp_",
        works="""
            {f32() | f32(0) | WRITABLE}.$op({-0.5, 1 | min=0 | max=0.5 | None, 1})
            f32(2, 3).$op({f32(3) | None}, unit(2, 1))
            f32(2, 3).$op(min=f32())
        """,
        edges="""
            {DTYPE}(4).$op({0, 2 | 0.5, 2.5})
            {EXTREMES}.$op({-1, 1 | min=0 | max=0 | 1, -1 | 1, 1 | nan, 1 | -inf, inf})
            f32([0, 1, 2, 3]).$op(f32([0, 2, 3, 1]), f32([1, 2, 1, 3]))
            {i64 | f32}(3).$op({f64(3) | f64() | i32(3)})
            f32(3).$op({f32(2, 3) | f32(3), 1.0})
            u8(3).$op({-1, 3 | 0, 300})
        """,
        refused="f32(3).$op({ | None, None | 'text' | f32(2)})",
    ),
    Entry(
        "clamp",
        works="torch.clamp(expanded(f32(2, 3)), min=-1, max=np.float64(1))",
        edges="torch.clamp(f32(3), 0, 1, out={f32(3) | f32(0)})",
    ),
    Entry(
        "where",
        works="""
            torch.where(bools(2, 3), {MATRIX | f32()}, {f32(2, 3) | f32(3) | 0.5})
            torch.where({bools() | bools(0, 1) | bools(2, 1, 1)}, f32(3), f32(1))
            torch.where(transposed(bools(2, 3)), {2 | f32(2, 3)}, f32(2, 3))
            f32(3).where(bools(3), {f32(3) | 2.0})
            torch.where(condition=bools(3), input=f32(3), other=constant(f32(3)))
        """,
        edges="""
            torch.where(bools(3), {KIND}(3), {i32(3) | f32(3) | f64() | 2 | 2.5})
            torch.where(bools(3).to(device), {True | 1 | 1.5}, {False | 0 | -inf})
            torch.where(bools([True, False]), f32([1, nan]), f32([inf, 2]))
            x = f32([-1, 0, 4]); torch.where(x > 0, x.sqrt(), x)
            torch.where({bools(2, 3) | f32([0, 2]) | bools()})
            torch.where(bools(3), f32(3), f32(3), out=f32(3))
        """,
        refused="""
            torch.where({f32(3) | i64(3) | bools(2) | True | [True]}, f32(3), f32(3))
            torch.where(bools(3), f32(3){ | , 'text' | , f32(2)})
        """,
    ),
    Entry(
        "equal allclose isclose",
        works="""
            x = {ANY_SHAPE}; torch.$op(x, {x | x + 1e-7 | x + 1})
            x = {DTYPE}(3); x.$op(x.clone())
        """,
        edges="""
            torch.$op(f32([1, 1]), {f32([1]) | f32([[1, 1]]) | f32(3) | f64([1, 1]) | i64([1, 1])})
            x = f32([{nan | inf}, 1]); torch.$op(x, x.clone())
            torch.$op(f32([inf]), f32([{-inf | 1}]))
        """,
        refused="torch.$op(f32(2), {NOT_TENSOR | 1.0})",
    ),
    Entry(
        "allclose isclose",
        works="""
            torch.$op(f32([1, 100]), f32([1.05, 105]), {rtol=0.1 | atol=0.1 | 0.048, 0 | 0.04, 0})
            torch.$op(i64([1, 100]), i64([2, 105]), atol={1 | 5})
        """,
        edges="torch.$op(f32([nan, 1]), f32([nan, 1]), equal_nan=True)",
        refused="torch.$op(f32(2), f32(2), {rtol | atol}=-1)",
    ),
]

OPERATOR_ENTRIES = [
    Entry(
        "+ - * / % ** == != < <= > >=",
        works="unit(2, 3) $op {unit(3) | 2 | 0.75 | np.float32(0.75)}",
    ),
    Entry(
        "+ - * / ** == != < <= > >=",
        works="{2 | 0.75 | np.float64(0.75)} $op {unit() | transposed(unit(2, 3))}",
    ),
    Entry(
        "+ - * / // % ** == != < <= > >=",
        edges="""
            {True | 3 | -2.5 | np.int64(3)} $op {bools | u8 | i32 | f16 | f32}(4)
            {bools | i64}(4) $op {i64(4) | 2 | 2.5}
            {0 | 1} $op {EXTREMES | i64([0, 1])}
            f32(2) $op {None | 'text' | [1.0, 2.0]}
            {None | [1.0, 2.0]} $op f32(2)
        """,
        refused="f32(2) $op f32(3)",
    ),
    Entry(
        "+ - * / ** == <",
        edges="""
            unit(2) $op np.array([1.0, 2.0])
            np.array([1.0, 2.0]) $op unit(2)
        """,
        host_only=True,
    ),
    Entry(
        "+= -= *= /= %= **=",
        works="x = {unit() | unit(2, 3) | stepped(unit(2, 3))}; x $op {unit() | 2 | 0.75}; x",
    ),
    Entry(
        "+= -= *= /= //= %= **=",
        edges="""
            x = {bools | i32 | f32}(3); x $op {True | 2 | 2.5 | u8(3) | f64(3)}; x
            x = 2; x $op unit(3); x
            x = unit(2, 3); x[{0 | :, 1: | [1, 0] | x > 0.5}] $op 0.75; x
        """,
        refused="x = f32(3); x $op {f32(2, 3) | None}; x",
    ),
    Entry(
        "& | ^ << >>",
        works="""
            {u8 | i32 | i64}(2, 3) $op {u8(3) | i64(value=1) | 2}
            2 $op {u8(3) | i64([0, 3])}
        """,
        edges="""
            {bools(4) | True} $op {bools(2, 4) | i64([1, 0, 2, 3])}
            bools(4) $op {False | 1}
        """,
        refused="{f32(3) $op f32(3) | i64(3) $op 1.5 | i64(3) $op i64(2) | i64(3) $op None}",
    ),
    Entry(
        "&= |= ^= <<= >>=",
        works="x = {u8 | i64}(2, 3); x $op {u8(3) | 1}; x",
        edges="x = bools(4); x $op {bools(4) | True | u8(4)}; x",
        refused="x = {f32(3) | i64(1)}; x $op u8(3); x",
    ),
    Entry("-x +x abs(x) ~x", edges="x = {{DTYPE}(3) | f32() | MATRIX}; $op"),
]

ENTRIES = UNARY_ENTRIES + BINARY_ENTRIES + SELECTING_ENTRIES + OPERATOR_ENTRIES
