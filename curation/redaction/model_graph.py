"""Build an 8-bit ONNX graph of DistilBERT's token classifier from its published weights.

This spares users an install of PyTorch. Activations are scaled token by token, where the usual
dynamic quantisation scales a whole batch and so lets one conversation change another's result.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_LAYERS, _HEADS = 6, 12
_RUNTIME = "com.microsoft"
# With seven bits a weight, processors without VNNI instructions cannot overflow their sums.
_LARGEST_WEIGHT = 63


def build_graph(weights_file: Path) -> bytes:
    """A model from `ids` and `lengths` to each token's `probabilities` of the nine tags."""
    graph = _Graph(load_file(weights_file))
    hidden = graph.embeddings()
    for layer in range(_LAYERS):
        hidden = graph.layer(hidden, f"distilbert.transformer.layer.{layer}")
    scores = graph.add("MatMul", hidden, graph.weights["classifier.weight"].T)
    scores = graph.add("Add", scores, graph.weights["classifier.bias"])
    graph.nodes.append(helper.make_node("Softmax", [scores], ["probabilities"], axis=-1))
    return graph.serialised()


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def embeddings(self) -> str:
        table = self.weights["distilbert.embeddings.word_embeddings.weight"].astype(np.float16)
        words = self.add("Cast", self.add("Gather", table, "ids"), to=TensorProto.FLOAT)
        places = self.weights["distilbert.embeddings.position_embeddings.weight"]
        places_used = self.add("Slice", places, np.array([0]), self.add("Shape", "ids", start=1))
        return self._normalise(words, places_used, "distilbert.embeddings.LayerNorm")

    def layer(self, hidden: str, name: str) -> str:
        quantised = self._quantise(hidden)
        parts = [self._linear(quantised, f"{name}.attention.{part}_lin") for part in "qkv"]
        attended = self.add(
            "MultiHeadAttention", *parts, "", "lengths", num_heads=_HEADS, domain=_RUNTIME
        )
        attended = self._linear(self._quantise(attended), f"{name}.attention.out_lin")
        hidden = self._normalise(hidden, attended, f"{name}.sa_layer_norm")
        wide = self._linear(self._quantise(hidden), f"{name}.ffn.lin1")
        wide = self.add("Gelu", wide, domain=_RUNTIME)
        narrow = self._linear(self._quantise(wide), f"{name}.ffn.lin2")
        return self._normalise(hidden, narrow, f"{name}.output_layer_norm")

    def _normalise(self, first: str, second: str, name: str) -> str:
        scale, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        total = self.add("Add", first, second)
        return self.add("LayerNormalization", total, scale, bias, epsilon=1e-12)

    def _quantise(self, values: str) -> tuple[str, str]:
        largest = self.add("ReduceMax", self.add("Abs", values), axes=[-1])
        scaled = self.add("Div", values, largest)
        return self.add("QuantizeLinear", scaled, np.float32(1 / 127), np.uint8(128)), largest

    def _linear(self, quantised: tuple[str, str], name: str) -> str:
        values, largest = quantised
        matrix = self.weights[f"{name}.weight"].T
        step = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT
        inputs = np.round(matrix / step).astype(np.int8), np.float32(1 / 127), step, np.uint8(128)
        product = self.add("MatMulIntegerToFloat", values, *inputs, domain=_RUNTIME)
        return self.add("Add", self.add("Mul", product, largest), self.weights[f"{name}.bias"])

    def serialised(self) -> bytes:
        describe = helper.make_tensor_value_info
        inputs = [
            describe("ids", TensorProto.INT64, ["batch", "tokens"]),
            describe("lengths", TensorProto.INT32, ["batch"]),
        ]
        output = describe("probabilities", TensorProto.FLOAT, ["batch", "tokens", 9])
        graph = helper.make_graph(self.nodes, "names", inputs, [output], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        return bytes(model.SerializeToString())
