"""What `./dev wheel` runs in a new environment, in an empty folder."""

import subprocess
import sys
from pathlib import Path

import onnx
import rewright


def run(*command, stdin=""):
    return subprocess.check_output(command, input=stdin, text=True)


assert Path(rewright.__file__).is_relative_to(sys.prefix)
assert Path(run("rewright", "--prefix").strip()) == Path(rewright.__file__).parent
assert Path(rewright.passes.__file__ + "i").exists()

NEGATIONS = """func.func @f(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  %1 = arith.negf %0 : f32
  return %1 : f32
}"""
run("rewright", "new", "pass", "mine")
run("rewright-tblgen", "--check", "Mine.td")
assert "negf" not in run("rewright-opt", "--load", "Mine.td", "--mine", stdin=NEGATIONS)
module = rewright.optimize(NEGATIONS, rewright.load("Mine.td").Mine())
assert module.count_ops() == {"func.func": 1, "func.return": 1}

model = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["" : 17]>
    main (float[2] x) => (float[2] y) {
      copy = Identity(x)
      y = Relu(copy)
    }""")
onnx.save(model, "in.onnx")
run("rewright", "simplify", "in.onnx", "-o", "out.onnx")
for result in (onnx.load("out.onnx"), rewright.simplify(model)):
    assert [node.op_type for node in result.graph.node] == ["Relu"]
