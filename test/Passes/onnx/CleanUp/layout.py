# RUN: %pytest %s
"""Chains of nodes that only move elements."""

import itertools

from support.onnx_rewrites import Case, make_test

X = "float[N,S,6] x"
STATIC = "float[2,3,4] x"
ROWS = "s = Shape (x) n = Gather (s, #[0]) m = Gather (s, #[1])"

CASES = {
    "transposes by default": Case(X, "a = Transpose (x) b = Transpose (a) y = Sin (b)", "Sin"),
    "transpose also an output": Case(
        X, "y = Transpose <perm = [1, 0, 2]> (x) y1 = Transpose <perm = [0, 2, 1]> (y)", None
    ),
    "transpose of unit axes": Case(
        "float[2,1,4] x", "a = Transpose <perm = [1, 0, 2]> (x) y = Reshape (a, #[8])", "Reshape"
    ),
    "transpose of a square": Case("float[3,3] x", "a = Transpose (x) y = Reshape (a, #[9])", None),
    "reshapes": Case(X, "a = Reshape (x, #[-1, 3]) y = Reshape (a, #[-1, 2])", "Reshape"),
    "reshape back": Case(
        STATIC, "a = Flatten (x) b = Reshape (a, #[2, 3, 4]) y = Sin (b)", "Sin", opset=9
    ),
    "reshape copies an extent": Case(
        STATIC, "a = Reshape (x, #[4, 6]) y = Reshape (a, #[0, 2, 3])", "Reshape"
    ),
    "reshape copies an open extent": Case(
        X, "a = Reshape (x, #[-1, 6]) y = Reshape (a, #[0, 2, 3])", "Reshape"
    ),
    "reshape to an empty axis": Case(
        "float[2,0] x", "a = Flatten (x) y = Reshape <allowzero = 1> (a, #[0, 5])", "Reshape"
    ),
    "reshape to a scalar": Case("float[1] x", "a = Unsqueeze (x, #[0]) y = Squeeze (a)", "Squeeze"),
    "unsqueezes": Case(X, "a = Unsqueeze (x, #[1]) y = Unsqueeze (a, #[0, -1])", "Unsqueeze"),
    "unsqueezes by attribute": Case(
        X, "a = Unsqueeze <axes = [1]> (x) y = Unsqueeze <axes = [2]> (a)", "Unsqueeze", opset=9
    ),
    "squeezes": Case("float[1,N,1] x", "a = Squeeze (x, #[0]) y = Squeeze (a, #[1])", "Squeeze"),
    "squeeze undoes": Case(X, "a = Unsqueeze (x, #[1]) b = Squeeze (a, #[-3]) y = Sin (b)", "Sin"),
    "squeeze of whatever is 1": Case(
        X, "a = Unsqueeze (x, #[1]) b = Squeeze (a) c = Shape (b) y = Abs (c)", None
    ),
    "unit axis moves past open ones": Case(
        "float[1,N,S] x", "a = Squeeze (x, #[0]) y = Unsqueeze (a, #[2])", None
    ),
    "target copies": Case(
        X, f"{ROWS} t = Concat <axis = 0> (n, m, #[2, 3]) y = Reshape (x, t)", "Reshape"
    ),
    "target with allowzero": Case(
        X,
        f"{ROWS} t = Concat <axis = 0> (n, m, #[2, 3]) y = Reshape <allowzero = 1> (x, t)",
        "Reshape",
    ),
    "target keeps its -1": Case(
        X, f"{ROWS} t = Concat <axis = 0> (n, #[-1]) y = Reshape (x, t)", "Reshape"
    ),
    "target gains a -1": Case(
        X, f"{ROWS} p = Mul (n, m) t = Concat <axis = 0> (p, #[6]) y = Reshape (x, t)", "Reshape"
    ),
    "target of an empty batch": Case(
        X, f"{ROWS} t = Concat <axis = 0> (n, #[6], m) y = Reshape (x, t)", None
    ),
    "target swaps": Case(X, f"{ROWS} t = Concat <axis = 0> (m, n, #[6]) y = Reshape (x, t)", None),
    "keep dims": Case(
        X, "a = ReduceSum <keepdims = 0> (x, #[2, 0]) y = Unsqueeze (a, #[0, -1])", "ReduceSum"
    ),
    "drop dims": Case(X, "a = ArgMax <axis = -1> (x) y = Squeeze (a, #[2])", "ArgMax"),
    "keep other dims": Case(
        X, "a = ReduceSum <keepdims = 0> (x, #[2]) y = Unsqueeze (a, #[1])", None
    ),
    "keep dims of an output": Case(
        X, "y = ReduceSum <keepdims = 0> (x, #[2]) y1 = Unsqueeze (y, #[2])", None
    ),
    "gather": Case(X, "a = Gather <axis = 2> (x, #-2) y = Unsqueeze (a, #[-1])", "Gather"),
    "gather of another axis": Case(
        X, "a = Gather <axis = 2> (x, #1) y = Unsqueeze (a, #[0])", None
    ),
    "slices": Case(
        X, "a = Slice (x, #[1], #[9]) y = Slice (a, #[-1], #[-9], #[-1], #[-2])", "Slice"
    ),
    "slices by attribute": Case(
        X,
        "a = Slice <starts = [1], ends = [9]> (x)"
        " y = Slice <starts = [2], ends = [4], axes = [2]> (a)",
        "Slice",
        opset=9,
    ),
    "slices of one axis": Case(
        X, "a = Slice (x, #[1], #[5], #[2]) y = Slice (a, #[1], #[3], #[-1])", None
    ),
    "concats": Case(
        f"{X}, float[N,S,0] e, float[N,S,1] z",
        "a = Concat <axis = 2> (x, z) b = Concat <axis = -1> (z, e, a)"
        " y = Concat <axis = 2> (b, x)",
        "Concat",
    ),
    "concats of two axes": Case(
        X, "a = Concat <axis = 0> (x, x) y = Concat <axis = 1> (a, a)", None
    ),
    "concat also an output": Case(
        X, "y = Concat <axis = 0> (x, x) y1 = Concat <axis = 0> (y, x)", None
    ),
    "concat of empties": Case("float[0,2] x", "y = Concat <axis = 0> (x, x)", None),
}

for first, second in itertools.product(itertools.permutations(range(3)), repeat=2):
    CASES[f"transposes {first} {second}"] = Case(
        STATIC,
        f"a = Transpose <perm = {list(first)}> (x) b = Transpose <perm = {list(second)}> (a)"
        " y = Neg (b)",
        "Neg" + " Transpose" * ([first[axis] for axis in second] != [0, 1, 2]),
    )

test_layout = make_test("shape-inference,clean-up-onnx", CASES)
