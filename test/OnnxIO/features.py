# RUN: %pytest %s
"""What a round trip keeps, beyond what the node tests have."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from support import onnx_models as om
from support.onnx_graphs import describe


@pytest.fixture
def round_trip(tmp_path):
    """Through the IR as text, which must change nothing further."""

    def run(model, passes=""):
        (direct,) = om.transform([model], passes)
        stored = tmp_path / "stored.mlir"
        stored.write_text(om.transform([model], passes, as_ir=True)[0])
        assert om.transform([stored]) == [direct]
        return direct

    return run


def from_ir(tmp_path, text, opset):
    path = tmp_path / f"{opset}.mlir"
    path.write_text(
        "module attributes {onnx.model = {ir_version = 10}, "
        f"onnx.opsets = {{ai.onnx = {opset}}}}} {{{text}}}"
    )
    (model,) = om.transform([path])
    onnx.checker.check_model(model, full_check=True)
    return model


def with_constants(tensors):
    outputs = [helper.make_tensor_value_info(t.name, t.data_type, t.dims) for t in tensors]
    return helper.make_model(helper.make_graph([], "g", [], outputs, tensors))


@pytest.mark.parametrize("count", [0, 1, 7, 5001])
def test_every_element_type_in_both_encodings(round_trip, count):
    rng = np.random.default_rng(count)
    tensors = []
    for kind in set(TensorProto.DataType.values()) - {TensorProto.UNDEFINED}:
        dtype = helper.tensor_dtype_to_np_dtype(kind)
        is_signed = dtype.name.startswith(("int", "float")) and kind != TensorProto.FLOAT8E8M0
        for form, values in [("any", rng.integers(0, 3, count)), ("same", np.ones(count, int))]:
            values = -values if is_signed else values + (kind == TensorProto.FLOAT8E8M0)
            array = values.astype(str).astype(object) if dtype.kind == "O" else values.astype(dtype)
            tensors.append(numpy_helper.from_array(array, f"raw/{form} {kind}"))
            tensors.append(helper.make_tensor(f"typed/{form} {kind}", kind, [count], array))
    result = round_trip(with_constants(tensors))
    for before, after in zip(tensors, result.graph.initializer, strict=True):
        assert (after.name, after.data_type) == (before.name, before.data_type)
        assert numpy_helper.to_array(after).tolist() == numpy_helper.to_array(before).tolist()


def test_names_and_metadata(round_trip):
    model = om.parse("""g (float[n, 2] x) => (float[n, 2] y) <float[2] w = {1, 2}, float[n, 2] t> {
        [first] t = Add (x, w)
        [second] y = Relu (t)
    }""")
    graph = model.graph
    graph.initializer[0].CopyFrom(numpy_helper.from_array(np.float32([1, 2]), "w"))
    model.producer_name, model.domain, model.model_version = "maker", "org", 3
    for holder in (model, graph, graph.node[0], graph.input[0], graph.initializer[0]):
        holder.doc_string = 'say "é"\n'
        holder.metadata_props.add(key="key", value="")
    graph.input[0].type.denotation = "IMAGE"
    graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    graph.output[0].type.tensor_type.shape.dim[0].dim_param = "past + 1"
    graph.quantization_annotation.add(tensor_name="t")
    model.configuration.add(name="two", num_devices=2)
    graph.node[1].device_configurations.add(configuration_id="two", pipeline_stage=1)
    for node in graph.node:
        node.ClearField("domain")
    assert round_trip(model) == model


def test_unknown_ops_pass_through(round_trip):
    tensor = numpy_helper.from_array(np.int8([1, 2]))
    sparse = helper.make_sparse_tensor(
        numpy_helper.from_array(np.float32([5]), "values"),
        numpy_helper.from_array(np.int64([1])),
        [3],
    )
    kind = helper.make_map_type_proto(TensorProto.STRING, helper.make_tensor_type_proto(1, []))
    opaque = onnx.TypeProto(opaque_type={"domain": "org", "name": "Handle"})
    graphs = [
        helper.make_graph(
            [helper.make_node("Neg", ["x"], [name])],
            name,
            [],
            [helper.make_tensor_value_info(name, 1, [2])],
        )
        for name in "pqr"
    ]
    node = helper.make_node(
        *("Add", ["x", "", "x", ""], ["", "y"]),
        domain="org",
        **{"a": 1, "b": 0.5, "c": b"\xff\0", "d": [1], "e": [0.5], "f": ["", "s"], "g": tensor},
        **{"h": [tensor], "i": sparse, "j": [sparse], "k": kind, "l": [opaque]},
        **{"m": graphs[0], "n": graphs[1:]},
    )
    model = om.parse("g (float[2] x) => (float[2] y) {}")
    model.graph.node.append(node)
    model.opset_import.add(domain="org", version=3)
    assert round_trip(model) == model


FUNCTIONS = """<ir_version: 10, opset_import: ["" : 18, "org" : 1]>
g (float[4] x) => (float[4] y) {
    a = org.Outer <slope = 0.5> (x)
    y = org.Outer (a)
}
<domain: "org", opset_import: ["" : 18, "org" : 1]>
Outer <slope: float = 3.0> (p) => (q) { q = org.Inner <alpha: float = @slope> (p) }
<domain: "org", opset_import: ["" : 18]>
Inner <alpha> (p) => (q) {
    one = Constant <value_float = 1.0> ()
    leaky = LeakyRelu <alpha: float = @alpha> (p)
    q = Sub (leaky, one)
}"""

RUNNABLE = {
    "local functions": FUNCTIONS,
    "nodes out of order": """g (float[2] x, bool c) => (float[2] y) {
        y = If (c) <then_branch = t () => (float[2] p) { p = Neg (b) },
                    else_branch = e () => (float[2] q) { q = Abs (b) }>
        b = Exp (a)
        a = Relu (x)
    }""",
    "outputs that are inputs or initializers": """
        g (float[2] x) => (float[2] x, float[2] w, float[2] y) <float[2] w = {1, 2}> {
            y = Add (x, w)
        }""",
    "omitted outputs": """g (float[1, 1, 1] x, float[1, 4, 1] w) => (float[1, 1, 1] c) {
        "", "", c = LSTM <hidden_size = 1> (x, w, w)
    }""",
    "Resize-10": """<ir_version: 5, opset_import: ["" : 10]>
        g (float[1, 1, 2, 2] x) => (float[1, 1, 4, 4] y) <float[4] s = {1, 1, 2, 2}> {
            y = Resize (x, s)
        }""",
}


@pytest.mark.parametrize("name", RUNNABLE)
def test_same_results(round_trip, name):
    model = om.parse(RUNNABLE[name])
    result = round_trip(model)
    onnx.checker.check_model(result, full_check=True)
    assert om.count_ops(result) == om.count_ops(model)
    assert (result.graph.output, len(result.functions)) == (
        model.graph.output,
        len(model.functions),
    )
    feeds = om.random_feeds(model)
    om.assert_same(om.run(result, feeds), om.run(model, feeds))


def test_sparse_initializer(round_trip):
    model = om.parse("g (float[3] x) => (float[3] y) { y = Add (x, w) }")
    values = numpy_helper.from_array(np.float32([5]), "w")
    indices = numpy_helper.from_array(np.int64([1]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [3]))
    om.assert_same(om.run(round_trip(model), {"x": np.ones(3, "f")}), [np.float32([1, 6, 1])])


@pytest.mark.parametrize(("ir_version", "inputs"), [(3, ["x"]), (4, ["x", "w"])])
def test_initializer_that_is_an_input(round_trip, ir_version, inputs):
    """From IR version 4 on, listing it means that the user may override it."""
    result = round_trip(
        om.parse(f"""<ir_version: {ir_version}, opset_import: ["" : 8]>
            g (float[1] x, float[1] w = {{2}}) => (float[1] y) {{ y = Mul (x, w) }}""")
    )
    onnx.checker.check_model(result)
    assert [value.name for value in result.graph.input] == inputs
    om.assert_same(om.run(result, {"x": np.float32([3])}), [np.float32([6])])


@pytest.mark.parametrize("opset", [9, 11, 13, 18])
def test_parameters_take_the_form_of_the_opset(tmp_path, opset):
    model = from_ir(
        tmp_path,
        """func.func @f(%x: tensor<2x3xf32>) -> tensor<2xf32> {
          %axes = onnx.Constant dense<1> : tensor<1xi64>
          %0 = onnx.Pad %x {static_pads = [0, 1, 0, 0], static_constant_value = 9.0}
              : (tensor<2x3xf32>) -> tensor<*xf32>
          %1 = onnx.Clip %0 {static_max = 4.0} : (tensor<*xf32>) -> tensor<*xf32>
          %2 = onnx.Slice %1 {static_starts = [0], static_ends = [3], static_axes = [1]}
              : (tensor<*xf32>) -> tensor<*xf32>
          %3:2 = onnx.TopK %2 {static_K = 2} : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xi64>)
          %4 = onnx.ReduceSum %3#0, %axes : (tensor<*xf32>, tensor<1xi64>) -> tensor<*xf32>
          %5 = onnx.Reshape %4 {static_shape = [-1]} : (tensor<*xf32>) -> tensor<*xf32>
          onnx.yield %5 : tensor<*xf32>
        }""",
        opset,
    )
    x = np.float32([[0, 1, 2], [3, 8, 5]])
    om.assert_same(om.run(model, {"input0": x}), [np.float32([5, 8])])
    assert {t.name for t in model.graph.initializer} <= {
        i for n in model.graph.node for i in n.input
    }


def test_static_parameter_takes_the_type_of_its_peers(tmp_path):
    model = from_ir(
        tmp_path,
        """func.func @f(%x: tensor<3xf64>, %start: tensor<1xi32>) -> tensor<?xf64> {
          %0 = onnx.Clip %x {static_min = 2.0} : (tensor<3xf64>) -> tensor<3xf64>
          %1 = onnx.Slice %0, %start {static_ends = [9223372036854775807]}
              : (tensor<3xf64>, tensor<1xi32>) -> tensor<?xf64>
          onnx.yield %1 : tensor<?xf64>
        }""",
        18,
    )
    feeds = {"input0": np.float64([0, 1, 3]), "input1": np.int32([1])}
    om.assert_same(om.run(model, feeds), [np.float64([2, 3])])


def test_yields_of_values_that_no_node_of_the_graph_makes(tmp_path):
    model = from_ir(
        tmp_path,
        """func.func @f(%n: tensor<i64>, %x: !f)
            -> (!f, !f, !f, !f, !f, tensor<?xf32>, tensor<?xf32>) {
          %go = onnx.Constant dense<true> : tensor<i1>
          %two = onnx.Constant dense<2.0> : !f
          %0:5 = onnx.Loop %n, %go, %x, %two, %x : (tensor<i64>, tensor<i1>, !f, !f, !f)
              -> (!f, !f, !f, tensor<?xf32>, tensor<?xf32>) body {
          ^bb0(%i: tensor<i64>, %c: tensor<i1>, %a: !f, %b: !f, %d: !f):
            %five = onnx.Constant dense<5.0> : !f
            onnx.yield %c, %b, %a, %five, %a, %two : tensor<i1>, !f, !f, !f, !f, !f
          }
          onnx.yield %x, %0#0, %0#0, %0#1, %0#2, %0#3, %0#4
              : !f, !f, !f, !f, !f, tensor<?xf32>, tensor<?xf32>
        }""".replace("!f", "tensor<f32>"),
        18,
    )
    outputs = om.run(model, {"input0": np.array(3), "input1": np.array(1, "f")})
    assert [output.tolist() for output in outputs] == [1, 2, 2, 1, 5, [1, 2, 1], [2, 2, 2]]


def test_symbolic_extents_are_written(tmp_path):
    model = from_ir(
        tmp_path,
        """func.func @f(%x: tensor<?x?xf32, #onnx.dims<a, b>>) -> tensor<?x?xf32> {
          %0 = onnx.Flatten %x {axis = 2} : (tensor<?x?xf32, #onnx.dims<a, b>>)
              -> tensor<?x?xf32, #onnx.dims<a*b, "?1">>
          onnx.yield %0 : tensor<?x?xf32, #onnx.dims<a*b, "?1">>
        }""",
        18,
    )
    assert [dim.dim_param for dim in model.graph.output[0].type.tensor_type.shape.dim] == [
        "a*b",
        "",
    ]


def test_model_without_the_default_domain_gains_an_opset_of_its_time(tmp_path):
    path = tmp_path / "ml.mlir"
    path.write_text("""
        module attributes {onnx.model = {ir_version = 6}, onnx.opsets = {ai.onnx.ml = 1}} {
          func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> { onnx.yield %x : tensor<2xf32> }
        }""")
    (model,) = om.transform([path])
    assert {o.domain: o.version for o in model.opset_import} == {"ai.onnx.ml": 1, "": 11}


@pytest.mark.parametrize("name", om.LIGHT_NETWORKS)
def test_light_networks(name):
    model = onnx.load(om.light_network(name, seeded=False))
    (result,) = om.transform([model])
    onnx.checker.check_model(result, full_check=True)
    assert describe(result.graph)[1:] == describe(model.graph)[1:]
    assert list(result.graph.input) == om.required_inputs(model)


@pytest.mark.parametrize("name", ["shufflenet", "minilm"])
def test_real_weights(name):
    path = om.minilm() if name == "minilm" else om.light_network(name)
    feeds = om.random_feeds(path)
    om.assert_same(om.run(om.transform([path])[0], feeds), om.run(path, feeds))
