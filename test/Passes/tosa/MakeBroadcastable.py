# RUN: %pytest %s
"""Ops of unequal ranks, read without the verifier, become valid and compute numpy's values."""

import numpy as np
from support.execute import execute
from support.tools import rewright_opt

FLAGS = ["--mlir-very-unsafe-disable-verifier-on-parsing", "--tosa-make-broadcastable"]

MODULE = """
func.func @sub(%a: tensor<?xf32>, %b: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = tosa.sub %a, %b : (tensor<?xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @mul(%a: tensor<2x3xf32>, %b: tensor<f32>) -> tensor<2x3xf32> {
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %s : (tensor<2x3xf32>, tensor<f32>, tensor<1xi8>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @select(%p: tensor<2x3xi1>, %a: tensor<3xf32>, %b: tensor<f32>) -> tensor<2x3xf32> {
  %r = tosa.select %p, %a, %b : (tensor<2x3xi1>, tensor<3xf32>, tensor<f32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
"""


def test_values():
    matrix = np.arange(6, dtype=np.float32).reshape(2, 3)
    row, scalar, odd = matrix[1] * 3, np.array(-2, np.float32), matrix % 2 == 1
    calls = [("sub", [row, matrix]), ("mul", [matrix, scalar]), ("select", [odd, row, scalar])]
    expected = [row - matrix, matrix * scalar, np.where(odd, row, scalar)]
    for [got], want in zip(execute(rewright_opt(MODULE, *FLAGS), calls), expected, strict=True):
        np.testing.assert_array_equal(got, want, strict=True)


def test_zero_points_and_unranked_operands_stay():
    module = """
    func.func @f(%a: tensor<2x3xf32>, %z: tensor<1xf32>, %u: tensor<*xf32>) {
      tosa.negate %a, %z, %z : (tensor<2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3xf32>
      tosa.add %a, %u : (tensor<2x3xf32>, tensor<*xf32>) -> tensor<*xf32>
      return
    }"""
    assert rewright_opt(module, *FLAGS) == rewright_opt(module)
