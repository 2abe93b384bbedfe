"""Make a tree whose leaves are exactly a word list's doculects."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from kinlang.errors import KinlangError, log, some_of
from kinlang.linguistics.names import Doculect, glottocode_in, loose, with_near_miss
from kinlang.linguistics.tree import Clade, Tree

MOST_MISSING_SHOWN = 50
SAMPLE_TREES = 20


def fit_tree(
    trees: Iterable[Clade],
    doculects: Sequence[Doculect],
    source: str,
    clade: str | None = None,
    node_names: Mapping[str, str] = {},
) -> Clade:
    """The given tree, or one clade of it, with the doculects as its leaves and the rest pruned.

    Of several trees, the first that has the most doculects is taken. Trees with none but other
    doculects, such as Glottolog's other families, join it under a common root.
    """
    options, matcher = [], _Matcher(doculects, source)
    for tree in trees:
        options.append((tree, matcher.match(tree)))
        found = options[-1][1].keys()
        # A sample from a posterior has thousands of trees of the same doculects.
        repeats = sum(nodes.keys() == found for _, nodes in options[-SAMPLE_TREES:])
        if len(found) == len(doculects) or (found and repeats == SAMPLE_TREES):
            break
    root, matched = Clade(), dict[str, Clade]()
    for tree, nodes in sorted(options, key=lambda option: -len(option[1])):
        if not root.children or (nodes and matched.keys().isdisjoint(nodes)):
            root.children.append(tree)
            matched |= nodes
    _report_missing(root, matched, doculects, source, "left out" if clade else "placed by their words")

    # A doculect hangs as a leaf from its node, which may be an ancestor.
    leaves = {name: Clade(name) for name in matched}
    for name, node in reversed(matched.items()):
        node.children.insert(0, leaves[name])
    if clade is not None:
        number = find_node(Tree.from_clade(root), clade, node_names, "--clade")
        root = next(islice(root.walk(), number, None))
    if (pruned := _prune(root, set(leaves.values()))) is None:
        raise KinlangError(f"the word list has no doculect in the clade {clade}")
    return pruned if pruned.children else Clade("", [pruned])


def _report_missing(
    root: Clade, matched: Mapping[str, Clade], doculects: Sequence[Doculect], source: str, fate: str
) -> None:
    used, missing = set(matched.values()), [one.name for one in doculects if one.name not in matched]
    spare = [clade.label for clade in root.walk() if clade.label and not clade.children and clade not in used]
    if not matched:
        raise KinlangError(
            f"{source}: no label matches a doculect by name or glottocode. "
            f"The tree has {some_of(spare, 5) or 'no labels'}; the word list has {some_of(missing, 5)}."
        )
    if missing:
        shown = [with_near_miss(name, spare, "the tree's") for name in missing[:MOST_MISSING_SHOWN]]
        described = some_of(shown + missing[MOST_MISSING_SHOWN:], MOST_MISSING_SHOWN)
        log.warning("%s lacks %d of the doculects, which are %s: %s", source, len(missing), fate, described)


def find_node(tree: Tree, name: str, node_names: Mapping[str, str], option: str) -> int:
    """The ancestor with this label, glottocode or Glottolog name, or the common one of `A,B`."""
    ways: list[Callable[[str], str]] = [
        str,
        loose,
        glottocode_in,
        lambda label: loose(node_names.get(label, label).partition("[")[0]),
    ]
    inner = set(tree.parent.tolist())

    def matches(wanted: str, is_alone: bool) -> list[int]:
        found = [
            [at for at, label in enumerate(tree.label) if way(label) == key]
            for way in ways
            if (key := way(wanted))
        ]
        # An attested ancestor is both a node and a leaf below it.
        preferred = [[at for at in nodes if (at in inner) == is_alone] for nodes in found]
        return next(filter(None, preferred + found), [])

    nodes, parts = [], [name] if name in (*tree.label, *node_names.values()) else name.split(",")
    for part in parts:
        if len(found := matches(part.strip(), len(parts) == 1)) > 1:
            raise KinlangError(
                f"{option} {part} matches {len(found)} nodes. Name two doculects below it, as A,B."
            )
        if not found and loose(part) in map(loose, [*node_names, *node_names.values()]):
            raise KinlangError(f"the word list has no doculect in the clade {part}")
        if not found:
            known = [*tree.label, *(node_names[label] for label in tree.label if label in node_names)]
            hinted = with_near_miss(part, known, "the tree's")
            labels = [tree.label[at] for at in sorted(inner - {-1}) if tree.label[at]]
            raise KinlangError(
                f"there is no node {hinted}. The ancestors have "
                f"{'the labels ' + some_of(labels) if labels else 'no labels'}; "
                "A,B is the common one of two doculects."
            )
        nodes += found
    node = int(tree.common_nodes(np.array(nodes, np.int32), np.zeros(len(nodes), np.int64))[0])
    if node not in inner:
        raise KinlangError(f"{option} {name} is a doculect. Name an ancestor, or two doculects as A,B.")
    return node


class _Matcher:
    """Finds doculects in one tree after another, in a time that grows only with the tree."""

    def __init__(self, doculects: Sequence[Doculect], source: str) -> None:
        ways: list[tuple[Callable[[Clade], str], Callable[[Doculect], str]]] = [
            (lambda clade: clade.label, lambda one: one.name),
            (lambda clade: loose(clade.label), lambda one: loose(one.name)),
            # An ID may be a number, and so may the support that is written at an inner node.
            (lambda clade: "" if clade.children else clade.label, lambda one: one.id),
            (lambda clade: glottocode_in(clade.label), lambda one: one.glottocode or one.name),
            (lambda clade: glottocode_in(clade.label), lambda one: one.language_code),
        ]
        self._source, self._ways = (
            source,
            [(of_clade, defaultdict[str, list[str]](list)) for of_clade, _ in ways],
        )
        for (_, of_doculect), (_, names) in zip(ways, self._ways, strict=True):
            for one in filter(of_doculect, doculects):
                names[of_doculect(one)].append(one.name)

    def match(self, tree: Clade) -> dict[str, Clade]:
        matched: dict[str, Clade] = {}
        nodes = list(tree.walk())
        for of_clade, names in self._ways:
            found = defaultdict(list)
            for clade in nodes:
                for name in names.get(of_clade(clade), ()):
                    found[name].append(clade)
            for name in sorted(found.keys() - matched.keys()):
                clades = [clade for clade in found[name] if not clade.children] or found[name]
                if len(clades) > 1:
                    raise KinlangError(
                        f"{self._source}: the doculect {name} matches {len(clades)} nodes of the tree"
                    )
                matched[name] = clades[0]
        return matched


def _prune(root: Clade, leaves: set[Clade]) -> Clade | None:
    """Only these leaves stay, and no node with one child."""
    pruned = {leaf: leaf for leaf in leaves}
    for clade in reversed(list(root.walk())):
        if children := [pruned[child] for child in clade.children if child in pruned]:
            pruned[clade] = children[0] if len(children) == 1 else Clade(clade.label, children)
    return pruned.get(root)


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
