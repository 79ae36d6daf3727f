# RUN: %pytest %s
"""Shape values that are known in symbols."""

from support.onnx_rewrites import Case, make_test

X = "float[N,S,6] x"
PICK = "s = Shape (x) n = Gather (s, #[0]) m = Gather (s, #[1])"

CASES = {
    "constant": Case(X, "s = Shape (x) k = Gather (s, #2) t = Mul (k, #2) y = Neg (t)", ""),
    "same shape": Case(
        X,
        "s = Shape (x) a = Sin (x) t = Shape (a) y = Expand (a, s) y1 = Tile (x, t)",
        "Shape Sin Tile",
    ),
    "other names": Case("float[N] x, float[S] z", "y = Shape (x) y1 = Shape (z)", None),
    "no names": Case("float[?] x, float[?] z", "y = Shape (x) y1 = Shape (z)", None),
    "one gather": Case(X, f"{PICK} y = Concat <axis = 0> (m, #[6], n)", "Shape Gather"),
    "one concat": Case(
        X,
        f"{PICK} c = Concat <axis = 0> (n, #[0, 1], m) r = Reshape (c, #[2, 2])"
        " t = Transpose <perm = [1, 0]> (r) y = Reshape (t, #[4])",
        "Shape Gather Gather Concat",
    ),
    "polynomials": Case(
        X,
        f"{PICK} a = Add (m, #1) p = Mul (n, a) b = Mul (m, n) q = Add (b, n)"
        " y = Mod (p, #5) y1 = Mod (q, #7)",
        "Shape Gather Gather Add Mul Mod Mod",
    ),
    "slice may be shorter": Case(X, "a = Slice (x, #[0], #[1]) y = Shape (x) y1 = Shape (a)", None),
    "broadcast may be longer": Case(
        "float[N] x, float[S] z",
        "a = Add (x, z) y = Shape (x) y1 = Shape (a)",
        None,
        runs=({"N": 1, "S": 3}, {"N": 3, "S": 1}, {"N": 1, "S": 0}),
    ),
    "branch is out of sight": Case(
        f"{X}, bool c",
        "y = If (c) <then_branch = t () => (p) { p = Shape (x) },"
        " else_branch = e () => (q) { s = Shape (x) q = Neg (s) }> y1 = Shape (x)",
        None,
    ),
}

test_shapes = make_test("shape-inference,resolve-shapes-onnx,clean-up-onnx", CASES)
