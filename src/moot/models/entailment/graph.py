"""A DeBERTa-v3 classifier as an ONNX graph, built from its published weights so that torch is not needed.

The graph reads one unpadded sequence, which keeps a result independent of whatever else is being judged. Word
vectors and relative positions are its inputs: the vocabulary is half of the model, and stays on disk.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]

_BLOCK = 128
"""Weights and activations are scaled to 8 bits in blocks of this size. One scale per tensor ruins DeBERTa."""


def build(config: dict[str, Any], tensor: Callable[[str], Array]) -> bytes:
    """The serialised graph, from the model's configuration and a function that gives a weight by name."""
    graph = _Graph(config, tensor)
    hidden = graph.normalised("words", "deberta.embeddings.LayerNorm")
    layers = config["num_hidden_layers"]
    for layer in range(layers):
        hidden = graph.layer(hidden, f"deberta.encoder.layer.{layer}", first_token_only=layer == layers - 1)
    pooled = graph.op("Gelu", graph.dense(hidden, "pooler.dense"))
    weight, bias = (graph.constant(graph.weight(f"classifier.{part}")) for part in ("weight", "bias"))
    return graph.serialised(graph.op("Softmax", graph.op("Gemm", pooled, weight, bias, transB=1)))


class _Graph:
    def __init__(self, config: dict[str, Any], tensor: Callable[[str], Array]) -> None:
        self._tensor = tensor
        self._width: int = config["hidden_size"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        table = self.weight("deberta.encoder.rel_embeddings.weight")
        table = (table - table.mean(-1, keepdims=True)) / np.sqrt(table.var(-1, keepdims=True) + self._epsilon)
        scale, shift = (self.weight(f"deberta.encoder.LayerNorm.{part}") for part in ("weight", "bias"))
        self._distance_vectors: Array = table * scale + shift

    def weight(self, name: str) -> Array:
        return self._tensor(name).astype(np.float32)

    def constant(self, value: Array) -> str:
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, dtype=np.int64))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def normalised(self, value: str, name: str) -> str:
        scale, shift = (self.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.op("LayerNormalization", value, scale, shift, epsilon=self._epsilon)

    def dense(self, value: str, name: str) -> str:
        weight = self.weight(f"{name}.weight")
        outputs, inputs = weight.shape
        bias = self.constant(self.weight(f"{name}.bias"))
        blocks = weight.reshape(outputs, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(-1, keepdims=True) / 127, np.float32(1e-12))
        product = self.op(
            "MatMulNBits",
            value,
            self.constant((np.rint(blocks / scales) + 128).astype(np.uint8)),
            self.constant(scales.reshape(outputs, -1)),
            domain="com.microsoft",
            K=inputs,
            N=outputs,
            bits=8,
            block_size=_BLOCK,
            accuracy_level=4,
        )
        return self.op("Add", product, bias)

    def layer(self, hidden: str, name: str, *, first_token_only: bool) -> str:
        """The classifier reads only the first token, so the last layer's feed-forward part skips the others."""
        attended = self._attention(hidden, f"{name}.attention.self")
        if first_token_only:
            hidden, attended = (self.op("Gather", value, self.integers(0)) for value in (hidden, attended))
        hidden = self._added(hidden, attended, f"{name}.attention.output")
        return self._added(hidden, self.op("Gelu", self.dense(hidden, f"{name}.intermediate.dense")), f"{name}.output")

    def _added(self, hidden: str, update: str, name: str) -> str:
        return self.normalised(self.op("Add", self.dense(update, f"{name}.dense"), hidden), f"{name}.LayerNorm")

    def _attention(self, hidden: str, name: str) -> str:
        """Disentangled attention (arXiv 2006.03654): word to word, word to distance, and distance to word."""
        query, key, value = (self._by_head(self.dense(hidden, f"{name}.{p}_proj")) for p in ("query", "key", "value"))
        by_content = self.op("MatMul", query, self.op("Transpose", key, perm=[0, 2, 1]))
        from_query = self._by_distance(query, f"{name}.key_proj", "query_distances")
        from_key = self._by_distance(key, f"{name}.query_proj", "key_distances")
        scores = self.op("Add", self.op("Add", by_content, from_query), self.op("Transpose", from_key, perm=[0, 2, 1]))
        scale = self.constant(np.array([(3 * self._width / self._heads) ** -0.5], dtype=np.float32))
        mixed = self.op("MatMul", self.op("Softmax", self.op("Mul", scores, scale)), value)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), self.integers(-1, self._width))

    def _by_head(self, value: str) -> str:
        return self.op("Transpose", self.op("Reshape", value, self.integers(0, self._heads, -1)), perm=[1, 0, 2])

    def _by_distance(self, tokens: str, projection: str, distances: str) -> str:
        table = self._distance_vectors @ self.weight(f"{projection}.weight").T + self.weight(f"{projection}.bias")
        by_head = self.constant(table.reshape(len(table), self._heads, -1).transpose(1, 2, 0))
        in_reach = self.op("Slice", by_head, "first_bucket", "end_bucket", self.integers(2))
        return self.op("GatherElements", self.op("MatMul", tokens, in_reach), distances, axis=2)

    def serialised(self, output: str) -> bytes:
        declare = helper.make_tensor_value_info
        square: list[int | str] = [self._heads, "tokens", "tokens"]
        inputs = [
            declare("words", TensorProto.FLOAT, ["tokens", self._width]),
            *(declare(name, TensorProto.INT32, square) for name in ("query_distances", "key_distances")),
            *(declare(name, TensorProto.INT64, [1]) for name in ("first_bucket", "end_bucket")),
        ]
        graph = helper.make_graph(
            self._nodes, "deberta", inputs, [declare(output, TensorProto.FLOAT, None)], self._constants
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())
