"""Writes an ONNX graph with int8 linear layers, one weight at a time, so that no model is ever whole in memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from alertd.inference.shapes import PROBE_WIDTH

Array = NDArray[Any]
FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
_INLINE_BYTES = 16_384
_ALIGNMENT = 65_536  # lets the runtime map each weight from the file


class Weights:
    """The tensors of a safetensors file, by name."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __getitem__(self, name: str) -> Array:
        # Opened for each tensor: pages of a mapping that stays open would add up to the file's whole size.
        with safe_open(self._path, "np") as file:
            return np.array(file.get_tensor(name), np.float32)


def quantise(matrix: Array) -> tuple[Array, Array]:
    """Symmetric int8, with a scale for each row."""
    scale = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-12) / 127
    scaled = matrix / scale[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scale.astype(np.float32)


class Graph:
    """Each method adds nodes and returns the name of their result.

    Arrays and lists given as inputs become constants.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data = path.with_suffix(".weights")
        self._data.unlink(missing_ok=True)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, kind: int, shape: Sequence[int | str]) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, value: Array | Sequence[int]) -> str:
        array, name = np.asarray(value), f"c{len(self._constants)}"
        if array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        with self._data.open("ab") as file:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            place = {"location": self._data.name, "offset": file.tell(), "length": file.write(array.tobytes())}
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return name

    def many(self, kind: str, results: int, *inputs: str | Array | Sequence[int], **attributes: Any) -> list[str]:
        names = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        outputs = [f"n{len(self._nodes)}_{index}" for index in range(results)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: str | Array | Sequence[int], **attributes: Any) -> str:
        return self.many(kind, 1, *inputs, **attributes)[0]

    def split(self, x: str, parts: int, axis: int = -1) -> list[str]:
        return self.many("Split", parts, x, axis=axis, num_outputs=parts)

    def linear(self, x: str, weight: Array, bias: Array | None = None) -> str:
        """`x @ weight.T + bias`, with `x` quantised as it comes."""
        values, scale = quantise(weight.reshape(len(weight), -1))
        rest = [] if bias is None else ["", self.constant(bias)]
        return self.op("DynamicQuantizeMatMul", x, values.T, scale, *rest, domain="com.microsoft")

    def lookup(self, table: Array, ids: str) -> str:
        """Rows of an embedding table that is kept as int8."""
        values, scale = quantise(table)
        rows = self.op("Cast", self.op("Gather", values, ids), to=FLOAT)
        return self.op("Mul", rows, self.op("Gather", scale[:, None], ids))

    def norm(self, x: str, weights: Weights, name: str, epsilon: float = 1e-5) -> str:
        return self.op("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=epsilon)

    def heads(self, x: str, count: int, order: Sequence[int] = (1, 0, 2)) -> str:
        """[time, width] as [head, time, depth], or in another order."""
        return self.op("Transpose", self.op("Reshape", x, [0, count, -1]), perm=order)

    def attend(self, scores: str, values: str, count: int) -> str:
        """Mixes [time, width] values by [head, time, time] scores."""
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=-1), self.heads(values, count))
        return self.op("Reshape", self.op("Transpose", mixed, perm=(1, 0, 2)), [0, -1])

    def save(self, *outputs: str) -> None:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, self._path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        self._path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


def write_probe(folder: Path) -> None:
    """A product of the largest int8 values, which shows whether a processor computes such products exactly."""
    graph, shape = Graph(folder / "probe.onnx"), (PROBE_WIDTH, PROBE_WIDTH)
    graph.save(graph.linear(graph.input("ones", FLOAT, shape), np.ones(shape, np.float32)))
