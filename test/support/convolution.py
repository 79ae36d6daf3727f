"""TOSA's 2-D convolutions as MLIR text and, from their definitions, in numpy."""

from dataclasses import dataclass

import numpy as np
from support import ir


@dataclass(frozen=True)
class Types:
    input: str
    weight: str
    accumulator: str
    output: str
    target: str  # What a module needs for them, as options of `--tosa-validate`.


F32 = Types("f32", "f32", "f32", "f32", "profile=pro_fp")
I8 = Types("i8", "i8", "i32", "i32", "profile=pro_int")
I16 = Types("i16", "i8", "i48", "i48", "profile=pro_int extensions=int16")
SMALL_FLOATS = [
    Types("f16", "f16", "f16", "f16", "profile=pro_fp"),
    Types("f16", "f16", "f32", "f16", "profile=pro_fp"),
    Types("bf16", "bf16", "f32", "bf16", "profile=pro_fp extensions=bf16"),
    Types("f8E4M3FN", "f8E4M3FN", "f16", "f16", "profile=pro_fp extensions=fp8e4m3"),
    Types("f8E5M2", "f8E5M2", "f16", "f16", "profile=pro_fp extensions=fp8e5m2"),
]


@dataclass
class Convolution:
    """One op. That of a `conv2d` or `depthwise_conv2d` has a 1x1 kernel and stride 1."""

    op: str
    types: Types
    x: np.ndarray
    w: np.ndarray
    b: np.ndarray
    pad: tuple = (0, 0, 0, 0)
    stride: tuple = (1, 1)
    zero_points: tuple = (0, 0)
    runtime_zero_points: bool = False
    dynamic_input: tuple = ()  # The axes whose extents the type hides.
    dynamic_output: tuple = ()

    def expected(self):
        x, w = self.x - self.zero_points[0], self.w - self.zero_points[1]
        if self.op == "transpose_conv2d":
            (sy, sx), (n, h, wd, _) = self.stride, x.shape
            y = np.zeros((n, (h - 1) * sy + w.shape[1], (wd - 1) * sx + w.shape[2], len(w)))
            for ky, kx in np.ndindex(w.shape[1:3]):
                y[:, ky::sy, kx::sx][:, :h, :wd] += np.einsum("nhwi,oi->nhwo", x, w[:, ky, kx])
        elif self.op == "conv2d":
            y = np.einsum("nhwi,oi->nhwo", x, w[:, 0, 0])
        else:
            y = (x[..., None] * w[0, 0]).reshape(*x.shape[:3], -1)
        top, bottom, left, right = self.pad
        y = np.pad(y, np.maximum([(0, 0), (top, bottom), (left, right), (0, 0)], 0))
        rows = slice(max(-top, 0), y.shape[1] + min(bottom, 0))
        columns = slice(max(-left, 0), y.shape[2] + min(right, 0))
        return y[:, rows, columns] + self.b

    def inputs(self):
        zero_points = [[zp] for zp in self.zero_points] if self.runtime_zero_points else []
        return [self.x, self.w, self.b, *zero_points]

    def function(self, name):
        def hide(shape, axes):
            return [None if axis in axes else extent for axis, extent in enumerate(shape)]

        types = self.types
        operands = {
            "%x": ir.tensor_type(hide(self.x.shape, self.dynamic_input), types.input),
            "%w": ir.tensor_type(self.w.shape, types.weight),
            "%b": ir.tensor_type(self.b.shape, types.output),
            "%xz": ir.tensor_type([1], types.input),
            "%wz": ir.tensor_type([1], types.weight),
        }
        result = ir.tensor_type(hide(self.expected().shape, self.dynamic_output), types.output)
        arguments = [f"{k}: {v}" for k, v in operands.items()][: len(self.inputs())]
        constants = f"""%xz = {ir.tosa_const(self.zero_points[:1], types.input)}
          %wz = {ir.tosa_const(self.zero_points[1:], types.weight)}"""
        pad = "out_pad" if self.op == "transpose_conv2d" else "dilation = array<i64: 2, 1>, pad"
        return f"""func.func @{name}({", ".join(arguments)}) -> {result} {{
          {"" if self.runtime_zero_points else constants}
          %y = tosa.{self.op} {", ".join(operands)} {{acc_type = {types.accumulator},
              {pad} = array<i64: {", ".join(map(str, self.pad))}>,
              stride = array<i64: {", ".join(map(str, self.stride))}>}}
              : ({", ".join(operands.values())}) -> {result}
          return %y : {result}
        }}\n"""


def random_convolution(random, op, types, **fields):
    """Floats hold small integers, so that every order of summation gives the same bits."""

    def draw(low, high, count):
        return tuple(random.integers(low, high, count, endpoint=True).tolist())

    def values(shape, element):
        limit = 2 if ir.is_float(element) else 2 ** (min(int(element[1:]), 16) - 1)
        return random.integers(-limit, limit, shape)

    batch, inputs, outputs = draw(1, 3, 3)
    size = draw(1, 4, 2)
    if op == "transpose_conv2d":
        kernel = draw(1, 5, 2)
        weight = (outputs, *kernel, inputs)
        stride = fields.setdefault("stride", draw(1, 4, 2))
        pad = []
        for extent, taps, step in zip(size, kernel, stride, strict=True):
            [before] = draw(1 - taps, 3, 1)
            pad += [before, *draw(max(1 - taps, 1 - (extent - 1) * step - taps - before), 3, 1)]
    else:
        weight = (outputs, 1, 1, inputs) if op == "conv2d" else (1, 1, inputs, outputs)
        outputs *= 1 if op == "conv2d" else inputs
        pad = draw(0, 2, 4) if random.random() < 0.5 else (0, 0, 0, 0)
    if types == I8 and random.random() < 0.8:
        fields.setdefault("zero_points", draw(-128, 127, 2))
    return Convolution(
        op,
        types,
        values((batch, *size, inputs), types.input),
        values(weight, types.weight),
        values(outputs if random.random() < 0.8 else 1, types.output),
        tuple(pad),
        **fields,
    )
