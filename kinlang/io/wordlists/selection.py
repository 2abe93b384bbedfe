"""Choose some of a word list's doculects and concepts."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from kinlang.errors import KinlangError, log, some_of
from kinlang.io.files import read_text
from kinlang.io.wordlists.wordlist import WordList, looked_up
from kinlang.linguistics.names import loose, with_near_miss

Names = str | Sequence[str] | None


class Selection(NamedTuple):
    clade: str | None = None
    languages: Names = None
    without_languages: Names = None
    concepts: Names = None
    without_concepts: Names = None


EVERYTHING = Selection()


def select(words: WordList, selection: Selection) -> WordList:
    """The rows that the names leave. The clade has to wait for the tree."""
    if all(names is None for names in selection[1:]):
        return words
    ids = looked_up(words.concepts, words.called("Parameter_ID"))
    doculects = _Choices("languages", {one.name: [one.id, one.glottocode] for one in words.identities})
    concepts = _Choices("concepts", {name: [ids.get(name, "")] for name in sorted(set(words.concepts))})
    kept_doculects = doculects.kept(selection.languages, selection.without_languages)
    kept_concepts = concepts.kept(selection.concepts, selection.without_concepts)
    rows = zip(words.doculects, words.concepts, strict=True)
    is_kept = [doculect in kept_doculects and concept in kept_concepts for doculect, concept in rows]
    if not any(is_kept):
        raise KinlangError(f"no word of {words.source} is in the chosen languages and concepts")
    return words.keeping(is_kept)


def report_selection(whole: WordList, part: WordList) -> None:
    sizes = (
        f"{len(set(getattr(part, name))):,} of {len(set(getattr(whole, name))):,} {what}"
        for name, what in (("doculects", "doculects"), ("concepts", "concepts"), ("lines", "words"))
    )
    log.info("Selected %s", ", ".join(sizes))


class _Choices:
    def __init__(self, option: str, aliases: Mapping[str, Sequence[str]]) -> None:
        self._option = option
        self._keys = {
            name: {loose(key) for key in (name, *others) if key} for name, others in aliases.items()
        }

    def kept(self, wanted: Names, unwanted: Names) -> set[str]:
        chosen = set(self._keys) if wanted is None else self._find(wanted, f"--{self._option}")
        return chosen if unwanted is None else chosen - self._find(unwanted, f"--without-{self._option}")

    def _matching(self, text: str) -> set[str]:
        if text in self._keys:
            return {text}
        pattern = loose(text).replace("[", "[[]").replace("?", "[?]")  # Only the star is special.
        return {name for name, keys in self._keys.items() if any(fnmatchcase(key, pattern) for key in keys)}

    def _find(self, given: str | Sequence[str], option: str) -> set[str]:
        found, unknown = set[str](), []
        for text in _spelt_out(given):
            # A name may hold a comma, and a comma may divide names.
            for part in [text] if self._matching(text) else filter(None, map(str.strip, text.split(","))):
                found |= (names := self._matching(part))
                unknown += [] if names else [with_near_miss(part, list(self._keys), "the list's")]
        if unknown:
            raise KinlangError(f"{option}: the word list has no {some_of(unknown, 50)}")
        return found


def _spelt_out(given: str | Sequence[str]) -> list[str]:
    """`@FILE` stands for the lines of that file."""
    texts = [given] if isinstance(given, str) else list(map(str, given))
    lines = (read_text(text[1:]).split("\n") if text[:1] == "@" else [text] for text in texts)
    return [line.strip() for some in lines for line in some if line.strip()]
