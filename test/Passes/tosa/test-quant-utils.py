# RUN: %pytest %s
"""The rescales that `--tosa-test-quant-utils` builds give the real results, rounded."""

import numpy as np
import pytest
from support import ir
from support.execute import execute
from support.reference import run_reference
from support.tools import rewright_opt

FLAG = "--tosa-test-quant-utils"


def conv(input_, weight_scales, result, bias, zero_point=0):
    """A 1x1 convolution of 64 pixels from 2 to 3 channels, with a constant bias."""
    axis = ":0" if isinstance(weight_scales, list) else ""
    scales = str(weight_scales).replace("[", "{").replace("]", "}")
    accumulator = "i48" if input_ == "i16" else "i32"
    x = f"tensor<1x8x8x2x!quant.uniform<{input_}:f32, 0.5:{zero_point}>>"
    w = f"tensor<3x1x1x2x!quant.uniform<i8:f32{axis}, {scales}>>"
    y = f"tensor<1x8x8x3x!quant.uniform<{result}>>"
    return f"""func.func @f(%x: {x}, %w: {w}) -> {y} {{
      %b = {ir.tosa_const(bias, accumulator)}
      %xz = {ir.tosa_const([zero_point], input_)}
      %wz = {ir.tosa_const([0], "i8")}
      %y = tosa.conv2d %x, %w, %b, %xz, %wz {{acc_type = {accumulator},
          dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}}
          : ({x}, {w}, tensor<3x{accumulator}>, tensor<1x{input_}>, tensor<1xi8>) -> {y}
      return %y : {y}
    }}"""


@pytest.mark.parametrize("weight_scales", [0.013, [0.013, 0.0007, 0.11]])
@pytest.mark.parametrize(
    ("element", "input_zp", "output_zp", "multiplier_bits"), [("i8", 7, -5, 32), ("i16", 0, 0, 16)]
)
def test_conv(weight_scales, element, input_zp, output_zp, multiplier_bits):
    random = np.random.default_rng(1)
    limits = np.iinfo(ir.DTYPES[element])
    x = random.integers(limits.min, limits.max, (1, 8, 8, 2))
    w, b = random.integers(-127, 128, (3, 1, 1, 2)), [100, -2000, 3]
    module = rewright_opt(
        conv(element, weight_scales, f"{element}:f32, 1.7:{output_zp}", b, input_zp), FLAG
    )
    [[y]] = run_reference(module, [("f", [x, w])])

    real = ((x - input_zp) @ w[:, 0, 0].T + b) * 0.5 * np.array(weight_scales) / 1.7
    # The rounding of the result, and that of a multiplier of at least 2^(bits - 2).
    bound = 0.5 + np.abs(real) * 2.0 ** (1 - multiplier_bits)
    assert np.all(np.abs(y - np.clip(real + output_zp, limits.min, limits.max)) <= bound)


@pytest.mark.parametrize("result", ["i8:f32, 1.0e-20", "u8:f32, 0.5:128", "i16:f32, 0.5:3"])
def test_conv_without_a_rescale_is_left(result):
    module = conv("i8", 0.5, result, [0, 0, 0])
    assert rewright_opt(module, FLAG) == rewright_opt(module)


@pytest.mark.parametrize(("input_zp", "output_zp"), [(0, 0), (128, 128), (255, 3), (17, 200)])
def test_unsigned_negate(input_zp, output_zp):
    type_ = "tensor<256x!quant.uniform<u8:f32, 0.5:128>>"
    module = f"""func.func @f(%x: {type_}) -> {type_} {{
      %xz = {ir.tosa_const([input_zp], "ui8")}
      %yz = {ir.tosa_const([output_zp], "ui8")}
      %y = tosa.negate %x, %xz, %yz : ({type_}, tensor<1xui8>, tensor<1xui8>) -> {type_}
      return %y : {type_}
    }}"""
    x = np.arange(256)
    [[y]] = execute(rewright_opt(module, FLAG), [("f", [x])])
    assert y.tolist() == np.clip(input_zp - x + output_zp, 0, 255).tolist()
