"""A rooted family tree as two flat sequences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import newick
import numpy as np
from numpy.typing import NDArray


@dataclass(eq=False)
class Clade:
    """A node of a tree that is still being put together."""

    label: str = ""
    children: list["Clade"] = field(default_factory=list)

    def walk(self) -> Iterator["Clade"]:
        """This node and all below it, parents first. Trees can be deeper than Python's stack."""
        stack = [self]
        while stack:
            yield (clade := stack.pop())
            stack.extend(reversed(clade.children))


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in preorder, with the root at 0. The leaves are the doculects."""

    parent: NDArray[np.int32]
    label: Sequence[str]

    @classmethod
    def from_clade(cls, root: Clade) -> "Tree":
        clades = list(root.walk())
        number = {clade: index for index, clade in enumerate(clades)}
        parent = np.full(len(clades), -1, np.int32)
        for clade in clades:
            parent[[number[child] for child in clade.children]] = number[clade]
        return cls(parent, [clade.label for clade in clades])

    def __len__(self) -> int:
        return len(self.parent)

    def leaves(self) -> dict[str, int]:
        """The node of each doculect."""
        inner = set(self.parent.tolist())
        return {label: node for node, label in enumerate(self.label) if node not in inner}

    def path_to(self, node: int) -> list[int]:
        """The node and its ancestors."""
        path = [node]
        while path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path

    def common_nodes(self, nodes: NDArray[np.int32], sets: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each set, the lowest node that has all of its nodes below it."""
        first, last = np.full(sets.max() + 1, len(self)), np.zeros(sets.max() + 1, np.int64)
        np.minimum.at(first, sets, nodes)
        np.maximum.at(last, sets, nodes)
        # In preorder, an ancestor of the last node that comes no later than the first is above both.
        while (later := last > first).any():
            last[later] = self.parent[last[later]]
        return last

    def to_newick(self) -> str:
        children: list[list[str]] = [[] for _ in self.label]
        for node in reversed(range(len(self))):
            inner = f"({','.join(reversed(children[node]))})" if children[node] else ""
            text = inner + (newick.Node(self.label[node], auto_quote=True).name or "")
            children[node] = []
            children[self.parent[node]].append(text)
        return text + ";"
