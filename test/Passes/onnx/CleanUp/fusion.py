# RUN: %pytest %s
"""What convolutions, pools and matrix products take in."""

from support.onnx_rewrites import ROUNDING, Case, make_test

IMAGE = "float[N,4,6,6] x"
NORM = "float[6] G, float[6] B, float[6] M, float[6] V"
CONV = f"{IMAGE}, float[6,4,1,1] W, float[6] C, {NORM}"
DENSE = f"float[N,6] x, float[6,6] W, float[6] C, {NORM}"
PER_CHANNEL = "float[6,1,1] P, float[1,6,1,1] V2"


def norm(value, result="y", attributes="<epsilon = 0.1>"):
    return f"{result} = BatchNormalization {attributes} ({value}, G, B, M, V)"


def fuses(inputs, body, left, **options):
    return Case(inputs, body, left, tolerance=ROUNDING, **options)


def window(op, left, pads="0, 0, 1, 2, 0, 0, 2, 0", value="", mode="constant", first="Abs"):
    body = f'a = {first} (x) p = Pad <mode = "{mode}"> (a, #[{pads}]{value}) {op}'
    return fuses(f"{IMAGE}, float[2,4,3,3] W, float v", body, left and f"{first} {left}")


def conv(attributes=""):
    return f"y = Conv <group = 1{attributes}> (p, W)"


def pool(kind, attributes="", results="y"):
    return f"{results} = {kind}Pool <kernel_shape = [3, 3], strides = [2, 2]{attributes}> (p)"


def shared(users):
    user = "c{0} = Conv <strides = [{0}, 1]> (x, W) y{0} = Mul (c{0}, #-{0}.0)"
    body = " ".join(user.format(i + 1) for i in range(users))
    return f"{IMAGE}, float[300,4,1,1] W", body


CHAIN = "m = Mul (P, a) n = Add (m, P) o = Div (n, V2) p = Sub (#2.0, o) y = Sub (p, V2)"
HEAD = "p{0} = MatMul (x, W{0}) a{0} = Add (C, p{0}) y{0} = Reshape (a{0}, #[2, 3, 2, 3])"
HEADS = "float[2,3,6] x, float[6,6] W1, float[6,6] W2, float[6] C"

CASES = {
    "conv": fuses(CONV, f"a = Conv (x, W) {norm('a')}", "Conv"),
    "conv with bias": fuses(CONV, f"a = Conv (x, W, C) {norm('a')}", "Conv", opset=7),
    "conv in groups": fuses(
        f"float[N,4,5] x, float[6,2,3] W, {NORM}",
        f"a = Conv <group = 2> (x, W) {norm('a')}",
        "Conv",
    ),
    "conv of halves": Case(
        CONV.replace("float", "float16"),
        f"a = Conv (x, W, C) {norm('a')}",
        "Conv",
        tolerance={"rtol": 4e-3, "atol": 4e-3},
    ),
    "conv chain": fuses(
        f"{CONV}, {PER_CHANNEL}", f"c = Conv (x, W, C) {norm('c', 'a')} {CHAIN}", "Conv"
    ),
    "normalization chain": fuses(
        f"float[N,6,2,2] x, {NORM}, {PER_CHANNEL}",
        f"{norm('x', 'a')} {CHAIN}",
        "BatchNormalization",
    ),
    "transposed conv in groups": fuses(
        f"{IMAGE}, float[4,3,2,2] W, float[6] C, {NORM}",
        f"a = ConvTranspose <group = 2, strides = [2, 1]> (x, W, C) {norm('a')}",
        "ConvTranspose",
    ),
    "vector runs along the width": Case(CONV, "a = Conv (x, W) y = Mul (a, C)", None),
    "constant adds an axis": Case(
        f"{CONV}, float[1,1,6,1,1] P", "a = Conv (x, W) y = Add (a, P)", None
    ),
    "constant adds channels": Case(
        f"{IMAGE}, float[1,4,1,1] W, float[6,1,1] P", "a = Conv (x, W) y = Add (a, P)", None
    ),
    "divisor": Case(CONV, "a = Conv (x, W) y = Div (#2.0, a)", None),
    "division by zero": Case(CONV, "a = Conv (x, W) y = Div (a, #0.0)", None),
    "weights would overflow": Case(
        "float[N,2] x",
        "s = Mul (x, #1.0e-30) w = Constant <value = float[2,1] {1e30, 1}> ()"
        " a = MatMul (s, w) y = Mul (a, #1.0e30)",
        None,
    ),
    "conv also an output": Case(CONV, f"y1 = Conv (x, W) {norm('y1')}", None),
    "conv also captured": Case(
        f"{CONV}, bool c",
        f"a = Conv (x, W) {norm('a')} y1 = If (c) <then_branch = t () => (s) {{ s = Sin (a) }},"
        " else_branch = e () => (r) { r = Cos (a) }>",
        None,
    ),
    "weights also used as they are": fuses(
        CONV, f"a = Conv (x, W, C) {norm('a')} y1 = Conv (x, W, C)", "Conv Conv"
    ),
    "weights with four users": fuses(*shared(4), "Conv " * 4),
    "weights with five users": Case(*shared(5), None),
    "weights at run time": fuses(
        f"{IMAGE}, float[6,4,1,1] w, {PER_CHANNEL}",
        "a = Conv (x, w) b = Add (a, P) y = Mul (b, P)",
        "Conv Mul",
    ),
    "bias at run time": Case(f"{CONV}, float[6] c", f"a = Conv (x, W, c) {norm('a')}", None),
    "training": Case(
        CONV,
        f"a = Conv (x, W) {norm('a', 'b, m, v', '<training_mode = 1>')} y = Mul (b, #2.0)",
        None,
    ),
    "training by outputs": Case(
        CONV, f"a = Conv (x, W) {norm('a', 'y, m, v, s, t')}", None, opset=9
    ),
    "matmul and norm": fuses(DENSE, f"a = MatMul (x, W) {norm('a')}", "Gemm", opset=9),
    "matmul of doubles": Case(
        DENSE.replace("float", "double"),
        f"a = MatMul (x, W) {norm('a')}",
        "Gemm",
        tolerance={"rtol": 1e-12, "atol": 1e-12},
    ),
    "batched matmul": fuses(
        DENSE.replace("N,", "N,S,"), "a = MatMul (x, W) b = Mul (a, C) y = Add (b, C)", "MatMul Add"
    ),
    "norm of the rows": Case(DENSE.replace("N,", "N,6,"), f"a = MatMul (x, W) {norm('a')}", None),
    "matmul of integers": Case(
        DENSE.replace("float", "int32"), "a = MatMul (x, W) y = Add (a, C)", None
    ),
    "residual": fuses(DENSE, "a = MatMul (x, W) s = Sin (x) y = Add (s, a)", "Gemm Sin"),
    "gemm without bias": fuses(DENSE, "a = Gemm <beta = 3.0> (x, W) y = Add (a, x)", "Gemm"),
    "gemm with a bias already": Case(DENSE, "a = Gemm (x, W, x) y = Add (a, x)", None),
    "sum grows": Case(f"{DENSE}, float[2,6] z", "a = MatMul (x, W) y = Add (a, z)", None),
    "empty product": fuses(
        "float[N,S] x, float[S,6] w, float[6] C", "a = MatMul (x, w) y = Add (a, C)", "Gemm"
    ),
    "transposed factors": fuses(
        "float[4,N] x, float[5,4] z",
        "a = Transpose (x) b = Transpose (z) y = MatMul (a, b)",
        "Gemm",
    ),
    "transposed back": fuses(DENSE, "a = Transpose (x) y = Gemm <transA = 1> (a, W)", "Gemm"),
    "gemm needs a bias": Case(DENSE, "a = Transpose (x) y = MatMul (x, a)", None, opset=9),
    "heads": fuses(
        HEADS, f"{HEAD.format(1)} {HEAD.format(2)}", "Flatten Gemm Gemm Reshape Reshape"
    ),
    "one head": Case(HEADS, HEAD.format(1), None),
    "pad conv": window(conv(", pads = [1, 0, 0, 3], dilations = [2, 1]"), "Conv"),
    "pad valid conv": window(conv(', auto_pad = "VALID"'), "Conv"),
    "pad by axes": window(conv(), "Conv", "1, 2, 0, 3", ", , #[-1, 2]"),
    "pad by attribute": fuses(
        CONV, "p = Pad <pads = [0, 0, 1, 2, 0, 0, 0, 1]> (x) y = Conv (p, W)", "Conv", opset=9
    ),
    "pad same conv": window(conv(', auto_pad = "SAME_UPPER", strides = [2, 2]'), None),
    "pad with ones": window(conv(), None, value=", #1.0"),
    "pad with an input": window(conv(), None, value=", v"),
    "pad reflects": window(conv(), None, mode="reflect"),
    "pad crops": window(conv(), None, "0, 0, -1, 0, 0, 0, 1, 0"),
    "pad of the batch": window(conv(), None, "1, 0, 1, 1, 0, 0, 1, 1"),
    "pad average": window(pool("Average"), "AveragePool"),
    "pad padded average": window(pool("Average", ", pads = [1, 0, 0, 0]"), None),
    "pad counting average": window(
        pool("Average", ", pads = [1, 0, 0, 0], count_include_pad = 1"), "AveragePool"
    ),
    "pad rounding up": window(pool("Average", ", ceil_mode = 1"), None),
    "pad as wide as the window": window(pool("Average"), None, "0, 0, 3, 0, 0, 0, 0, 0"),
    "pad maximum with zeros": window(pool("Max"), None, first="Neg"),
    "pad maximum of relu": window(pool("Max"), "MaxPool", first="Relu"),
    "pad maximum with -inf": window(pool("Max"), "MaxPool", value=", #-inf", first="Neg"),
    "pad dilated maximum": window(pool("Max", ", dilations = [2, 2]"), None, first="Relu"),
    "pad maximum with indices": window(pool("Max", results="y, y1"), None, first="Relu"),
}

for transposed in 0, 1:
    CASES[f"gemm, transB = {transposed}"] = fuses(
        DENSE,
        f"a = Gemm <alpha = 0.5, beta = 3.0, transB = {transposed}> (x, W, C) {norm('a')}",
        "Gemm",
    )

test_fusion = make_test("shape-inference,clean-up-onnx,deduplicate-onnx", CASES)
