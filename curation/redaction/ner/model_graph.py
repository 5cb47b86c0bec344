"""Build 8-bit ONNX graphs of the encoder, a BERT of twelve layers, from its published weights.

This spares users an install of PyTorch. Activations are scaled token by token, where the usual
dynamic quantisation scales a whole batch and so lets one conversation change another's result.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

# The tagger's head reads what these layers give. Layer 0 is the embeddings.
TAPPED_LAYERS = (0, 3, 6, 9)
_LAYERS, _HEADS, _WIDTH = 12, 12, 384
_RUNTIME = "com.microsoft"
# With seven bits a weight, processors without VNNI instructions cannot overflow their sums.
_LARGEST_WEIGHT = 63
_ROWS_AT_A_TIME = 10_000


def token_table(weights_file: Path) -> NDArray[Any]:
    """Each token's vector in 8 bits, with its scale. It is read in parts to save memory."""
    name = "embeddings.word_embeddings.weight"
    with safe_open(weights_file, "numpy") as weights:
        count = weights.get_slice(name).get_shape()[0]
    table = np.empty(count, dtype=[("scale", np.float32), ("values", np.int8, _WIDTH)])
    for start in range(0, count, _ROWS_AT_A_TIME):
        part = slice(start, min(start + _ROWS_AT_A_TIME, count))
        with safe_open(weights_file, "numpy") as weights:
            rows = weights.get_slice(name)[part]
        scale = np.abs(rows).max(axis=1, keepdims=True) / 127 + 1e-12
        table["scale"][part], table["values"][part] = scale[:, 0], np.round(rows / scale)
    return table


def lower_graph(weights_file: Path) -> bytes:
    """From the tokens' vectors to the outputs of the tapped layers, side by side."""
    graph = _Graph(weights_file)
    states = [graph.embeddings("input")]
    for layer in range(TAPPED_LAYERS[-1]):
        states.append(graph.layer(states[-1], layer))
    return graph.serialised(graph.add("Concat", *(states[at] for at in TAPPED_LAYERS), axis=-1))


def upper_graph(weights_file: Path) -> bytes:
    """The remaining layers, which only sentence embeddings need."""
    graph, hidden = _Graph(weights_file), "input"
    for layer in range(TAPPED_LAYERS[-1], _LAYERS):
        hidden = graph.layer(hidden, layer)
    return graph.serialised(hidden)


class _Graph:
    def __init__(self, weights_file: Path) -> None:
        self._file = weights_file
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def _weight(self, name: str) -> Any:
        with safe_open(self._file, "numpy") as weights:
            return weights.get_tensor(name)

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def embeddings(self, vectors: str) -> str:
        places = self._weight("embeddings.position_embeddings.weight")
        places = places + self._weight("embeddings.token_type_embeddings.weight")[0]
        length = self.add("Shape", vectors, start=1, end=2)
        places_used = self.add("Slice", places, np.array([0]), length)
        return self._normalise(vectors, places_used, "embeddings.LayerNorm")

    def layer(self, hidden: str, number: int) -> str:
        name = f"encoder.layer.{number}"
        quantised = self._quantise(hidden)
        parts = [
            self._linear(quantised, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        ]
        attended = self.add("MultiHeadAttention", *parts, num_heads=_HEADS, domain=_RUNTIME)
        attended = self._linear(self._quantise(attended), f"{name}.attention.output.dense")
        hidden = self._normalise(hidden, attended, f"{name}.attention.output.LayerNorm")
        wide = self._linear(self._quantise(hidden), f"{name}.intermediate.dense")
        wide = self.add("Gelu", wide, domain=_RUNTIME)
        narrow = self._linear(self._quantise(wide), f"{name}.output.dense")
        return self._normalise(hidden, narrow, f"{name}.output.LayerNorm")

    def _normalise(self, first: str, second: str, name: str) -> str:
        scale, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        total = self.add("Add", first, second)
        return self.add("LayerNormalization", total, scale, bias, epsilon=1e-12)

    def _quantise(self, values: str) -> tuple[str, str]:
        largest = self.add("ReduceMax", self.add("Abs", values), axes=[-1])
        scaled = self.add("Div", values, largest)
        return self.add("QuantizeLinear", scaled, np.float32(1 / 127), np.uint8(128)), largest

    def _linear(self, quantised: tuple[str, str], name: str) -> str:
        values, largest = quantised
        matrix = self._weight(f"{name}.weight").T
        step = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT
        inputs = np.round(matrix / step).astype(np.int8), np.float32(1 / 127), step, np.uint8(128)
        product = self.add("MatMulIntegerToFloat", values, *inputs, domain=_RUNTIME)
        return self.add("Add", self.add("Mul", product, largest), self._weight(f"{name}.bias"))

    def serialised(self, result: str) -> bytes:
        describe = helper.make_tensor_value_info
        given = describe("input", TensorProto.FLOAT, ["batch", "tokens", _WIDTH])
        output = describe(result, TensorProto.FLOAT, ["batch", "tokens", "features"])
        graph = helper.make_graph(self._nodes, "encoder", [given], [output], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        return bytes(model.SerializeToString())
