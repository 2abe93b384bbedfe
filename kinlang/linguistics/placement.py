"""Make a tree whose leaves are exactly a word list's doculects."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from kinlang.errors import KinlangError, log, some_of
from kinlang.linguistics.tree import Clade, Tree

_GLOTTOCODE = re.compile(r"(?<![a-z0-9])[a-z0-9]{4}\d{4}(?![a-z0-9])")


def fit_tree(
    trees: Iterable[Clade], doculects: Sequence[str], glottocodes: Mapping[str, str], source: str
) -> Clade:
    """The given tree with its leaves renamed to the doculects that they match, and the rest pruned.

    Of several trees, the first that has the most doculects is taken. Trees with none but other
    doculects, such as Glottolog's other families, join it under a common root.
    """
    options = []
    for tree in trees:
        options.append((tree, _match(tree, doculects, glottocodes, source)))
        if len(options[-1][1]) == len(doculects):
            break
    root, matched = Clade(), dict[str, Clade]()
    for tree, nodes in sorted(options, key=lambda option: -len(option[1])):
        if not root.children or (nodes and matched.keys().isdisjoint(nodes)):
            root.children.append(tree)
            matched |= nodes
    used = set(matched.values())
    spare = [clade.label for clade in root.walk() if clade.label and not clade.children and clade not in used]
    if not matched:
        raise KinlangError(
            f"{source}: no label matches a doculect by name or glottocode. "
            f"The tree has {some_of(spare, 5) or 'no labels'}; the word list has {some_of(doculects, 5)}."
        )
    if missing := [name for name in doculects if name not in matched]:
        described = some_of([_with_near_miss(name, spare) for name in missing], 50)
        log.warning(
            "%s lacks %d of the doculects, which are placed by their words: %s",
            source,
            len(missing),
            described,
        )
    return _prune(root, matched)


def find_node(tree: Tree, name: str) -> int:
    """The ancestor with this label, glottocode or Glottolog name, or the common one of `A,B`."""
    ways: list[Callable[[str], str]] = [str, _loose, _glottocode, lambda text: _loose(text.partition("[")[0])]

    def matches(wanted: str) -> list[int]:
        found = (
            [at for at, label in enumerate(tree.label) if way(label) == way(wanted) != ""] for way in ways
        )
        return next(filter(None, found), [])

    nodes = []
    for part in [name] if name in tree.label else name.split(","):
        if len(found := matches(part)) > 1:
            raise KinlangError(
                f"--node {part} matches {len(found)} nodes. Name two doculects below it, as A,B."
            )
        if not found:
            inner = [tree.label[at] for at in sorted(set(tree.parent[1:].tolist())) if tree.label[at]]
            raise KinlangError(
                f"the run's tree has no node {_with_near_miss(part, tree.label)}. Its ancestors have "
                f"{'the labels ' + some_of(inner) if inner else 'no labels'}; "
                "A,B is the common one of two doculects."
            )
        nodes += found
    node = int(tree.common_nodes(np.array(nodes, np.int32), np.zeros(len(nodes), np.int64))[0])
    if node not in tree.parent:
        raise KinlangError(f"--node {name} is a doculect. Name an ancestor, or two doculects as A,B.")
    return node


def _with_near_miss(name: str, labels: Sequence[str]) -> str:
    from rapidfuzz import fuzz, process

    near = process.extractOne(name, labels, scorer=fuzz.ratio, processor=_loose, score_cutoff=75)
    return f"{name} (is it the tree's {near[0]}?)" if near else name


def _loose(name: str) -> str:
    """Newick writes a space as an underscore, and editors curl apostrophes."""
    name = re.sub("[’‘ʻʼ]", "'", unicodedata.normalize("NFC", name))
    return " ".join(name.replace("_", " ").casefold().split())


def _glottocode(label: str) -> str:
    found = _GLOTTOCODE.search(label)
    return found[0] if found else ""


def _match(
    tree: Clade, doculects: Sequence[str], glottocodes: Mapping[str, str], source: str
) -> dict[str, Clade]:
    ways: list[tuple[Callable[[str], str], Callable[[str], str]]] = [
        (str, str),
        (_loose, _loose),
        (_glottocode, lambda name: glottocodes.get(name, name)),
    ]
    matched: dict[str, Clade] = {}
    for of_label, of_doculect in ways:
        by_key = defaultdict(list)
        for clade in tree.walk():
            by_key[of_label(clade.label)].append(clade)
        for name in doculects:
            if name in matched or not (clades := by_key.get(of_doculect(name))):
                continue
            clades = [clade for clade in clades if not clade.children] or clades
            if len(clades) > 1:
                raise KinlangError(f"{source}: the doculect {name} matches {len(clades)} nodes of the tree")
            matched[name] = clades[0]
    return matched


def _prune(root: Clade, matched: Mapping[str, Clade]) -> Clade:
    """A doculect hangs as a leaf from its node, which may be an ancestor. Unary nodes then go."""
    leaves = defaultdict(list)
    for name, clade in matched.items():
        leaves[clade].append(Clade(name))
    pruned: dict[Clade, Clade] = {}
    for clade in reversed(list(root.walk())):
        children = leaves[clade] + [pruned[child] for child in clade.children if child in pruned]
        if children:
            pruned[clade] = children[0] if len(children) == 1 else Clade(clade.label, children)
    return pruned[root] if pruned[root].children else Clade("", [pruned[root]])


def build_tree(doculects: Sequence[str], similarity: NDArray[np.float64]) -> Clade:
    """Join the doculects by average linkage (UPGMA) on a square matrix of similarities up to 1."""
    from scipy.cluster.hierarchy import linkage

    clades = [Clade(name) for name in doculects]
    if len(clades) == 1:
        return Clade("", clades)
    for left, right, _, _ in linkage(1 - similarity[np.triu_indices(len(clades), 1)], "average"):
        clades.append(Clade("", [clades[int(left)], clades[int(right)]]))
    return clades[-1]


def graft(
    root: Clade, doculects: Sequence[str], missing: Sequence[int], similarity: NDArray[np.float64]
) -> None:
    """Hang each missing doculect beside the leaf whose words are most like its own.

    similarity[k, d] compares doculect missing[k] with doculect d. The surest go first, so that
    the others can follow them.
    """
    parent = {child.label: clade for clade in root.walk() for child in clade.children if not child.children}
    known = np.where([name in parent for name in doculects], similarity, -1)
    nearest, best = known.argmax(axis=1), known.max(axis=1)
    for _ in missing:
        k = int(best.argmax())
        name, neighbour = doculects[missing[k]], doculects[nearest[k]]
        parent[name] = parent[neighbour]
        parent[name].children.append(Clade(name))
        log.info("Placed %s beside %s", name, neighbour)
        best[k] = -1
        closer = (best >= 0) & (similarity[:, missing[k]] > best)
        nearest[closer], best[closer] = missing[k], similarity[closer, missing[k]]
