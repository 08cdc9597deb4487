"""Building an ONNX graph with arithmetic on its values."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper


@dataclass
class Graph:
    nodes: list[NodeProto] = field(default_factory=list)
    constants: list[TensorProto] = field(default_factory=list)
    floats: type[np.floating[Any]] = np.float32

    def node(self, kind: str, *inputs: Any, **attributes: Any) -> "Value":
        """An input is a `Value` or a constant.

        Constants that are not whole become the graph's floats.
        """
        names = [each.name if isinstance(each, Value) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"v{len(self.nodes)}"], **attributes))
        return Value(self, self.nodes[-1].output[0])

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.int64 if array.dtype.kind in "iu" else self.floats)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)


@dataclass(frozen=True)
class Value:
    """Rows × columns."""

    graph: Graph
    name: str

    def then(self, kind: str, *inputs: Any, **attributes: Any) -> "Value":
        return self.graph.node(kind, self, *inputs, **attributes)

    def reduced(self, kind: str) -> "Value":
        """To one column, by Sum, Mean, Min or Max."""
        return (
            self.then("ReduceSum", [1]) if kind == "Sum" else self.then(f"Reduce{kind}", axes=[1])
        )

    def squared_lengths(self) -> "Value":
        return (self * self).reduced("Sum")

    def where(self, then: Any, otherwise: Any) -> "Value":
        return self.then("Where", then, otherwise)

    def __add__(self, other: Any) -> "Value":
        return self.then("Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self.then("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return self.then("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return self.then("Div", other)

    def __matmul__(self, other: Any) -> "Value":
        return self.then("MatMul", other)

    def __gt__(self, other: Any) -> "Value":
        return self.then("Greater", other)

    def __lt__(self, other: Any) -> "Value":
        return self.then("Less", other)
