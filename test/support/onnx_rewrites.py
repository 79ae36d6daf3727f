"""Small ONNX graphs, each checked by its values and by the nodes that a rewrite leaves."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from support import onnx_models

# For rewrites that change how floats round; values are near 1.
ROUNDING = {"rtol": 1e-5, "atol": 1e-5}


@dataclass
class Case:
    """`inputs` with a capital become random weights, positive ones if they start with V.

    The values named y, y1, ... are outputs. `left` lists the op types that are to remain, in
    any order; None means all. In `body`, `#[1, 2]` and `#3` are int64 constants, and `#0.5` is
    a float constant.
    """

    inputs: str
    body: str
    left: str | None
    opset: int = 18
    tolerance: dict | None = None
    runs: tuple = ({"N": 2, "S": 3}, {"N": 1, "S": 1}, {"N": 0, "S": 3}, {"N": 3, "S": 0})

    def build(self):
        constants = []

        def declare(match):
            text, name = match[1], f"k{len(constants)}"
            kind = "float" if re.search(r"\.|inf", text) else "int64"
            shape = f"[{text.count(',') + 1}]" * text.startswith("[")
            constants.append(f"{kind}{shape} {name} = {{{text.strip('[]')}}}")
            return name

        body = re.sub(r"#(\[.*?\]|[-\w.]+)", declare, self.body)
        outputs = ", ".join(sorted(set(re.findall(r"\by\d*\b", body))))
        text = f"g ({self.inputs}) => ({outputs}) <{', '.join(constants)}> {{ {body} }}"
        model = onnx_models.parse(text, self.opset)
        drawn = onnx_models.random_feeds(model)
        for value in [value for value in model.graph.input if value.name[0].isupper()]:
            data = drawn[value.name]
            data = np.asarray(abs(data) + 1) if value.name[0] == "V" else data
            model.graph.initializer.append(numpy_helper.from_array(data, value.name))
            model.graph.input.remove(value)
        # The checker wants the element type and the rank of each output.
        results = onnx_models.run(model, onnx_models.random_feeds(model, **self.runs[0]))
        for value, result in zip(model.graph.output, results, strict=True):
            element = helper.np_dtype_to_tensor_dtype(result.dtype)
            value.type.CopyFrom(helper.make_tensor_type_proto(element, [None] * result.ndim))
        return model

    def check(self, before, after):
        onnx.checker.check_model(after, full_check=True)
        assert after.opset_import == before.opset_import
        assert [v.name for v in after.graph.output] == [v.name for v in before.graph.output]
        for extents in self.runs if re.search(r"[\[,] ?[NS]\b", self.inputs) else self.runs[:1]:
            feeds = onnx_models.random_feeds(before, **extents)
            # A boolean scalar chooses a branch or a mode: try both.
            flags = [name for name, v in feeds.items() if v.dtype == bool and v.ndim == 0]
            for flag in (False, True)[: 1 + bool(flags)]:
                feeds |= dict.fromkeys(flags, np.array(flag))
                if (expected := onnx_models.try_run(before, feeds)) is not None:
                    actual = onnx_models.run(after, feeds)
                    onnx_models.assert_same(actual, expected, **self.tolerance or {})
        left = onnx_models.count_ops(before) if self.left is None else Counter(self.left.split())
        assert onnx_models.count_ops(after) == left


def make_test(passes, cases):
    """A test with one parameter per case. All models go through one process."""
    models = {}

    @pytest.mark.parametrize("name", cases)
    def test(name):
        if not models:
            before = [case.build() for case in cases.values()]
            after = onnx_models.transform(before, passes)
            models.update(zip(cases, zip(before, after, strict=True), strict=True))
        cases[name].check(*models[name])

    return test
