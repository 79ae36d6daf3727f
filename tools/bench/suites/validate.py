"""`--tosa-validate` on valid modules, for the default target (both profiles, level 8k). The ops
are quantized layers (convolution, rescale, tile, slice, reshape and elementwise ops) with their
own constants. The networks are unoptimised floating-point TOSA."""

from collections.abc import Iterator

from tools.bench import Case, Table, cached_input, compare_passes
from tools.bench.networks import NETWORKS, network_input

OPS_PER_BLOCK = 20


def block(n: int) -> str:
    """From %x{n} to %x{n + 1}. Extents vary, so that the module has many types."""
    copies = 2 + n % 64
    narrow, wide = "tensor<1x8x8x4xi8>", "tensor<1x8x8x4xi32>"
    tiled = f"tensor<1x{8 * copies}x8x4xi8>"
    scalar, weight, shape = "tensor<1xi8>", "tensor<4x1x1x4xi8>", "!tosa.shape<4>"

    def const(value: int, type_: str) -> str:
        return f'"tosa.const"() <{{values = dense<{value}> : {type_}}}> : () -> {type_}'

    def const_shape(*entries: int) -> str:
        values = f"dense<{list(entries)}> : tensor<{len(entries)}xindex>"
        return f"tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{len(entries)}>"

    return f"""
  %z{n} = {const(0, scalar)}
  %h{n} = {const(30, scalar)}
  %w{n} = {const(n % 100, weight)}
  %b{n} = {const(0, "tensor<1xi32>")}
  %m{n} = {const(1 << 30, "tensor<1xi32>")}
  %p{n} = {const_shape(1, copies, 1, 1)}
  %o{n} = {const_shape(0, copies, 0, 0)}
  %e{n} = {const_shape(1, 8, 8, 4)}
  %c{n} = tosa.conv2d %x{n}, %w{n}, %b{n}, %z{n}, %z{n} {{acc_type = i32,
      dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}}
      : ({narrow}, {weight}, tensor<1xi32>, {scalar}, {scalar}) -> {wide}
  %a{n} = tosa.abs %c{n} : ({wide}) -> {wide}
  %s{n} = tosa.add %a{n}, %c{n} : ({wide}, {wide}) -> {wide}
  %t{n} = tosa.mul %s{n}, %c{n}, %z{n} : ({wide}, {wide}, {scalar}) -> {wide}
  %u{n} = tosa.maximum %t{n}, %c{n} : ({wide}, {wide}) -> {wide}
  %r{n} = tosa.rescale %u{n}, %m{n}, %h{n}, %b{n}, %z{n} {{scale32 = true, per_channel = false,
      rounding_mode = SINGLE_ROUND, input_unsigned = false, output_unsigned = false}}
      : ({wide}, tensor<1xi32>, {scalar}, tensor<1xi32>, {scalar}) -> {narrow}
  %k{n} = tosa.clamp %r{n} {{min_val = 0 : i8, max_val = 127 : i8}} : ({narrow}) -> {narrow}
  %l{n} = tosa.reverse %k{n} {{axis = 1 : i32}} : ({narrow}) -> {narrow}
  %q{n} = tosa.tile %l{n}, %p{n} : ({narrow}, {shape}) -> {tiled}
  %v{n} = tosa.slice %q{n}, %o{n}, %e{n} : ({tiled}, {shape}, {shape}) -> {narrow}
  %y{n} = tosa.reshape %v{n}, %e{n} : ({narrow}, {shape}) -> {narrow}
  %x{n + 1} = tosa.bitwise_not %y{n} : ({narrow}) -> {narrow}"""


def blocks(ops: int) -> str:
    count, type_ = ops // OPS_PER_BLOCK, "tensor<1x8x8x4xi8>"
    body = "".join(map(block, range(count)))
    return f"func.func @f(%x0: {type_}) -> {type_} {{{body}\n  return %x{count} : {type_}\n}}\n"


def run() -> Iterator[Table]:
    inputs = {f"{ops:,} ops": cached_input(blocks, ops) for ops in (1000, 100_000)}
    inputs |= {name: network_input(name) for name in NETWORKS}
    for flag in ("--tosa-validate", "--tosa-validate=strict-op-spec-alignment"):
        yield compare_passes(f"`{flag}`", [Case(*item, [flag]) for item in inputs.items()])
