"""Elementwise ops with several operands or options, and those that are another op's second name."""

from tests.optable.rows import Entry

ENTRIES = [
    # Older programs put the factor first.
    Entry("add_ sub_", works="(f32(3) * 1).$op(0.5, f32(3))", refused="f32(3).$op(f32(3), 2)"),
    Entry("addcmul_ addcdiv_", works="(f32(3) * 1).$op(0.5, f32(3), f32([1, 2, 4]))"),
    Entry("multiply divide subtract", works="torch.$op(unit(2, 3), {unit(3) | 2})"),
    Entry("multiply_ divide_ subtract_", works="unit(2, 3).$op({unit(3) | 2})"),
    Entry("clip clip_", works="f32(2, 3).$op({-1, 1 | max=0.5})"),
    Entry("sin_", works="torch.sin_(f32(3))"),
    Entry(
        "fmod fmod_ atan2 atan2_",
        works="{WRITABLE}.$op({unit(3) | unit() | unit(2, 3)})",
        edges="""
            {KIND}(4).$op({i64 | f32}(4))
            f32([0, 0, -1, 5, inf]).$op(f32([0, 1, 0, -2, 1]))
            f32(3).$op({2 | -0.75})
        """,
        refused="f32(2, 3).$op({f32(2) | 'text'})",
    ),
    Entry(
        "fmod remainder",
        edges="i64([2 ** 60 + 1, -(2 ** 60) - 1, 7, -7]).$op({3 | -3 | i64(value=2 ** 55)})",
        refused="i64(3).$op(0)",
    ),
    Entry(
        "clamp_min clamp_max clamp_min_ clamp_max_",
        works="{WRITABLE}.$op({0.25 | f32(3)})",
        edges="{EXTREMES | i64(4) | f16(4)}.$op({0 | 0.5})",
        refused="f32(3).$op({'text' | })",
    ),
    Entry(
        "nan_to_num nan_to_num_",
        works="{WRITABLE}.$op()",
        edges="{EXTREMES | f16([nan, inf]) | f64([-inf]) | i64(3)}.$op({ | 2.0, 3.0, -4.0 | None})",
    ),
    Entry(
        "bitwise_and bitwise_or bitwise_xor bitwise_and_ bitwise_or_ bitwise_xor_",
        edges="{bools | u8 | i64}(4).$op({bools(4) | i32(4) | 3 | True})",
        refused="f32(4).$op(i64(4))",
    ),
    Entry("bitwise_not bitwise_not_", edges="{bools | u8 | i64}(4).$op()", refused="f32(4).$op()"),
    Entry(
        "lerp lerp_",
        works="{WRITABLE}.$op({f32(3) | f32(2, 3)}, {0.25 | 0.75 | 1 | unit(3) | unit()})",
        edges="f16(3).$op(f16(3), 0.75)",
        refused="{f32(3).$op({f64(3) | f32(2) | 1.0}, 0.5) | i64(3).$op(i64(3), 0.5)}",
    ),
    Entry(
        "addcmul addcdiv addcmul_ addcdiv_",
        works="{WRITABLE}.$op(f32(3), unit(2, 1){ | , value=-0.5})",
        edges="{i64 | f16 | f64}(3).$op({i64 | f32}(3), {i64 | f32}(3), value=2)",
        refused="f32(3).$op(f32(3), {2.0 | f32(2)})",
    ),
]
