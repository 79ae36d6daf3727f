# RUN: %pytest %s
"""Values reach the TOSA reference model and come back unchanged."""

import numpy as np
import pytest
from support import ir
from support.reference import Rejected, run_reference


@pytest.mark.parametrize(
    "element", ["i1", "i8", "i16", "i32", "f8E4M3FN", "f8E5M2", "bf16", "f16", "f32"]
)
def test_arguments_and_constants(element):
    values = np.array([[0, -1, 2], [3, 0, -96]]).astype(ir.DTYPES[element])
    type_ = ir.tensor_type(values.shape, element)
    module = f"""func.func @f(%x: {type_}) -> ({type_}, {type_}) {{
      %y = tosa.identity %x : ({type_}) -> {type_}
      %c = {ir.tosa_const(values, element)}
      return %y, %c : {type_}, {type_}
    }}"""
    [[argument, constant]] = run_reference(module, [("f", [values])])
    assert argument.tolist() == constant.tolist() == values.tolist()


def test_unpredictable_result():
    module = """func.func @f(%x: tensor<1xi32>, %y: tensor<1xi32>) -> tensor<1xi32> {
      %z = tosa.add %x, %y : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
      return %z : tensor<1xi32>
    }"""
    assert run_reference(module, [("f", [[-7], [2]])])[0][0].tolist() == [-5]
    with pytest.raises(Rejected):
        run_reference(module, [("f", [[2**31 - 1], [1]])])
