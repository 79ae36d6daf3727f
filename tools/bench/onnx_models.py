"""ONNX models for the tests and the timings of `rewright simplify`."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from tools.bench.inputs import cached_input

LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"
LIGHT_NETWORKS = sorted(path.stem.removeprefix("light_") for path in LIGHT.glob("*.onnx"))

# Repository and file.
HUB_MODELS = {
    "MiniLM": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "MiniLM int8": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "Piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "Kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
}


def all_nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            for subgraph in [attribute.g] if attribute.HasField("g") else attribute.graphs:
                yield from all_nodes(subgraph)


def count_ops(model: onnx.ModelProto) -> Counter[str]:
    """Nodes by op type, in subgraphs too. Constant nodes count as initializers: not at all."""
    return Counter(n.op_type for n in all_nodes(model.graph) if n.op_type != "Constant")


def hub_model(name: str) -> Path:
    from huggingface_hub import hf_hub_download  # Slow to import, and most tests do without.

    return Path(hf_hub_download(*HUB_MODELS[name]))


def draw(shape: list[int], is_factor: bool, random: np.random.Generator) -> NDArray[np.float32]:
    """Values under which activations neither die out nor overflow in a deep network."""
    values = random.random(shape, np.float32)
    values -= 0.5
    if is_factor:
        values *= 0.5
        values += 1
    else:
        # No Relu halves what a depthwise convolution gives.
        gain = 8 if len(shape) == 4 and shape[1] == 1 else 18
        values *= math.sqrt(gain / math.prod(shape[1:])) if len(shape) > 1 else 0.2
    return values


def seed_weights(name: str) -> bytes:
    model = onnx.load(light_network(name, seeded=False))
    graph, random = model.graph, np.random.default_rng(0)
    nodes = [node for node in graph.node if node.op_type != "ConstantOfShape"]
    factors = {n.input[i] for n in nodes if n.op_type == "BatchNormalization" for i in (1, 4)}
    factors |= {node.input[1] for node in nodes if node.op_type == "Mul"}
    factors |= {n.input[0] for n in nodes if n.op_type == "Unsqueeze" and n.output[0] in factors}

    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in constants]
    for node in graph.node:
        if node.op_type == "ConstantOfShape":
            shape = constants.pop(node.input[0]).tolist()
            constants[node.output[0]] = draw(shape, node.output[0] in factors, random)
    # The branches of a residual network add up, until Softmax would give only 0 and 1.
    summed = {name for node in nodes if node.op_type == "Sum" for name in node.input}
    for node in nodes:
        if node.op_type == "BatchNormalization" and node.output[0] in summed:
            constants[node.input[1]] = constants[node.input[1]] / 4

    graph.CopyFrom(helper.make_graph(nodes, graph.name, inputs, graph.output))
    for key, values in constants.items():
        graph.initializer.append(numpy_helper.from_array(values, key))
    model.ir_version = 4  # The first in which an initializer need not be an input.
    return bytes(model.SerializeToString())


def light_network(name: str, seeded: bool = True) -> Path:
    """One of LIGHT_NETWORKS: as shipped, or with random weights (vgg19: 575 MB)."""
    if seeded:
        return cached_input(seed_weights, name, suffix=".onnx")
    return LIGHT / f"light_{name}.onnx"


def residual_chain(nodes: int) -> bytes:
    """Blocks of ten nodes, each with weights of its own and work for every step of `simplify`."""
    random, lines, weights = np.random.default_rng(0), [], []
    for i in range(nodes // 10):
        lines.append(f"""
            c{i} = Conv (x{i}, w{i})
            b{i} = BatchNormalization (c{i}, s{i}, m{i}, m{i}, s{i})
            r{i} = Relu (b{i})
            d{i} = Shape <end = 1> (r{i})
            t{i} = Concat <axis = 0> (d{i}, rest)
            f{i} = Reshape (r{i}, t{i})
            g{i} = Softmax (f{i})
            e{i} = Shape (x{i})
            h{i} = Reshape (g{i}, e{i})
            x{i + 1} = Add (h{i}, x{i})""")
        for key, shape in ("w", [4, 4, 1, 1]), ("s", [4]), ("m", [4]):
            weights.append(numpy_helper.from_array(draw(shape, key == "s", random), f"{key}{i}"))
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 18]>
        chain (float[N, 4, 2, 2] x0) => (float[N, 4, 2, 2] x{nodes // 10})
        <int64[1] rest = {{16}}> {{ {"".join(lines)} }}""")
    model.graph.initializer.extend(weights)
    return bytes(model.SerializeToString())
