"""A small Krnl model for the tests of compiled libraries."""

import pathlib

import numpy as np

INPUTS = pathlib.Path(__file__).parents[1] / "Compiler" / "Inputs"
LOOKUP = INPUTS / "lookup.mlir"


def lookup_feeds(n=3):
    random = np.random.default_rng(n)
    return {"index": random.integers(0, 40, n), "x": random.standard_normal((n, 2), np.float32)}


def check_lookup(model, n=3):
    feeds = lookup_feeds(n)
    (y,) = model.run(["y"], feeds)
    np.testing.assert_array_equal(y, feeds["index"].astype("f4")[:, None] * feeds["x"], strict=True)
