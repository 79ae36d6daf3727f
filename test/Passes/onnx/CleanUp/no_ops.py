# RUN: %pytest %s
"""Nodes that give back an input go, and those that only seem to stay."""

from support.onnx_rewrites import Case, make_test

X = "float[N,4] x"
IMAGE = "float[N,2,4,4] x"
MAX = 2**63 - 1


def goes(body, inputs=X, **options):
    return Case(inputs, f"{body} y = Sin (a)", "Sin", **options)


def stays(body, inputs=X, **options):
    return Case(inputs, body, None, **options)


def casts(source, middle, target, left):
    scale = f"s = Mul (x, #100.0) i = Cast <to = {source}> (s)"
    body = f"{scale} m = Cast <to = {middle}> (i) y = Cast <to = {target}> (m)"
    return Case("float[8,4] x", body, "Mul " + "Cast " * left)


FLOAT, UINT8, INT8, INT32, INT64, BOOL, HALF, DOUBLE = 1, 2, 3, 6, 7, 9, 10, 11
TRUE = "t = Constant <value = bool {1}> ()"
FALSE = "f = Constant <value = bool {0}> ()"
MINUS_ZERO = "z = Mul (x, #0.0)"

CASES = {
    "identity": goes("a = Identity (x)"),
    "identity from input to output": stays("y = Identity (x)"),
    "identity between outputs": stays("y = Sin (x) y1 = Identity (y)"),
    "identity before output": Case(X, "a = Sin (x) y = Identity (a)", "Sin"),
    "identity of a capture": stays(
        "y = If (c) <then_branch = t () => (a) { a = Identity (x) },"
        " else_branch = e () => (b) { b = Sin (x) }>",
        f"{X}, bool c",
    ),
    "dead nodes": Case(X, "a = Cos (x) b = RandomNormalLike (a) y = Sin (x)", "Sin"),
    "dropout": goes("a = Dropout (x)"),
    "dropout with ratio attribute": goes("a, m = Dropout <ratio = 0.5> (x)", opset=9),
    "dropout not training": goes(f"{FALSE} a, m = Dropout (x, #0.5, f)"),
    "dropout training": stays(f"{TRUE} y = Dropout <seed = 1> (x, #0.5, t)"),
    "dropout maybe training": stays("y = Dropout <seed = 1> (x, #0.5, t)", f"{X}, bool t"),
    "dropout mask": stays("y, y1 = Dropout (x)"),
    "expand": goes("a = Expand (x, #[1, 4])"),
    "expand adds an axis": stays("y = Expand (x, #[1, 1, 4])"),
    "expand may grow": stays("y = Expand (x, #[2, 4])"),
    "tile": goes("a = Tile (x, #[1, 1])"),
    "variadic": goes("b = Sum (x) c = Max (b) d = Min (c) e = Mean (d) a = Concat <axis = 0> (e)"),
    "split": goes("a = Split <axis = 1> (x, #[4])"),
    "pad": goes('a = Pad <mode = "edge"> (x, #[0, 0, 0, 0])'),
    "pad that shifts": stays("y = Pad (x, #[0, 1, 0, -1])"),
    "slice": goes(f"b = Slice (x, #[0], #[{MAX}]) a = Slice (b, #[-4], #[9], #[1])"),
    "slice that reverses": stays("y = Slice (x, #[-1], #[-9], #[1], #[-1])"),
    "slice of an open extent": stays("y = Slice (x, #[0], #[2])"),
    "pool": goes(
        "b = MaxPool <kernel_shape = [1, 1]> (x) a = AveragePool <kernel_shape = [1, 1]> (b)", IMAGE
    ),
    "pool with strides": stays("y = MaxPool <kernel_shape = [1, 1], strides = [2, 1]> (x)", IMAGE),
    "pool with indices": stays("y, y1 = MaxPool <kernel_shape = [1, 1]> (x)", IMAGE),
    "neutral": goes(
        "b = Mul (#1.0, x) c = Div (b, #[1.0]) d = Pow (c, #1) e = Sub (d, #0.0) a = Add (e, #-0.0)"
    ),
    "neutral on the wrong side": stays("y = Div (#1.0, x) y1 = Sub (#0.0, x) y2 = Pow (#1.0, x)"),
    "neutral that broadcasts": stays("y = Mul (x, #[1.0, 1.0])", "float[N] x"),
    "neutral that adds an axis": stays("y = Mul (x, #[1.0])", "float x"),
    "integer zero": Case("int64[N] x", "a = Add (#0, x) y = Abs (a)", "Abs"),
    "sign of zero": stays(f"{MINUS_ZERO} a = Add (z, #0.0) y = Reciprocal (a)"),
    "sign of zero unseen": Case(X, f"{MINUS_ZERO} a = Add (z, #0.0) y = Exp (a)", "Mul Exp"),
    "logic": Case(
        "bool[N,4] x",
        f"{TRUE} {FALSE} a = And (x, t) b = Or (f, a) c = Xor (b, f) y = Not (c)",
        "Not",
    ),
    "logic that decides": stays(f"{TRUE} {FALSE} y = And (x, f) y1 = Or (x, t)", "bool[N,4] x"),
    "twice": Case(X, "a = Neg (x) b = Neg (a) c = Relu (b) y = Relu (c)", "Relu"),
    "rounded twice": Case(
        X,
        " ".join(
            f"a{i} = {op} (x) y{i} = {op} (a{i})"
            for i, op in enumerate(["Abs", "Ceil", "Floor", "Round", "Sign"])
        ),
        "Abs Ceil Floor Round Sign",
    ),
    "inverted twice": Case(
        "int32[4] x", "a = BitwiseNot (x) b = BitwiseNot (a) y = Abs (b)", "Abs"
    ),
    "where of not": Case(f"{X}, bool[4] c", "n = Not (c) y = Where (n, x, #2.0)", "Where"),
    "where decided": goes(f"{TRUE} {FALSE} b = Where (t, x, #2.0) a = Where (f, #2.0, b)"),
    "where decided that broadcasts": stays(f"{TRUE} y = Where (t, #2.0, x)"),
    "where without a choice": goes("a = Where (c, x, x)", f"{X}, bool[4] c"),
    "cast": goes("b = Cast <to = 1> (x) a = CastLike (b, x)"),
    "cast like": Case(f"{X}, double[1] d", "e = Abs (d) y = CastLike (x, e)", "Cast"),
    "cast through wider float": casts(HALF, DOUBLE, HALF, 1),
    "cast through wider integer": casts(INT8, INT64, FLOAT, 2),
    "cast of bool": casts(BOOL, HALF, INT32, 2),
    "cast through narrower float": casts(DOUBLE, HALF, DOUBLE, 2),
    "cast through integer": casts(DOUBLE, INT32, DOUBLE, 2),
    "cast through bool": casts(INT32, BOOL, INT32, 3),
    "cast through unsigned": casts(INT8, UINT8, INT32, 3),
    "cast through float": casts(INT32, FLOAT, INT32, 3),
    "expand before broadcast": Case(
        f"{X}, float[4] b", "s = Shape (x) e = Expand (b, s) y = Add (x, e)", "Add"
    ),
    "expand wider than broadcast": stays("e = Expand (x, #[3, 4]) y = Add (x, e)", "float[1,4] x"),
    "expand on both sides": Case(
        "float[4] x, float[4] z",
        "a = Expand (x, #[3, 4]) b = Expand (z, #[3, 4]) y = Sub (a, b)",
        "Expand Sub",
    ),
}

test_no_ops = make_test("shape-inference,clean-up-onnx", CASES)
