# RUN: %pytest %s
"""Programs compute numpy's values after inference, and so have the shapes that it claims."""

import numpy as np
import pytest
from support.execute import execute
from support.ir import signature
from support.tools import rewright_opt

# `D` is short for a dynamic matrix.
MODULE = """
func.func @ranks(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> D {
  %u = tosa.abs %b : (tensor<3xf32>) -> tensor<*xf32>
  %r = tosa.sub %u, %a : (tensor<*xf32>, tensor<2x3xf32>) -> D
  return %r : D
}

func.func @branch(%a: tensor<2x3xf32>, %p: tensor<i1>) -> D {
  %r = tosa.cond_if %p : tensor<i1> -> D {
    %t = tosa.concat %a, %a {axis = 0 : i32} : (tensor<2x3xf32>, tensor<2x3xf32>) -> D
    tosa.yield %t : D
  } else {
    %e = tosa.abs %a : (tensor<2x3xf32>) -> D
    tosa.yield %e : D
  }
  return %r : D
}

func.func @grow(%a: tensor<2x3xf32>, %trips: tensor<i32>) -> (D, D) {
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %x = tosa.abs %a : (tensor<2x3xf32>) -> D
  %r:3 = tosa.while_loop (%i = %one, %long = %x, %sum = %x)
      : (tensor<i32>, D, D) -> (tensor<i32>, D, D) {
    %more = tosa.greater_equal %trips, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>, %long: D, %sum: D):
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %longer = tosa.concat %long, %x {axis = 0 : i32} : (D, D) -> D
    %total = tosa.add %sum, %x : (D, D) -> D
    tosa.yield %next, %longer, %total : tensor<i32>, D, D
  }
  return %r#1, %r#2 : D, D
}

func.func private @flip(%x: D) -> D {
  %y = tosa.transpose %x {perms = array<i32: 1, 0>} : (D) -> D
  return %y : D
}

func.func @calls(%a: tensor<2x3xf32>, %b: tensor<5x3xf32>) -> D {
  %x = tensor.cast %a : tensor<2x3xf32> to D
  %y = tensor.cast %b : tensor<5x3xf32> to D
  %s = call @flip(%x) : (D) -> D
  %t = call @flip(%y) : (D) -> D
  %r = tosa.concat %s, %t {axis = 1 : i32} : (D, D) -> D
  return %r : D
}

func.func @counted(%a: tensor<2x3xf32>) -> D {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = tensor.cast %a : tensor<2x3xf32> to D
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%y = %x) -> D {
    %z = tosa.concat %y, %y {axis = 1 : i32} : (D, D) -> D
    scf.yield %z : D
  }
  return %r : D
}
""".replace("D", "tensor<?x?xf32>")

A = np.arange(-3, 3, dtype=np.float32).reshape(2, 3)
B = np.arange(15, dtype=np.float32).reshape(5, 3)
RUNS = [
    ("ranks", [A, A[0]], [abs(A[0]) - A]),
    ("branch", [A, np.array(True)], [np.tile(A, (2, 1))]),
    ("branch", [A, np.array(False)], [abs(A)]),
    *(
        ("grow", [A, np.array(n, np.int32)], [np.tile(abs(A), (n + 1, 1)), abs(A) * (n + 1)])
        for n in (0, 2)
    ),
    ("calls", [A, B], [np.vstack([A, B]).T]),
    ("counted", [A], [np.tile(A, (1, 4))]),
]


@pytest.mark.parametrize("options", ["", "=refine-signatures"])
def test_values(options):
    module = rewright_opt(MODULE, "--tosa-infer-shapes" + options)
    outputs = execute(module, [(name, inputs) for name, inputs, _ in RUNS])
    for (name, _, expected), actual in zip(RUNS, outputs, strict=True):
        for want, got in zip(expected, actual, strict=True):
            np.testing.assert_array_equal(got, want, err_msg=name, strict=True)


def test_shapes():
    module = rewright_opt(MODULE, "--tosa-infer-shapes=refine-signatures")
    assert {name: signature(module, name)[1] for name, _, _ in RUNS} == {
        "ranks": ["tensor<2x3xf32>"],
        "branch": ["tensor<?x3xf32>"],
        "grow": ["tensor<?x3xf32>", "tensor<2x3xf32>"],
        "calls": ["tensor<3x?xf32>"],
        "counted": ["tensor<2x?xf32>"],
    }
