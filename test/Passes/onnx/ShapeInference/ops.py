# RUN: %pytest %s
"""The ops and the old versions that the node tests leave out, against runs."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from support.onnx_models import all_nodes, node_tests, parse, random_feeds, run
from support.onnx_shapes import assert_agrees_with_run, infer, shape_of

ML = "ai.onnx.ml"
X, IMAGE = "float[n,2] x", "float[n,2,m,4] x"
LEAF = """nodes_treeids = [0], nodes_nodeids = [0], nodes_featureids = [0], nodes_values = [0.],
    nodes_modes = ["LEAF"], nodes_truenodeids = [0], nodes_falsenodeids = [0]"""

# The opset, the inputs, the nodes, and the shape of y.
CASES = [
    (7, IMAGE, "y = Upsample <scales = [1., 1., 2., 1.5]> (x)", ["n", 2, "2*m", 6]),
    (7, IMAGE, "y = Pad <pads = [0, 0, 1, 2, 0, 0, 3, -1]> (x)", ["n", 2, "m + 4", 5]),
    (7, IMAGE, "y = Slice <starts = [1], ends = [-1], axes = [3]> (x)", ["n", 2, "m", 2]),
    (7, IMAGE, "a, y = Split <axis = 3, split = [1, 3]> (x)", ["n", 2, "m", 3]),
    (7, IMAGE, "y, i = TopK <k = 3> (x)", ["n", 2, "m", 3]),
    (7, IMAGE, "y = ReduceMean <axes = [1, -1], keepdims = 0> (x)", ["n", "m"]),
    (7, IMAGE, "y = GlobalLpPool (x)", ["n", 2, 1, 1]),
    (7, IMAGE, "a = Flatten (x)  y = Softmax (a)", ["n", "8*m"]),
    (7, X, "a = Unsqueeze <axes = [0, 2]> (x)  y = Squeeze <axes = [0]> (a)", ["n", 1, 2]),
    (7, X, "a = Clip <min = 0.> (x)  y = Dropout (a)", ["n", 2]),
    (7, X, "a = RandomNormal <shape = [3, 1, 1]> ()  y = Add (a, x)", [3, "n", 2]),
    (7, X, "a = RandomUniform <shape = [5, 2]> ()  y = Concat <axis = 0> (a, x)", ["n + 5", 2]),
    (7, X, "k = Multinomial <sample_size = 4> (x)  y = RandomNormalLike <dtype = 1> (k)", ["n", 4]),
    (
        7,
        "float[n,2,3] x, float[2,3] s",
        "v = Abs (s)  y = BatchNormalization <spatial = 0> (x, s, s, s, v)",
        ["n", 2, 3],
    ),
    (
        7,
        "float[2,m,4,4] x, int64[n,5] k",
        "r = Cast <to = 1> (k)  y = MaxRoiPool <pooled_shape = [2, 3]> (x, r)",
        ["n", "m", 2, 3],
    ),
    (
        10,
        IMAGE,
        "s = Constant <value = float[4] {1, 1, 0.5, 0.3}> ()  y = Resize (x, s)",
        ["n", 2, "floor(m/2)", 1],
    ),
    (
        11,
        X,
        """a = SequenceConstruct (x, x)  b = SequenceErase (a)
           y = ConcatFromSequence <axis = 0> (b)""",
        [None, 2],
    ),
    (
        18,
        X,
        f"y = {ML}.LinearRegressor <coefficients = [1., 2., 3., 4.], targets = 2> (x)",
        ["n", 2],
    ),
    (
        18,
        "float[2] x",
        f"""l, y = {ML}.LinearClassifier <coefficients = [1., 2.], intercepts = [0.],
            classlabels_strings = ["a", "b"]> (x)""",
        [1, 2],
    ),
    (
        18,
        "float[n,1] x",
        f"""l, y = {ML}.SVMClassifier <classlabels_ints = [0, 1, 2, 3],
            vectors_per_class = [1, 1, 1, 1], support_vectors = [1., 2., 3., 4.],
            coefficients = {[1.0] * 12}, rho = {[0.0] * 6}, kernel_params = [1., 0., 3.]> (x)""",
        ["n", 6],
    ),
    (
        18,
        X,
        f"""y = {ML}.SVMRegressor <coefficients = [1., 2.], rho = [0.], n_supports = 0,
            kernel_params = [1., 0., 3.]> (x)""",
        ["n", 1],
    ),
    (
        18,
        X,
        f"""l, y = {ML}.TreeEnsembleClassifier <classlabels_int64s = [0, 1, 2], {LEAF},
            class_treeids = [0], class_nodeids = [0], class_ids = [1], class_weights = [1.]> (x)
            z = {ML}.ZipMap <classlabels_int64s = [0, 1, 2]> (y)""",
        ["n", 3],
    ),
    (
        18,
        X,
        f"""y = {ML}.TreeEnsembleRegressor <n_targets = 3, {LEAF}, target_treeids = [0],
            target_nodeids = [0], target_ids = [1], target_weights = [1.]> (x)""",
        ["n", 3],
    ),
    (
        18,
        f"{X}, int64[n] k",
        f"""a = {ML}.Scaler <scale = [2.], offset = [1.]> (x)
            b = {ML}.Imputer <imputed_value_floats = [0.]> (a)  c = {ML}.Normalizer (b)
            s = {ML}.CategoryMapper <cats_int64s = [0], cats_strings = ["a"]> (k)
            d = {ML}.OneHotEncoder <cats_strings = ["a", "b", "c"]> (s)
            y = {ML}.FeatureVectorizer <inputdimensions = [2, 3]> (c, d)""",
        ["n", 5],
    ),
    (18, "float[m] x, int64[n] k", f"y = {ML}.ArrayFeatureExtractor (x, k)", [1, "n"]),
]
MAP_CASES = [
    (f"y = {ML}.DictVectorizer <int64_vocabulary = [1, 2, 3]> (x)", [1, 3]),
    (f'y = {ML}.CastMap <map_form = "SPARSE", max_map = 4> (x)', [1, 4]),
]


def build(opset, inputs, nodes):
    return parse(f"""<ir_version: 10, opset_import: ["" : {opset}, "{ML}" : 3]>
                     g ({inputs}) => (float[] y) {{ {nodes} }}""")


MODELS = [build(*case[:3]) for case in CASES]
MAP_MODELS = [build(18, "map(int64, float) x", nodes) for nodes, _ in MAP_CASES]


@pytest.fixture(scope="module")
def results():
    return infer(MODELS)


@pytest.mark.parametrize("index", range(len(CASES)))
def test_shape(results, index):
    assert shape_of(results[index].graph.output[0].type) == CASES[index][3]
    feeds = random_feeds(MODELS[index], n=3, m=5)
    assert_agrees_with_run(results[index], feeds, {"y": run(MODELS[index], feeds)[0]})
    onnx.checker.check_model(results[index], full_check=True)


def test_maps():
    for (_, shape), model, result in zip(MAP_CASES, MAP_MODELS, infer(MAP_MODELS), strict=True):
        assert shape_of(result.graph.output[0].type) == shape
        assert list(run(model, {"x": {1: 0.5}})[0].shape) == shape


def test_sparse_constant():
    model = build(18, "", "y = Relu (c)")
    values, indices = (numpy_helper.from_array(a) for a in (np.ones(1, np.float32), np.array([4])))
    sparse = helper.make_sparse_tensor(values, indices, [2, 3])
    model.graph.node.insert(0, helper.make_node("Constant", [], ["c"], sparse_value=sparse))
    assert shape_of(infer([model])[0].graph.output[0].type) == [2, 3]


def test_no_op_is_left_out():
    models = [*MODELS, *MAP_MODELS, *(test.model for test in node_tests())]
    tested = {node.op_type for model in models for node in all_nodes(model.graph)}
    schemas = {schema.name for schema in onnx.defs.get_all_schemas() if schema.domain in ("", ML)}
    assert not schemas - tested
