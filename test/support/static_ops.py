"""One valid, fully static instance of every TOSA op that computes a tensor."""

from dataclasses import dataclass

from support.ir import tensor_type

QUANTIZED = "!quant.uniform<i8:f32, 0.5:3>"


@dataclass(frozen=True)
class Tensor:
    """`shape` is None if unranked, and an extent is None if dynamic."""

    shape: tuple | None
    element: str

    def __str__(self):
        if self.shape is None:
            return f"tensor<*x{self.element}>"
        return tensor_type(self.shape, self.element)


@dataclass(frozen=True)
class StaticOp:
    """An operand is a Tensor, or the list of entries of a constant shape."""

    name: str
    operands: list
    results: list
    attributes: str = ""


def of(element):
    return lambda *shape: Tensor(shape, element)


def arrays(**lists):
    return ", ".join(f"{key} = array<i64: {str(values)[1:-1]}>" for key, values in lists.items())


def _elementwise():
    f, i, b = of("f32"), of("i32"), of("i1")
    unary = {
        f: "abs ceil cos erf exp floor identity log reciprocal rsqrt sigmoid sin tanh",
        i: "bitwise_not clz",
        b: "logical_not",
    }
    binary = {
        (f, f): "add maximum minimum pow sub",
        (f, b): "equal greater greater_equal",
        (i, i): "bitwise_and bitwise_or bitwise_xor intdiv logical_left_shift logical_right_shift",
        (b, b): "logical_and logical_or logical_xor",
    }
    for t, names in unary.items():
        for name in names.split():
            yield StaticOp(name, [t(2, 3)], [t(2, 3)])
    for (t, r), names in binary.items():
        for name in names.split():
            yield StaticOp(name, [t(2, 1, 4, 1), t(1, 3, 4, 1)], [r(2, 3, 4, 1)])
    yield StaticOp("arithmetic_right_shift", [i(2, 1), i(1, 3)], [i(2, 3)], "round = true")
    yield StaticOp("select", [b(2, 1, 1), f(1, 3, 1), f(1, 3, 4)], [f(2, 3, 4)])
    yield StaticOp("clamp", [f(2, 3)], [f(2, 3)], "min_val = 0.0 : f32, max_val = 6.0 : f32")
    for name, t in (("reduce_all", b), ("reduce_any", b), ("reduce_product", f)):
        yield StaticOp(name, [t(2, 3, 4)], [t(2, 1, 4)], "axis = 1 : i32")


def _any_type(t, zero_point, wide, accumulator):
    """Ops on floats and on quantized values; `wide` holds their sums."""
    i32, i8, zero = of("i32"), of("i8"), zero_point(1)
    zeros, acc = [zero, zero], f", acc_type = {accumulator}"
    yield StaticOp("add", [t(), t()], [t()])
    yield StaticOp("mul", [t(2, 1), t(1, 3), i8(1)], [t(2, 3)])
    yield StaticOp("negate", [t(2, 3), *zeros], [t(2, 3)])
    yield StaticOp("cast", [t(2, 3)], [i32(2, 3)])
    yield StaticOp("argmax", [t(2, 3, 4)], [i32(2, 4)], "axis = 1 : i32")
    yield StaticOp("argmax", [t(5)], [i32()], "axis = 0 : i32")
    for name in ("reduce_max", "reduce_min", "reduce_sum"):
        yield StaticOp(name, [t(2, 3, 4)], [t(2, 3, 1)], "axis = 2 : i32")

    pool = arrays(kernel=[3, 2], stride=[2, 3], pad=[1, 2, 0, 1])
    yield StaticOp("max_pool2d", [t(2, 8, 10, 3)], [t(2, 5, 4, 3)], pool)
    yield StaticOp("avg_pool2d", [t(2, 8, 10, 3), *zeros], [t(2, 5, 4, 3)], pool + acc)
    plane = arrays(pad=[1, 2, 0, 1], stride=[2, 3], dilation=[2, 1]) + acc
    volume = arrays(pad=[0, 1, 1, 2, 0, 1], stride=[1, 2, 3], dilation=[3, 2, 1]) + acc
    spread = arrays(out_pad=[1, -1, 0, 2], stride=[2, 3]) + acc
    for name, x, w, y, attributes in (
        ("conv2d", (2, 8, 10, 3), (6, 3, 2, 3), (2, 4, 4, 6), plane),
        ("depthwise_conv2d", (2, 8, 10, 3), (3, 2, 3, 2), (2, 4, 4, 6), plane),
        ("conv3d", (2, 7, 8, 13, 3), (6, 2, 3, 2, 3), (2, 5, 4, 5, 6), volume),
        ("transpose_conv2d", (2, 4, 5, 3), (6, 3, 2, 3), (2, 9, 16, 6), spread),
    ):
        for bias in (1, 6):
            yield StaticOp(name, [t(*x), t(*w), wide(bias), *zeros], [wide(*y)], attributes)
    yield StaticOp("matmul", [t(2, 3, 4), t(2, 4, 5), *zeros], [wide(2, 3, 5)])

    yield StaticOp("concat", [t(2, 3), t(2, 1), t(2, 5)], [t(2, 9)], "axis = 1 : i32")
    yield StaticOp("pad", [t(2, 3), [1, 2, 0, 4], t(1)], [t(5, 7)])
    yield StaticOp("reshape", [t(2, 6), [3, 4]], [t(3, 4)])
    yield StaticOp("reshape", [t(2, 6), [2, -1, 2]], [t(2, 3, 2)])
    yield StaticOp("reshape", [t(1, 1), []], [t()])
    yield StaticOp("reverse", [t(2, 3)], [t(2, 3)], "axis = 1 : i32")
    yield StaticOp("slice", [t(5, 7), [1, 2], [3, -1]], [t(3, 5)])
    yield StaticOp("tile", [t(2, 3), [3, 1]], [t(6, 3)])
    yield StaticOp("transpose", [t(2, 3, 4)], [t(4, 2, 3)], "perms = array<i32: 2, 0, 1>")
    yield StaticOp("gather", [t(2, 5, 3), i32(2, 4)], [t(2, 4, 3)])
    yield StaticOp("scatter", [t(2, 5, 3), i32(2, 4), t(2, 4, 3)], [t(2, 5, 3)])
    mode = "mode = #tosa.resize_mode<NEAREST_NEIGHBOR>"
    yield StaticOp("resize", [t(2, 4, 5, 3), [4, 2, 3, 1], [-1, 1], [1, 2]], [t(2, 8, 14, 3)], mode)


def _others():
    f, i32, i8 = of("f32"), of("i32"), of("i8")
    data, scale = of("f8E4M3FN"), of("f8E8M0FNU")
    yield StaticOp("table", [i8(2, 3), i8(256)], [i8(2, 3)])
    yield StaticOp("fft2d", [f(3, 4, 8)] * 2, [f(3, 4, 8)] * 2, "inverse = false")
    yield StaticOp("rfft2d", [f(3, 4, 8)], [f(3, 4, 5)] * 2)
    rounding = "rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>"
    yield StaticOp("apply_scale", [i32(2, 3), i32(2, 3), i8(2, 3)], [i32(2, 3)], rounding)
    for channels, per_channel in ((1, "false"), (3, "true")):
        flags = f"per_channel = {per_channel}, scale32 = true, {rounding}"
        yield StaticOp(
            "rescale",
            [i32(2, 3), i32(channels), i8(channels), i32(1), i8(1)],
            [i8(2, 3)],
            f"{flags}, input_unsigned = false, output_unsigned = false",
        )
    block = "block_size = #tosa.block_size<BLOCK_SIZE_32>"
    yield StaticOp("cast_from_block_scaled", [data(3, 64), scale(3, 2)], [f(3, 64)], block)
    yield StaticOp("cast_to_block_scaled", [f(3, 64)], [data(3, 64), scale(3, 2)], block)
    for batch in (1, 4):
        operands = [data(4, 3, 64), scale(4, 3, 2), data(batch, 5, 64), scale(batch, 5, 2)]
        yield StaticOp("matmul_t_block_scaled", operands, [f(4, 3, 5)], block)


STATIC_OPS = [
    *_elementwise(),
    *_any_type(of("f32"), of("f32"), of("f32"), "f32"),
    *_any_type(of(QUANTIZED), of("i8"), of("!quant.uniform<i32:f32, 0.25>"), "i32"),
    *_others(),
]
