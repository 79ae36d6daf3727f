"""Image classifiers as the unoptimised TOSA of a simple front end, with random weights.

Weights are stored as frameworks store them, so each needs a transpose, and batch
normalisation is spelt out. With `erase_shapes`, the activations' extents are dynamic.

    python -m tools.bench.networks resnet50 [--erase-shapes] > resnet50.mlir

A suite takes `network_input("resnet50")`, which is bytecode.
"""

import argparse
import math
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tools.bench.compare import MLIR_OPT
from tools.bench.inputs import cached_input


def tensor_type(shape: Sequence[int | str], element: str = "f32") -> str:
    return "tensor<" + "".join(f"{extent}x" for extent in shape) + element + ">"


def integers(values: Sequence[int], element: str = "i64") -> str:
    return f"array<{element}: {', '.join(str(value) for value in values)}>"


@dataclass(frozen=True)
class Value:
    name: str
    type: str
    shape: Sequence[int]  # The true extents, whatever the type admits to.


class Builder:
    """Writes one function. Activations are NHWC."""

    def __init__(self, erase_shapes: bool = False, seed: int = 0) -> None:
        self.body: list[str] = []
        self.erase_shapes = erase_shapes
        self.random = np.random.default_rng(seed)
        self.zero = self.constant(np.zeros(1, np.float32))
        self.no_shift = self.constant(np.zeros(1, np.int8), "i8")

    def emit(
        self,
        op: str,
        operands: Sequence[Value],
        shape: Sequence[int],
        type_: str | None = None,
        **attributes: str,
    ) -> Value:
        result = Value(f"%v{len(self.body)}", type_ or tensor_type(shape), shape)
        names = ", ".join(operand.name for operand in operands)
        types = ", ".join(operand.type for operand in operands)
        fields = ", ".join(f"{key} = {text}" for key, text in attributes.items())
        self.body.append(
            f'{result.name} = "tosa.{op}"({names}) {{{fields}}} : ({types}) -> {result.type}'
        )
        return result

    def function(self, name: str, arguments: Sequence[Value], results: Sequence[Value]) -> str:
        parameters = ", ".join(f"{argument.name}: {argument.type}" for argument in arguments)
        names = ", ".join(result.name for result in results)
        types = ", ".join(result.type for result in results)
        header = f"func.func @{name}({parameters}) -> ({types}) {{"
        return "\n  ".join([header, *self.body, f"return {names} : {types}"]) + "\n}\n"

    def layer(
        self, op: str, operands: Sequence[Value], shape: Sequence[int], **attributes: str
    ) -> Value:
        """An op that gives an activation."""
        type_ = tensor_type("?" * len(shape) if self.erase_shapes else shape)
        return self.emit(op, operands, shape, type_, **attributes)

    def constant(self, data: NDArray[np.generic], element: str = "f32") -> Value:
        type_ = tensor_type(data.shape, element)
        values = f'dense<"0x{data.tobytes().hex()}"> : {type_}'
        return self.emit("const", [], data.shape, type_, values=values)

    def extents(self, values: Sequence[int]) -> Value:
        attribute = f"dense<{list(values)}> : {tensor_type([len(values)], 'index')}"
        return self.emit("const_shape", [], [], f"!tosa.shape<{len(values)}>", values=attribute)

    def reshape(self, x: Value, shape: Sequence[int]) -> Value:
        return self.emit("reshape", [x, self.extents(shape)], shape)

    def transpose(self, x: Value, perms: Sequence[int], *, is_activation: bool = False) -> Value:
        shape, attribute = [x.shape[axis] for axis in perms], integers(perms, "i32")
        if is_activation:
            return self.layer("transpose", [x], shape, perms=attribute)
        return self.emit("transpose", [x], shape, None, perms=attribute)

    def weights(self, shape: Sequence[int], fan_in: int, perms: Sequence[int]) -> Value:
        data = self.random.standard_normal(shape, np.float32) / np.float32(math.sqrt(fan_in))
        return self.transpose(self.constant(data), perms)

    def positive(self, *shape: int) -> Value:
        return self.constant(self.random.uniform(0.5, 1, shape).astype(np.float32))

    def window(
        self, x: Value, size: int, stride: int, pad: int
    ) -> tuple[Value, int, dict[str, str]]:
        """The input, output side and attributes of a window, which must end at the edge."""
        side = x.shape[1]
        steps, unread = divmod(side + 2 * pad - size, stride)
        if unread > pad:
            kept = [1, side + pad - unread, side + pad - unread, x.shape[3]]
            x = self.emit("slice", [x, self.extents([0] * 4), self.extents(kept)], kept)
        padding = integers([pad, max(pad - unread, 0)] * 2)
        return x, steps + 1, {"pad": padding, "stride": integers([stride] * 2)}

    def conv(self, x: Value, channels: int, size: int, stride: int = 1, bias: bool = True) -> Value:
        """Padded to keep the side at stride 1."""
        depth = x.shape[3]
        kernel = self.weights([channels, depth, size, size], depth * size * size, [0, 2, 3, 1])
        offsets = self.positive(channels) if bias else self.constant(np.zeros(channels, "f4"))
        x, side, geometry = self.window(x, size, stride, size // 2)
        operands = [x, kernel, offsets, self.zero, self.zero]
        geometry |= {"dilation": integers([1, 1]), "acc_type": "f32"}
        return self.layer("conv2d", operands, [1, side, side, channels], **geometry)

    def batch_norm(self, x: Value) -> Value:
        """x * s + (beta - mean * s), where s = gamma / sqrt(variance + epsilon)."""
        gamma, beta, mean, variance = (self.positive(x.shape[3]) for _ in range(4))
        epsilon = self.constant(np.full(1, 1e-5, np.float32))
        vector, row = gamma.shape, [1, 1, 1, x.shape[3]]
        root = self.emit("rsqrt", [self.emit("add", [variance, epsilon], vector)], vector)
        scale = self.emit("mul", [gamma, root, self.no_shift], vector)
        drift = self.emit("mul", [mean, scale, self.no_shift], vector)
        offset = self.emit("sub", [beta, drift], vector)
        x = self.layer("mul", [x, self.reshape(scale, row), self.no_shift], x.shape)
        return self.layer("add", [x, self.reshape(offset, row)], x.shape)

    def relu(self, x: Value) -> Value:
        return self.layer("clamp", [x], x.shape, min_val="0.0 : f32", max_val="0x7F800000 : f32")

    def max_pool(self, x: Value, size: int, pad: int = 0) -> Value:
        x, side, geometry = self.window(x, size, 2, pad)
        geometry["kernel"] = integers([size] * 2)
        return self.layer("max_pool2d", [x], [1, side, side, x.shape[3]], **geometry)

    def global_average(self, x: Value) -> Value:
        x, _, geometry = self.window(x, x.shape[1], 1, 0)
        geometry |= {"kernel": integers(x.shape[1:3]), "acc_type": "f32"}
        operands = [x, self.zero, self.zero]
        return self.layer("avg_pool2d", operands, [1, 1, 1, x.shape[3]], **geometry)

    def flatten(self, x: Value) -> Value:
        nchw = self.transpose(x, [0, 3, 1, 2], is_activation=True)
        return self.reshape(nchw, [1, 1, math.prod(x.shape)])

    def linear(self, x: Value, features: int) -> Value:
        matrix = self.weights([1, features, x.shape[2]], x.shape[2], [0, 2, 1])
        product = self.emit("matmul", [x, matrix, self.zero, self.zero], [1, 1, features])
        return self.emit("add", [product, self.positive(*product.shape)], product.shape)


def resnet50(b: Builder, x: Value) -> Value:
    def normed(x: Value, channels: int, size: int, stride: int = 1) -> Value:
        return b.batch_norm(b.conv(x, channels, size, stride, bias=False))

    x = b.max_pool(b.relu(normed(x, 64, 7, 2)), 3, pad=1)
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            y = b.relu(normed(b.relu(normed(x, width, 1)), width, 3, stride))
            y = normed(y, 4 * width, 1)
            shortcut = x if block else normed(x, 4 * width, 1, stride)
            x = b.relu(b.layer("add", [y, shortcut], y.shape))
    return b.linear(b.flatten(b.global_average(x)), 1000)


def vgg19(b: Builder, x: Value) -> Value:
    for width, layers in ((64, 2), (128, 2), (256, 4), (512, 4), (512, 4)):
        for _ in range(layers):
            x = b.relu(b.conv(x, width, 3))
        x = b.max_pool(x, 2)
    x = b.relu(b.linear(b.flatten(x), 4096))
    return b.linear(b.relu(b.linear(x, 4096)), 1000)


def squeezenet(b: Builder, x: Value) -> Value:
    x = b.relu(b.conv(x, 64, 3, 2))
    for widths in ((16, 16), (32, 32), (48, 48, 64, 64)):
        x = b.max_pool(x, 3)
        for width in widths:
            squeezed = b.relu(b.conv(x, width, 1))
            halves = [b.relu(b.conv(squeezed, 4 * width, size)) for size in (1, 3)]
            x = b.layer("concat", halves, [*x.shape[:3], 8 * width], axis="3 : i32")
    return b.flatten(b.global_average(b.relu(b.conv(x, 1000, 1))))


NETWORKS: dict[str, Callable[[Builder, Value], Value]] = {
    build.__name__: build for build in (resnet50, vgg19, squeezenet)
}


def network(name: str, erase_shapes: bool = False) -> str:
    """The text of a function from one NCHW image to its logits."""
    builder = Builder(erase_shapes)
    shape = [1, 3, 224, 224]
    image = Value("%image", tensor_type(shape), shape)
    logits = NETWORKS[name](builder, builder.transpose(image, [0, 2, 3, 1], is_activation=True))
    return builder.function(name, [image], [logits])


def to_bytecode(text: str) -> bytes:
    command = [MLIR_OPT, "--emit-bytecode"]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def network_bytecode(name: str, erase_shapes: bool) -> bytes:
    return to_bytecode(network(name, erase_shapes))


def network_input(name: str, erase_shapes: bool = False) -> Path:
    return cached_input(network_bytecode, name, erase_shapes, suffix=".mlirbc")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prints a network as unoptimised TOSA.")
    parser.add_argument("name", choices=NETWORKS)
    parser.add_argument("--erase-shapes", action="store_true")
    arguments = parser.parse_args()
    print(network(arguments.name, arguments.erase_shapes), end="")
