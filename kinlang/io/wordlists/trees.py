"""Read trees from Newick and Nexus files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import newick

from kinlang.errors import KinlangError, log, redact
from kinlang.io.files import Location, read_text
from kinlang.io.wordlists.glottolog import TABLE, Glottolog
from kinlang.linguistics.names import Doculect, glottocode_in
from kinlang.linguistics.placement import fit_tree
from kinlang.linguistics.tree import Clade

DEEPEST_TREE = 300

_TOKEN = re.compile(
    r"""\s* (?: \[[^\]]*\]                       # a comment
              | : (?:\s*\[[^\]]*\])* [-+\d.eE\s]*  # a branch length
              | (?P<mark>[(),;])
              | (?P<quoted>'(?:[^']|'')*' | "[^"]*") (?=\s*(?:[(),;:\[]|\Z))
              | (?P<bare>[^(),;:\[\]\s] [^(),;:\[\]\n]*)
              | (?P<stray>\S) )""",
    re.VERBOSE,
)
_MAY_FOLLOW = {"(": "(,;", "label": "(,)", ",": "(,)label", ")": "(,)label", ";": ")label"}


def read_family(
    source: Location, doculects: Sequence[Doculect], clade: str | None = None
) -> tuple[Clade, dict[str, str]]:
    """The doculects' tree, and Glottolog's names for the labels of its ancestors."""
    trees, name = read_trees(source), redact(str(source))[:200]
    first = next(trees)
    is_coded = not _is_newick_text(source) and any(glottocode_in(node.label) for node in first.walk())
    if not is_coded or (glottolog := Glottolog.beside(source)) is None:
        root = fit_tree(chain([first], trees), doculects, name, clade)
        has_all = sum(not node.children for node in root.walk()) == len(doculects)
        if name.endswith("classification.nex") and not has_all:
            log.info("Glottolog's trees have no dialects. To place them, put its %s beside the tree.", TABLE)
        return root, {}
    doculects = glottolog.with_languages(doculects)
    families = chain([first], trees, glottolog.isolates_among(doculects))
    root = fit_tree(families, doculects, name, clade, glottolog.names)
    labels = (node.label for node in root.walk() if node.children)
    return root, {label: glottolog.names[label] for label in labels if label in glottolog.names}


def _is_newick_text(source: Location) -> bool:
    return isinstance(source, str) and source.lstrip()[:1] == "(" and source.rstrip()[-1:] == ";"


def read_trees(source: Location) -> Iterator[Clade]:
    """The trees of a file or of Newick text, one by one. Branch lengths and comments are not kept."""
    name, text = ("the tree", str(source)) if _is_newick_text(source) else (str(source), read_text(source))
    if text.lstrip().upper().startswith("#NEXUS"):
        trees = _nexus_trees(name, text)
    else:
        trees = _newick_trees(name, re.sub(r"(?m)^#.*", "", text), 1, {})
    if (first := next(trees, None)) is None:
        raise KinlangError(f"{name} holds no tree")
    yield first
    yield from trees


def _nexus_trees(name: str, text: str) -> Iterator[Clade]:
    from commonnexus import Nexus

    try:
        found = [
            (tree.newick_string, block.translate_mapping)
            for block in Nexus(text.strip()).blocks["TREES"]
            for tree in block.trees
        ]
    except (ValueError, AssertionError, StopIteration, RuntimeError) as error:
        raise KinlangError(f"{name} is not valid Nexus: {str(error) or 'a command is malformed'}") from error
    at, line = 0, 1
    for written, translation in found:
        start = max(text.find(written, at), at)
        at, line = start, line + text.count("\n", at, start)
        yield from _newick_trees(name, written, line, translation)


def _newick_trees(name: str, text: str, first_line: int, translation: Mapping[str, str]) -> Iterator[Clade]:
    for plain, labels in _plain_newick(name, text, first_line):
        yield _clade(newick.loads(plain)[0], [translation.get(label, label) for label in labels])


def _clade(node: newick.Node, labels: list[str]) -> Clade:
    return Clade(
        labels[int(node.name)] if node.name else "", [_clade(child, labels) for child in node.descendants]
    )


def _plain_newick(name: str, text: str, first_line: int) -> Iterator[tuple[str, list[str]]]:
    """Each tree with numbers in place of its labels, and those labels.

    The `newick` library refuses labels such as Hawai'i and Old Norse unless they are quoted, and
    does not say where a fault lies.
    """
    plain: list[str] = []
    labels: list[str] = []
    depth, previous = 0, ";"
    for token in _TOKEN.finditer(text.rstrip() + ";"):
        kind = token["mark"] or ("label" if token["quoted"] or token["bare"] else token["stray"])
        if not kind or kind == previous == ";":
            continue
        depth += (kind == "(") - (kind == ")")
        if fault := _fault(kind, previous, depth, token[0].strip()):
            line = first_line + text.count("\n", 0, token.end() - 1)
            raise KinlangError(f"{name}, line {line}: {fault}")
        if quoted := token["quoted"]:
            labels.append(quoted[1:-1].replace("''", "'"))
        elif token["bare"]:
            labels.append(token["bare"].strip())
        plain.append(str(len(labels) - 1) if kind == "label" else kind)
        previous = kind
        if kind == ";":
            yield "".join(plain), labels
            plain, labels = [], []


def _fault(kind: str, previous: str, depth: int, written: str) -> str:
    if depth > DEEPEST_TREE:
        return f"the tree is more than {DEEPEST_TREE} levels deep"
    if depth < 0:
        return "a bracket is closed that was never opened"
    if kind == ";" and depth:
        return "the tree ends with a bracket still open"
    if previous not in _MAY_FOLLOW.get(kind, "") or (kind == "," and not depth):
        return f"not a Newick or Nexus tree: {written[:40]!r} is out of place"
    return ""
