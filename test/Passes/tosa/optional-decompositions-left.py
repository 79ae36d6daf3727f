# RUN: %pytest %s
"""Which ops `--tosa-optional-decompositions` leaves, and that it then changes nothing."""

import pytest
from support.tools import rewright_opt

FLAG = "--tosa-optional-decompositions"
PER_TENSOR = "!quant.uniform<i8:f32, 0.5>"
PER_AXIS = "!quant.uniform<i8:f32:0, {0.5, 0.25}>"
I8 = {"zp": ("i8", "i8"), "acc": "i32"}
I16 = {"zp": ("i16", "i8"), "acc": "i48"}


def function(op, types, pad="0, 0, 0, 0", stride="1, 1", zp=("f32", "f32"), acc="f32", w=None):
    """`types` are those of the input, weight, bias and result; `w` makes the weight constant."""
    x_type, w_type, b_type, y_type = (f"tensor<{type_}>" for type_ in types)
    xz, wz = (f"tensor<1x{element}>" for element in zp)
    pad_name = "out_pad" if op == "transpose_conv2d" else "dilation = array<i64: 1, 1>, pad"
    return f"""
    func.func @f(%x: {x_type}, %w: {w_type}, %b: {b_type}, %xz: {xz}, %wz: {wz}) -> {y_type} {{
      {f'%c = "tosa.const"() <{{values = {w}}}> : () -> {w_type}' if w else ""}
      %y = tosa.{op} %x, {"%c" if w else "%w"}, %b, %xz, %wz
          {{acc_type = {acc}, {pad_name} = array<i64: {pad}>, stride = array<i64: {stride}>}}
          : ({x_type}, {w_type}, {b_type}, {xz}, {wz}) -> {y_type}
      return %y : {y_type}
    }}"""


def f32(shapes):
    return [f"{shape}xf32" for shape in shapes.split()]


def transposed(types, stride="2, 2", **options):
    return function("transpose_conv2d", types, stride=stride, **options)


def pointwise(name, types, **options):
    return {f"{op} {name}": function(op, types, **options) for op in ("conv2d", "depthwise_conv2d")}


QUANTIZED = [f"1x2x2x1x{PER_TENSOR}", f"2x2x2x1x{PER_AXIS}", "2xi32", "1x4x4x2xi32"]
LEFT = {
    **pointwise("unranked input", f32("* 1x1x1x1 1 *")),
    **pointwise("unranked weight", f32("1x2x2x1 * 1 *")),
    **pointwise("dynamic weight", f32("1x2x2x1 1x1x1x? 1 *")),
    **pointwise("larger kernel", f32("1x2x2x1 1x2x1x1 1 *")),
    **pointwise("stride", f32("1x3x3x1 1x1x1x1 1 1x2x2x1"), stride="2, 2"),
    **pointwise("channels differ", f32("1x2x2x3 1x1x1x1 1 *")),
    **pointwise("batches differ", f32("1x2x2x1 1x1x1x1 1 2x2x2x1")),
    **pointwise("bias too long", f32("1x2x2x1 1x1x1x1 3 *")),
    **pointwise("huge", f32("4294967296x4294967296x2x1 1x1x1x1 1 *")),
    **pointwise("huge pad", f32("1x1x1x1 1x1x1x1 1 *"), pad=f"{2**63 - 1}, 1, 0, 0"),
    **pointwise("i48", ["1x2x2x1xi16", "1x1x1x1xi8", "1xi48", "1x2x2x1xi48"], **I16),
    **pointwise("i4", ["1x2x2x1xi8", "1x1x1x1xi4", "1xi32", "*xi32"], zp=("i8", "i4"), acc="i32"),
    **pointwise(
        "accumulators beyond the level",
        ["1x32768x32767x1xf16", "1x1x1x1xf16", "1xf16", "*xf16"],
        zp=("f16", "f16"),
    ),
    "two dynamic extents": function("conv2d", f32("?x?x2x1 1x1x1x1 1 *")),
    "matmul per axis": function(
        "conv2d", [QUANTIZED[0], f"2x1x1x1x{PER_AXIS}", "2xi32", "*xi32"], **I8
    ),
    "transposed dynamic kernel": transposed(f32("1x2x2x1 1x?x3x1 1 *")),
    "transposed unranked kernel": transposed(f32("1x2x2x1 * 1 *"), stride="1, 1"),
    "transposed unranked input": transposed(f32("* 1x3x3x1 1 *")),
    "transposed dynamic bias": transposed(f32("1x2x2x1 2x3x3x1 ? *")),
    "transposed empty result": transposed(f32("1x1x1x1 1x3x3x1 1 *"), pad="-2, -2, 0, 0"),
    "transposed huge stride": transposed(f32("1x2x2x1 1x3x3x1 1 *"), stride=f"{2**62}, 1"),
    "transposed pad beyond the level": transposed(
        f32("1x2x2x1 1x3x3x1 1 *"), pad="8192, 0, 0, 0", stride="1, 1"
    ),
    "transposed i4": transposed(
        ["1x2x2x1xi8", "1x3x3x1xi4", "1xi32", "*xi32"], zp=("i8", "i4"), acc="i32"
    ),
    "transposed per axis at run time": transposed(QUANTIZED, **I8),
    "transposed infinite weight": transposed(
        f32("1x2x2x1 1x2x1x1 1 *"),
        stride="1, 1",
        w="dense<[[[[1.0]], [[0xFF800000]]]]> : tensor<1x2x1x1xf32>",
    ),
}
DECOMPOSED = {
    **pointwise("unranked result and bias", f32("1x2x2x1 1x1x1x1 * *")),
    **pointwise("encoding", [*f32("1x2x2x1 1x1x1x1 1"), '1x2x2x1xf32, "kept"']),
    "transposed unranked input": transposed(f32("* 1x3x3x1 * *"), stride="1, 1"),
    "transposed constant per axis": transposed(QUANTIZED, w="dense<3> : tensor<2x2x2x1xi8>", **I8),
    "transposed largest finite weight": transposed(
        f32("1x2x2x1 1x3x3x1 1 *"), w="dense<0x7F7FFFFF> : tensor<1x3x3x1xf32>"
    ),
    "transposed many phases": transposed(f32("1x2x2x1 1x199x199x1 1 *"), stride="100, 100"),
}


@pytest.mark.parametrize("name", LEFT)
def test_left(name):
    assert rewright_opt(LEFT[name], FLAG) == rewright_opt(LEFT[name])


@pytest.mark.parametrize("name", DECOMPOSED)
def test_decomposed(name):
    result = rewright_opt(DECOMPOSED[name], FLAG)
    assert ("tosa.transpose_conv2d" if "transposed" in name else "conv2d") not in result
    assert result.count("tosa.conv2d") <= 4
