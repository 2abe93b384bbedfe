"""Read trees from Newick and Nexus files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from kinlang.collector import without_collection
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
# An apostrophe inside a word opens no quotation.
_WORDS = r"(?:\[[^\]]*\]|(?<![^\W_])'(?:[^']|'')*'|[^{}\[']+|(?<=[^\W_])')*+"
_COMMAND = re.compile(_WORDS.format(";") + ";")
_TREE_COMMAND = re.compile(rf"(?:\s|\[[^\]]*\])*+u?tree\b(?P<equals>{_WORDS.format(';=')}=)?", re.IGNORECASE)
_MAY_FOLLOW = {"(": "(,;", "label": "(,)", ",": "(,)label", ")": "(,)label", ";": ")label"}


@without_collection()
def read_family(
    source: Location, doculects: Sequence[Doculect], clade: str | None = None
) -> tuple[Clade, dict[str, str]]:
    """The doculects' tree, and Glottolog's names for the labels of its ancestors."""
    trees, name = read_trees(source), redact(str(source))[:200]
    first = next(trees)
    is_coded = not _is_newick_text(source) and any(glottocode_in(node.label) for node in first.walk())
    if not is_coded or (glottolog := Glottolog.beside(source)) is None:
        if name.endswith("classification.nex"):
            log.info(
                "To place dialects and to know clades by name, put Glottolog's %s beside its trees.", TABLE
            )
        return fit_tree(chain([first], trees), doculects, name, clade), {}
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
        trees = _nexus_trees(name, text.replace("\u00a0", " "))
    else:
        trees = _newick_trees(name, re.sub(r"(?m)^#.*", "", text), 1, {})
    if (first := next(trees, None)) is None:
        raise KinlangError(f"{name} holds no tree")
    yield first
    yield from trees


def _nexus_trees(name: str, text: str) -> Iterator[Clade]:
    """A file may hold many thousands of trees, so commonnexus is given only the other commands."""
    others, line, at, translation = "", 1, 0, None
    while command := _COMMAND.match(text, at):
        if start := _TREE_COMMAND.match(command[0]):
            translation = _translation(name, others) if translation is None else translation
            first_line = line + start[0].count("\n")
            if not start["equals"]:
                raise KinlangError(
                    f"{name} is not valid Nexus: the tree on line {first_line} has no name and ="
                )
            yield from _newick_trees(name, command[0][start.end() :], first_line, translation)
        else:
            others, translation = others + command[0], None
        line, at = line + command[0].count("\n"), command.end()
    if _TREE_COMMAND.match(text, at):
        raise KinlangError(
            f"{name} is not valid Nexus: the last tree is cut short, or has an open quote or ["
        )


def _translation(name: str, commands: str) -> Mapping[str, str]:
    """The label for each number, in the block of trees that the commands leave open."""
    if not re.search("translate|taxlabels", commands, re.IGNORECASE):
        return {}
    from commonnexus import Nexus

    try:
        return Nexus(f"{commands.strip()}\nEND;").blocks["TREES"][-1].translate_mapping
    except (ValueError, AssertionError, LookupError, StopIteration, RuntimeError) as error:
        raise KinlangError(f"{name} is not valid Nexus: {str(error) or 'a command is malformed'}") from error


def _newick_trees(name: str, text: str, first_line: int, translation: Mapping[str, str]) -> Iterator[Clade]:
    """The `newick` library refuses unquoted labels such as Hawai'i, and does not say where a fault lies."""
    path, previous = [Clade()], ";"
    for token in _TOKEN.finditer(text.rstrip() + ";"):
        kind = token["mark"] or ("label" if token["quoted"] or token["bare"] else token["stray"])
        if not kind or kind == previous == ";":
            continue
        if fault := _fault(kind, previous, len(path) - 1 + (kind == "(") - (kind == ")"), token[0].strip()):
            line = first_line + text.count("\n", 0, token.end() - 1)
            raise KinlangError(f"{name}, line {line}: {fault}")
        if kind == "label":
            label = token["quoted"][1:-1].replace("''", "'") if token["quoted"] else token["bare"].strip()
            path[-1].label = translation.get(label, label)
        elif kind == ";":
            yield path[0]
            path = [Clade()]
        if kind in ",)":
            path.pop()
        if kind in "(,":
            path[-1].children.append(child := Clade())
            path.append(child)
        previous = kind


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
